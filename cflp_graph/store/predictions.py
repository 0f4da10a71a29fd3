"""Stored predictions. A run's own rows never change; the PREDICTED links show the latest run of each list."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from itertools import count
from typing import Any

import pandas as pd

from ..errors import InputError
from .bolt import Database, Rows, Run, cypher
from .records import Claim, State
from .schema import LABELS, find_refs

COLUMNS = {"rank": "int64", "source": "object", "target": "object", "score": "float64", "probability": "float64"}
VOLUMES = dict.fromkeys(["usual", "expected"], "float64") | dict.fromkeys(["low", "high"], "int64")
"""Ties have the first two. Groups have all, and no score or probability."""
ROWS_IN_A_PAGE = 10_000
PAGES_IN_A_DELETE = 10
LINKS_IN_A_DELETE = 50_000
EVERY_RUN = ""


@dataclass(frozen=True)
class Lists:
    """The stored lists that a run's rows replace. By default, the one overall list."""

    pairs: str = "core"
    """The kind of pairs. Lists of different kinds never replace each other."""
    owner: str | None = None
    """The id of the node whose list this is. It is every row's source."""
    per_node: bool = False
    """The run is everyone's lists, and each row's source owns it. A node with no rows gets an empty list."""
    scope: str | None = None
    """The test of `--for ATTR=VALUE`, in lower case."""
    group: tuple[str, ...] = ()
    """The attributes of a forecast for groups. Its rows name no nodes, so it has no links and replaces none."""

    @staticmethod
    def of_run(run: Mapping[str, Any]) -> "Lists":
        return Lists(run["pairs"], run.get("owner"), run["per_node"], run.get("scope"), tuple(run.get("group", ())))

    @property
    def owned(self) -> bool:
        return self.per_node or self.owner is not None


def put_rows(claim: Claim, run_id: str, rows: pd.DataFrame, lists: Lists) -> dict[str, Any]:
    """Store a run's rows. They count once the CflpRun has the properties that this returns."""
    rows = storable(rows)
    for page, start in enumerate(range(0, len(rows), ROWS_IN_A_PAGE)):
        columns = rows.iloc[start : start + ROWS_IN_A_PAGE].to_dict("list")
        claim.write("write/put_rows", dataset=claim.name, run=run_id, page=page, columns=columns)
    return asdict(lists) | {"group": list(lists.group) or None, "rows_kept": len(rows)}


def storable(rows: pd.DataFrame) -> pd.DataFrame:
    types = {name: type for name, type in (COLUMNS | VOLUMES).items() if name in rows}
    return rows[list(types)].astype(types)


def link_columns(rows: pd.DataFrame, nodes: Mapping[str, object]) -> dict[str, Any]:
    """As the queries that create links take them. `nodes` has what the query finds each id's node by."""
    ends = {end: [nodes[id] for id in rows[end]] for end in ("source", "target")}
    return {"usual": None, "expected": None, **rows.to_dict("list"), **ends}


def read_rows(database: Database, name: str, run: Mapping[str, Any]) -> pd.DataFrame:
    """The rows of a run, given the properties of its CflpRun."""
    links = []
    if "rows_kept" not in run:
        for label in LABELS.values():
            links += database.read(cypher("export/run_links", label), dataset=name, run=run["run"])
    elif found := list(pages(database, name, run["run"])):
        return pd.concat(found, ignore_index=True)
    return _frame(links).drop_duplicates().sort_values("rank", ignore_index=True)


def lists_of(run: Mapping[str, Any], rows: pd.DataFrame) -> Lists:
    """Which lists a run's rows are. One with only links is of core pairs, and its rows have its owner's stored id."""
    if "rows_kept" in run:
        return Lists.of_run(run)
    typed = json.loads(run["parameters"]).get("for")
    if typed is None:
        return Lists()
    return Lists(owner=str(typed) if rows.empty else rows["source"].iloc[0])


