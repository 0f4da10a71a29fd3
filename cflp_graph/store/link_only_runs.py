"""Migrate the predictions that format 1 first stored: PREDICTED links, with no rows of their own."""

import json
from collections.abc import Mapping
from typing import Any

import pandas as pd

from .bolt import Run, cypher
from .predictions import EVERY_RUN, Lists, count_links, frame_of, prediction_runs, put_rows, read_rows
from .records import State
from .writer import Writer


def migrate_link_only_runs(writer: Writer) -> None:
    """Give each such run rows of its own. This must come before its links are touched."""
    link_only = [run for run in prediction_runs(writer.database, writer.name) if "rows_kept" not in run]
    if not link_only:
        return
    link_counts = count_links(writer.database, writer.name)
    updates = {}
    for run in link_only:
        run_id = run["run"]
        rows = read_rows(writer.database, writer.name, run) if link_counts[run_id] else frame_of([])
        updates[run_id] = put_rows(writer, run_id, rows, lists_of_link_only_run(run, rows))

    def commit(run: Run) -> None:
        for run_id, properties in updates.items():
            run(cypher("write/update_run"), dataset=writer.name, run=run_id, properties=properties)
        writer.entering(State.LINKING, linking=EVERY_RUN)(run)

    writer.transact(commit)
    writer.settle()


def lists_of_link_only_run(run: Mapping[str, Any], rows: pd.DataFrame) -> Lists:
    """Core pairs, for the node that the run names. The rows have its id as stored, not as it was typed."""
    typed = json.loads(run["parameters"]).get("for")
    if typed is None:
        return Lists()
    return Lists(owner=str(typed) if rows.empty else rows["source"].iloc[0])
