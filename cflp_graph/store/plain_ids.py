"""A query that returns plain ids hides its nodes. Where the ids are simply properties, it can be asked about them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import CflpError
from ..messages import note, plural
from .bolt import Database, text_of_query

_UNION = re.compile(r"\b(UNION(?:\s+ALL)?)\b", re.IGNORECASE)
_LAST_RETURN = re.compile(
    r"(?P<head>.*)\b(?P<tail>RETURN\s+(?:DISTINCT\s+)?(?P<items>.*?)(?:\s(?:ORDER\s+BY|SKIP|LIMIT)\s.*)?[\s;]*)",
    re.IGNORECASE | re.DOTALL,
)
_COMMA_BETWEEN_ITEMS = re.compile(r",(?![^()]*\))")
_PROPERTY = re.compile(
    r"\s*(?P<id>(?:\w+\()?(?P<node>\w+)\.(?:\w+|`[^`]+`)\)?)(?:\s+AS\s.*)?\s*", re.IGNORECASE | re.DOTALL
)
_ABOUT_A_DATASET = re.compile(r"\b(?:Core|Fringe|dataset)\b")


@dataclass(frozen=True)
class _Branch:
    """A query, or one side of a UNION."""

    head: str
    tail: str
    """Its last RETURN."""
    ends: dict[str, str]
    """The expression of each id, and the variable of its node."""

    @property
    def labels(self) -> set[str | None]:
        found = [re.search(rf"\(\s*{node}\s*:\s*(\w+)\s*[){{]", self.head) for node in self.ends.values()]
        return {label[1] if label else None for label in found}


def without_stored_nodes(query: str, ends: Sequence[int]) -> str | None:
    """The query kept from the toolkit's copies, if it could meet them unasked. `ends` are the columns of the ids."""
    branches = _branches(query, ends)
    if _ABOUT_A_DATASET.search(query) or not any(branch.labels == {None} for branch in branches):
        return None
    not_stored = text_of_query("own_graph/not_stored")
    parts = _UNION.split(query)
    parts[::2] = [
        f"{branch.head} WITH *, [{', '.join(branch.ends.values())}] AS cflp_ends\n{not_stored}{branch.tail}"
        for branch in branches
    ]
    return "".join(parts)


def note_clashes(database: Database, query: str, ends: Sequence[int]) -> None:
    """Say so if nodes of two labels have one id. `ends` are the columns of the ids."""
    branches = _branches(query, ends)
    labels = {label for branch in branches for label in branch.labels}
    if len(labels) <= 1 and None not in labels:
        return
    labelled = []
    for branch in branches:
        pairs = ", ".join(f"[{id}, labels({node})]" for id, node in branch.ends.items())
        labelled.append(f"{branch.head} RETURN [{pairs}] AS ends")
    clashes = text_of_query("own_graph/clashes")
    try:
        _, ((count, example),) = database.ask(f"CALL {{ {' UNION ALL '.join(labelled)} }}\n{clashes}", {})
    except CflpError:  # the ids were not properties of nodes after all
        return
    if count:
        id, one, other = example
        note(
            f"Nodes of different labels share {plural(count, 'id')}, and became one node each: {id!r} is both "
            f"{':'.join(one)} and {':'.join(other)}. To keep them apart, return the nodes themselves, as in "
            "RETURN a, b, and name their id with --key."
        )


def _branches(query: str, ends: Sequence[int]) -> list[_Branch]:
    """Nothing, unless every id is simply a property."""
    branches = []
    for text in _UNION.split(query)[::2]:
        parts = _LAST_RETURN.fullmatch(text)
        items = _COMMA_BETWEEN_ITEMS.split(parts["items"]) if parts else []
        found = [match for end in ends if end < len(items) and (match := _PROPERTY.fullmatch(items[end]))]
        if parts is None or len(found) < len(ends):
            return []
        branches.append(_Branch(parts["head"], parts["tail"], {end["id"]: end["node"] for end in found}))
    return branches
