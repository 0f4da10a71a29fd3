"""Saved sweeps, evaluations and predictions, and whether their data has changed since."""

import json
import secrets
from collections.abc import Mapping
from dataclasses import asdict
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from ..data.clock import Clock
from ..data.network import Counts
from ..data.rules import Rules
from ..data.version import VERSION
from ..errors import InputError, UnavailableError
from ..io.network.times import read_time
from ..messages import note, plural
from . import write_back
from .bolt import Database, Run, cypher
from .changes import consistently
from .explore import plain
from .predictions import LINKS_IN_A_DELETE, Lists, count_links, migrate_link_only_runs, put_rows
from .records import Record, State, existing_record
from .snapshots import read_fingerprint
from .writer import writing

LEADING = ["run", "dataset", "kind", "created", "current", "score"]
CURVE = ["curve_d", "curve_accuracy"]


def save(
    database: Database,
    record: Record,
    fingerprint: str | None,
    kind: str,
    parameters: Mapping[str, Any],
    rows: pd.DataFrame,
    predictions: pd.DataFrame | None = None,
    lists: Lists | None = None,
    *,
    to_own_graph: bool = False,
) -> str:
    """Save a run, whole or not at all: a CflpRun for each of `rows`. Return its id.

    `predictions` are a Prediction's rows. The run keeps their ends and figures for good, and unless they are of groups
    they become the PREDICTED links of `lists`: by default the overall list of core pairs. With `to_own_graph`, the
    transaction that commits the run also writes them between the user's own nodes.
    """
    name = record.name
    run_id = secrets.choice("abcdef") + secrets.token_hex(4)[1:]  # so that no reader of CSV takes it for a number
    shared = {
        "run": run_id,
        "kind": kind,
        "parameters": storable_parameters(parameters),
        "seed": parameters["seed"],
        "package_version": VERSION,
        "fingerprint": fingerprint,
    }

    def create(run: Run) -> None:
        for index, row in enumerate(_known_values(rows)):
            run(cypher("write/create_run"), dataset=name, properties=row | shared | {"row": index})

    def create_and_link(run: Run, predicted: pd.DataFrame) -> int:
        create(run)
        writer.entering(State.LINKING, linking=run_id)(run)
        return write_back.replace(run, name, run_id, predicted, lists or Lists()) if to_own_graph else 0

    # Before the lock is taken, since that is a commit, after which the whole dataset would be read again.
    version = None if predictions is None else _version_if_unchanged(database, record, fingerprint)
    with writing(database, name) as writer:
        now = existing_record(database, name)
        if predictions is None:
            writer.transact(create)
        elif now.version != version:
            raise UnavailableError(f"Dataset {name!r} has changed since the fit, so nothing was written. Try again.")
        else:
            migrate_link_only_runs(writer)
            writer.enter(State.STAGING)
            shared |= put_rows(writer, run_id, predictions, lists or Lists())
            data = {"counts": asdict(record.counts), "dates": record.dates, "epoch": record.rules.epoch}
            if record.rules.keys:
                data |= {"keys": record.rules.keys, "prefixed": record.rules.prefixed}
            shared["data"] = json.dumps(data)
            replaced = writer.transact(lambda run: create_and_link(run, predictions))
            if to_own_graph:
                earlier = f", in place of {replaced:,} earlier" if replaced else ""
                note(f"Wrote {plural(len(predictions), 'PREDICTED relationship')} between your own nodes{earlier}.")
    note(f"Saved as run {run_id}; cflp runs lists it.")
    return run_id


def _version_if_unchanged(database: Database, record: Record, fingerprint: str | None) -> str | None:
    """The data itself is compared: an edit in Cypher keeps the version, and a purge renews it."""

    def read(now: Record) -> str | None:
        same_meaning = (now.dates, now.rules.epoch) == (record.dates, record.rules.epoch)
        return now.version if same_meaning and read_fingerprint(database, now) == fingerprint else None

    return consistently(database, record.name, read)


def delete_before(database: Database, name: str, date: Any) -> None:
    """Links go first and rows last, so that what is cut short leaves every run whole or gone."""
    which = {"dataset": name, "before": read_time(date, dates=True)}
    with writing(database, name) as writer:
        writer.delete_all("write/delete_old_links", LINKS_IN_A_DELETE, **which, writer=write_back.WRITER)
        writer.enter(State.STAGING)
        ((deleted,),) = writer.write("write/delete_old_runs", **which)
    note(f"Deleted {plural(deleted, 'run')}.")


def storable_parameters(parameters: Mapping[str, Any]) -> str:
    """As JSON. Test links that were given as a table or a list name people, and are left out."""
    test = parameters.get("test")
    is_path = isinstance(test, str | PathLike) and "\n" not in str(test)  # an earlier version stored a table's text
    if test is not None and not is_path:
        parameters = {**parameters, "test": "(given in Python)"}
    return json.dumps(parameters, default=lambda value: str(value)[:200])


def saved(database: Database, name: str | None) -> pd.DataFrame:
    """Every run. A prediction also says how many rows it keeps, and how many of them are PREDICTED links now."""
    rows = [plain(properties) for (properties,) in database.read(cypher("export/runs"), dataset=name)]
    fingerprints = {dataset: _fingerprint(database, dataset) for dataset in {row["dataset"] for row in rows}}
    predicted = [row for row in rows if row["kind"] == "predict"]
    links = {
        dataset: consistently(database, dataset, lambda record: count_links(database, record.name))
        for dataset in {row["dataset"] for row in predicted}
    }
    for row in predicted:
        row["links_now"] = links[row["dataset"]][row["run"]]
        row.setdefault("rows_kept", row["links_now"])  # an earlier version kept only the links
        row.setdefault("pairs", Lists().pairs)
        if "group" in row:
            row["group"] = ",".join(row["group"])
        clock = clock_of(row)
        row.update({name: clock.moment(row[name]) for name in ("start", "until") if name in row})
    for row in rows:
        row["current"] = row["fingerprint"] == fingerprints[row["dataset"]]
        parameters = json.loads(row.get("parameters", "{}"))
        for option in ("horizon", "windows"):
            if parameters.get(option) is not None:
                row.setdefault(option, parameters[option])
    frame = pd.DataFrame(rows)
    other_columns = set(frame) - {*LEADING, *CURVE, "row", "data"}
    return frame.reindex(columns=LEADING + sorted(other_columns))


def clock_of(run: Mapping[str, Any]) -> Clock:
    """How a prediction's `start` and `until` map to the calendar, whatever has replaced its data."""
    if "data" not in run or "start" not in run:
        return Clock()
    data = json.loads(run["data"])
    return Clock.of(np.array([run["start"]]), dates=data["dates"], epoch=data["epoch"])


def counts_of(run: Mapping[str, Any]) -> Counts | None:
    """The size of the dataset when a prediction was made, if its run recorded that."""
    return Counts(**json.loads(run["data"])["counts"]) if "data" in run else None


def id_rules_of(run: Mapping[str, Any]) -> Rules:
    """How the user's own nodes got their ids when a prediction was made."""
    data = json.loads(run.get("data", "{}"))
    return Rules(keys=data.get("keys", {}), prefixed=data.get("prefixed", ()))


def _fingerprint(database: Database, name: str) -> str | None:
    try:
        return consistently(database, name, lambda record: read_fingerprint(database, record))
    except InputError:  # an edit in Cypher broke it, so it has changed
        return None


def _known_values(frame: pd.DataFrame) -> list[dict[str, Any]]:
    return [
        {name: value for name, value in row.items() if isinstance(value, list) or pd.notna(value)}
        for row in frame.to_dict("records")
    ]
