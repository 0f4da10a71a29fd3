"""Compare a dataset's stored predictions with what it holds now."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.outcomes import StoredList, outcome_of, untested
from ..data.addresses import NO_ROBOTS
from ..data.filters import Filter
from ..data.network import Network
from ..data.origins import ORIGIN, Origin
from ..data.rules import Rules
from ..data.snapshot import Snapshot
from ..errors import InputError
from ..io.own_graph.keys import id_of
from ..messages import note, plural
from ..results.check import Check, CheckedRun
from ..splits.candidates import Choice
from ..splits.task import PairKind
from ..store import runs
from ..store.bolt import Database
from ..store.changes import consistently
from ..store.predictions import Lists, lists_of, prediction_run, prediction_runs, read_rows
from ..store.reading import read_network
from ..store.records import Record
from .list_options import Directory
from .reading import known_at, read_as_of

Run = Mapping[str, Any]


def check(database: Database, name: str, run: str | None = None, as_of: Any = None) -> Check:
    """How each stored prediction did, the oldest first, or only the one with this id."""

    def read(record: Record) -> tuple[list[tuple[Run, pd.DataFrame]], Record, Network | None]:
        found = prediction_runs(database, name) if run is None else [prediction_run(database, name, str(run))]
        stored: list[tuple[Run, pd.DataFrame]] = [(each, read_rows(database, name, each)) for each in found[::-1]]
        return stored, record, read_network(database, record, vectors=()) if stored else None

    stored, record, network = consistently(database, name, read)
    if network is None:
        return Check(dataset=name, runs=())
    now = Snapshot.of(network)
    if (time := read_as_of(as_of, record, now)) is not None:
        now = known_at(time, now, record)
    fingerprint = network.fingerprint()
    checked = tuple(
        _checked(each, rows, now, network.rules, each["fingerprint"] == fingerprint) for each, rows in stored
    )
    end = now.history.end if now.timed and len(now.links) else None
    return Check(dataset=name, runs=checked, end=end, clock=now.clock, as_of=time, shows_rows=run is not None)


def _checked(run: Run, rows: pd.DataFrame, now: Snapshot, rules: Rules, unchanged: bool) -> CheckedRun:
    rows, lists = _with_present_ids(run, rows, lists_of(run, rows), now, rules)
    stored = StoredList(
        rows=rows,
        pairs=PairKind(lists.pairs),
        owned=lists.owned,
        per_node=lists.per_node,
        group=lists.group,
        start=run.get("start"),
        until=run.get("until"),
        new_links=run.get("new_links"),
        candidates=run.get("candidates"),
        counts=runs.counts_of(run),
    )
    parameters = json.loads(run["parameters"])
    only = parameters.get("only") or ()
    was_backdated = parameters.get("as_of") is not None
    has_no_news = unchanged and not was_backdated and now.ending is None
    return CheckedRun(
        run=run["run"],
        made=run["created"].to_native(),
        score=run["score"],
        **vars(lists),
        is_filtered=any(Filter.loads(test) != Filter.parse(NO_ROBOTS, "--only") for test in only),
        stored=stored,
        clock=runs.clock_of(run),
        outcome=untested(stored) if has_no_news else outcome_of(stored, now, _choice(run["dataset"], only, lists, now)),
    )


def _with_present_ids(
    run: Run, rows: pd.DataFrame, lists: Lists, now: Snapshot, rules: Rules
) -> tuple[pd.DataFrame, Lists]:
    meanings = {alias: [id] for alias, id in rules.aliases.items()}
    meanings |= present_ids(runs.id_rules_of(run), rules, now, run.get("start"))
    renamed = {id: ids[0] for id, ids in meanings.items() if len(ids) == 1}
    if lists.owner in renamed:
        lists = replace(lists, owner=renamed[lists.owner])
    if not meanings or lists.group:
        return rows, lists
    if unclear := sorted(id for id in {*rows["source"], *rows["target"]} if len(meanings.get(id, ())) > 1):
        one, other = meanings[unclear[0]][:2]
        note(
            f"Run {run['run']} names {plural(len(unclear), 'key')} that two labels now share, so those rows cannot "
            f"be judged: {unclear[0]!r} may be {one!r} or {other!r}."
        )
    rows = rows.assign(
        source=[renamed.get(id, id) for id in rows["source"]],
        target=[renamed.get(id, id) for id in rows["target"]],
    )
    # Where two nodes became one, a pair may now be one node, or come twice. Such a row names nobody, and is left out.
    ends = rows[["source", "target"]].to_numpy(object)
    is_repeat = pd.DataFrame(ends if lists.owned else np.sort(ends)).duplicated().to_numpy()
    rows.loc[is_repeat | (ends[:, 0] == ends[:, 1]), "target"] = ""
    return rows, lists


def _choice(name: str, only: Sequence[str], lists: Lists, now: Snapshot) -> Choice | None:
    """The pairs that pass the run's `--only` and `--for`, by their attributes now."""
    if not (only or lists.scope or lists.group):
        return None
    try:
        return Directory(name, now, PairKind(lists.pairs)).choice(only, lists.scope or lists.owner, stored=True)
    except InputError:  # an attribute or the owner is gone, and with it the run's candidates
        return Choice(np.zeros(now.nodes, bool))


def present_ids(then: Rules, rules: Rules, now: Snapshot, start: float | None) -> Mapping[str, list[str]]:
    """For each id under the rules of a run, the ids of the nodes that it can mean now. Empty if no id has changed.

    Of two nodes that share a key, the run knew only one: that which had a contact before its `start`.
    """
    if set(then.prefixed) == set(rules.prefixed) or ORIGIN not in now.attributes:
        return {}
    bearers = defaultdict(list)
    for node, text in now.attributes[ORIGIN].dropna().items():
        origin = Origin.loads(text)
        is_aliased = now.ids[node] != id_of(origin, rules.prefixed)
        had_label = origin.label in then.keys or not then.keys  # a run on plain ids recorded no labels
        if had_label and not is_aliased:
            bearers[id_of(origin, then.prefixed)].append(node)
    past = now.before(start) if start is not None and now.timed else now
    known = {id: [node for node in nodes if past.linked[node]] or nodes for id, nodes in bearers.items()}
    return {id: sorted(now.ids[nodes]) for id, nodes in known.items()}
