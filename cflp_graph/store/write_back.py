"""PREDICTED relationships between the user's own nodes. Each change to them is one transaction."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from ..data.origins import ORIGIN, Origin
from ..errors import InputError, UnavailableError
from ..messages import plural
from .bolt import Run, cypher
from .predictions import ROWS_IN_A_PAGE, Lists, link_columns, storable
from .records import Record
from .schema import LABELS

WRITER = "cflp-graph"
"""Their property `written_by`. The user's own may well have a `dataset` and a `run` too."""


def check_possible(record: Record, group: Sequence[str]) -> None:
    if group:
        raise InputError("--write-back links your own nodes, and --group lists groups. Give --write to store them.")
    if not record.rules.keys:
        raise InputError(
            f"--write-back needs to know your nodes, and {record.name!r} was not loaded from them. "
            "Load it with a --cypher query that returns nodes, as in RETURN a, b, or give --write."
        )


def replace(run: Run, name: str, run_id: str, rows: pd.DataFrame, lists: Lists) -> int:
    """Write the rows in place of the dataset's earlier ones of their kind, or of one owner or scope. Count those."""
    rows = storable(rows)
    elements = _find(run, _origins(run, name, sorted({*rows["source"], *rows["target"]})))
    owner_element = None if lists.owner is None else elements.get(lists.owner)
    deleted = delete(run, name, lists, owner_element)
    for start in range(0, len(rows), ROWS_IN_A_PAGE):
        page = rows.iloc[start : start + ROWS_IN_A_PAGE]
        which = {"pairs": lists.pairs, "owner": page["source"].tolist() if lists.owned else None, "scope": lists.scope}
        columns = link_columns(page, elements)
        ((created,),) = run(cypher("own_graph/create"), writer=WRITER, dataset=name, run=run_id, **which, **columns)
        if created != len(page):
            raise UnavailableError("Nodes of your graph were deleted meanwhile, so nothing was written. Run it again.")
    return deleted


def delete(run: Run, name: str, lists: Lists | None = None, element: str | None = None) -> int:
    """`element` is the owner's node, whose earlier list may have been written under another id."""
    which = {key: getattr(lists, key, None) for key in ("pairs", "owner", "scope")}
    return int(run(cypher("own_graph/delete"), writer=WRITER, dataset=name, element=element, **which)[0][0])


def delete_rows(run: Run, name: str, run_id: str, rows: pd.DataFrame, lists: Lists) -> None:
    owners = rows["source"].tolist() if lists.owned else [""] * len(rows)
    keys = [list(key) for key in zip(rows["rank"].tolist(), owners, strict=True)]
    run(cypher("own_graph/delete_rows"), writer=WRITER, dataset=name, run=run_id, rows=keys)


def _origins(run: Run, name: str, ids: Sequence[str]) -> dict[str, Origin]:
    origins: dict[str, Origin] = {}
    for label in LABELS.values():
        if missing := [id for id in ids if id not in origins]:
            ((found,),) = run(cypher("own_graph/origins", label), dataset=name, ids=missing, attribute=ORIGIN)
            origins.update((id, Origin.loads(text)) for id, text in found)
    if missing := [id for id in ids if id not in origins]:
        raise InputError(
            f"Nothing was written: the predictions name {plural(len(missing), 'node')} that did not come from your "
            f"graph, such as {missing[0]!r}. Load the dataset from your graph alone, or give --write."
        )
    return origins


def _find(run: Run, origins: Mapping[str, Origin]) -> dict[str, str]:
    """The element id that each node has now."""
    datasets = [properties["name"] for (properties,) in run(cypher("export/records"))]
    wanted: dict[tuple[str, str], list[Any]] = defaultdict(list)
    for origin in origins.values():
        wanted[origin.label, origin.property].append(origin.value)
    found: dict[Origin, list[str]] = defaultdict(list)
    for (label, key), values in wanted.items():
        ((nodes,),) = run(_finding(label, key), label=label, property=key, values=values, datasets=datasets)
        for value, element in nodes:
            found[Origin(label, key, value)].append(element)
    if gone := [origin for origin in origins.values() if not found[origin]]:
        raise InputError(
            f"Nothing was written: your graph no longer has {plural(len(gone), 'node')} of the predictions, "
            f"such as the {gone[0]}. Load the dataset again with --replace."
        )
    if shared := [origin for origin in origins.values() if len(found[origin]) > 1]:
        raise InputError(
            f"Nothing was written: a key is not unique. Your graph has {len(found[shared[0]]):,} nodes that are "
            f"{shared[0]}. Merge them, or load the dataset again with --replace and another --key."
        )
    return {id: found[origin][0] for id, origin in origins.items()}


def _finding(label: str, key: str) -> str:
    """A name uses an index only as part of the query. One that could leave its backticks stays a parameter."""
    slots = {":%": (":", label), "[$property]": (".", key)}

    def fill(slot: re.Match[str]) -> str:
        mark, name = slots[slot[0]]
        return f"{mark}`{name}`" if re.fullmatch(r"[\w .-]+", name) else slot[0]

    return re.sub("|".join(map(re.escape, slots)), fill, cypher("own_graph/find_nodes"))
