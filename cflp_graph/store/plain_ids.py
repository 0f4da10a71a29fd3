"""Tell when a query that returns plain ids gives one id to nodes of two labels."""

import re
from collections.abc import Sequence

from ..errors import CflpError
from ..messages import note, plural
from .bolt import QUERIES, Database

_UNION = re.compile(r"\bUNION(?:\s+ALL)?\b", re.IGNORECASE)
_LAST_RETURN = re.compile(
    r"(.*)\bRETURN\s+(?:DISTINCT\s+)?(.*?)(?:\s(?:ORDER\s+BY|SKIP|LIMIT)\s.*)?[\s;]*", re.IGNORECASE | re.DOTALL
)
_COMMA_BETWEEN_ITEMS = re.compile(r",(?![^()]*\))")
_PROPERTY = re.compile(r"\s*(?P<id>(?:\w+\()?(?P<node>\w+)\.(?:\w+|`[^`]+`)\)?)(?:\s+AS\s.*)?\s*", re.I | re.DOTALL)


def note_clashes(database: Database, query: str, ends: Sequence[int]) -> None:
    """`ends` are the columns of the ids. Values do not show their nodes, so the query is asked for those."""
    branches = _returning_nodes(query, ends)
    if branches is None:
        return
    clashes = QUERIES.joinpath("own_graph/clashes.cypher").read_text(encoding="utf-8")
    try:
        _, ((count, example),) = database.ask(f"CALL {{\n{branches}\n}}\n{clashes}", {})
    except CflpError:  # the ids were not properties of nodes after all
        return
    if count:
        id, one, other = example
        note(
            f"Nodes of different labels share {plural(count, 'id')}, and became one node each: {id!r} is both "
            f"{':'.join(one)} and {':'.join(other)}. To keep them apart, return the nodes themselves, as in "
            "RETURN a, b, and name their id with --key."
        )


def _returning_nodes(query: str, ends: Sequence[int]) -> str | None:
    """The query with each id beside its node. None if it is not that simple, or all the ends have one label."""
    branches = []
    labels = set()
    for branch in _UNION.split(query):
        parts = _LAST_RETURN.fullmatch(branch)
        items = _COMMA_BETWEEN_ITEMS.split(parts[2]) if parts else []
        found = [match for end in ends if end < len(items) and (match := _PROPERTY.fullmatch(items[end]))]
        if parts is None or len(found) < len(ends):
            return None
        for end in found:
            label = re.search(rf"\(\s*{end['node']}\s*:\s*(\w+)\s*[){{]", parts[1])
            labels.add(label[1] if label else None)
        pairs = ", ".join(f"[{end['id']}, labels({end['node']})]" for end in found)
        branches.append(f"{parts[1]} RETURN [{pairs}] AS ends")
    if len(labels) == 1 and None not in labels:
        return None
    return "\nUNION ALL\n".join(branches)