def migrate_link_only_runs(claim: Claim) -> None:
    """Format 1 first stored only a run's PREDICTED links. Give it rows of its own before those are touched."""
    link_only = [run for run in prediction_runs(claim.database, claim.name) if "rows_kept" not in run]
    if not link_only:
        return
    link_counts = count_links(claim.database, claim.name)
    updates = {}
    for run in link_only:
        rows = read_rows(claim.database, claim.name, run) if link_counts[run["run"]] else _frame([])
        updates[run["run"]] = put_rows(claim, run["run"], rows, lists_of(run, rows))

    def commit(run: Run) -> None:
        for run_id, properties in updates.items():
            run(cypher("write/update_run"), dataset=claim.name, run=run_id, properties=properties)
        claim.entering(State.LINKING, linking=EVERY_RUN)(run)

    claim.transact(commit)
    link(claim, EVERY_RUN)
    claim.enter(State.STAGING)


def prediction_runs(database: Database, name: str) -> list[dict[str, Any]]:
    """The properties of each, newest first."""
    return [properties for (properties,) in database.read(cypher("export/prediction_runs"), dataset=name)]


def prediction_run(database: Database, name: str, run_id: str) -> dict[str, Any]:
    for run in prediction_runs(database, name):
        if run["run"] == run_id:
            return run
    raise InputError(f"Dataset {name!r} has no stored prediction {run_id!r}. cflp runs lists those there are.")


def count_links(database: Database, name: str) -> Counter[str]:
    """How many PREDICTED links each run has now."""
    counts: Counter[str] = Counter()
    for label in LABELS.values():
        counts.update(dict(map(tuple, database.read(cypher("export/run_link_counts", label), dataset=name))))
    return counts


def link(claim: Claim, run_id: str) -> None:
    """Make the links of the newest run, or of EVERY_RUN, from the rows. It starts afresh, so it can be repeated."""
    runs = [run for run in prediction_runs(claim.database, claim.name) if "rows_kept" in run and "group" not in run]
    if run_id != EVERY_RUN:
        runs = [run for run in runs if run["run"] == run_id]
    if not runs:
        return
    _delete_links(claim, None if run_id == EVERY_RUN else Lists.of_run(runs[0]))
    newer: set[Lists] = set()
    for run in runs:
        lists = Lists.of_run(run)
        everyones = Lists(lists.pairs, per_node=True)
        if lists in newer or (lists.owned and everyones in newer):
            continue
        rewritten = [other.owner for other in newer if lists.per_node and other.pairs == lists.pairs]
        for page in pages(claim.database, claim.name, run["run"]):
            _create_links(claim, run["run"], lists, page[~page["source"].isin(rewritten)])
        newer.add(lists)


def _frame(rows: Rows) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)


def pages(database: Database, name: str, run_id: str) -> Iterator[pd.DataFrame]:
    for page in count():
        found = database.read(cypher("export/run_rows"), dataset=name, run=run_id, page=page)
        if not found:
            return
        yield storable(pd.DataFrame(found[0][0]))


def _delete_links(claim: Claim, lists: Lists | None) -> None:
    """Delete the links of these lists, or of all."""
    which = asdict(lists) if lists else asdict(Lists()) | {"pairs": None}
    for label in LABELS.values():
        claim.delete_all("write/delete_predictions", LINKS_IN_A_DELETE, label, dataset=claim.name, **which)


def _create_links(claim: Claim, run_id: str, lists: Lists, rows: pd.DataFrame) -> None:
    """A link for each row whose two nodes exist, in whichever role."""
    refs = find_refs(claim.database.read, claim.name, {*rows["source"], *rows["target"]})
    columns = link_columns(rows[rows["source"].isin(refs) & rows["target"].isin(refs)], refs)
    which = {"pairs": lists.pairs, "owned": lists.owned, "scope": lists.scope}
    claim.write("write/create_predictions", dataset=claim.name, run=run_id, **which, **columns)
