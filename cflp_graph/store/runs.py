"""Saved sweeps, evaluations and predictions, and whether their data has changed since."""

import json
import uuid
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from .. import __version__
from ..errors import CflpError
from ..messages import note
from .bolt import Database, Run, cypher
from .changes import consistently
from .explore import plain
from .reading import read_network
from .records import existing_record
from .writer import writing

if TYPE_CHECKING:
    from ..task import Task

LEADING = ["run", "dataset", "kind", "created", "current", "score"]
CURVE = ["curve_d", "curve_accuracy"]


def save(
    database: Database,
    task: "Task",
    kind: str,
    parameters: Mapping[str, Any],
    rows: pd.DataFrame,
    predictions: pd.DataFrame | None = None,
) -> None:
    """A CflpRun for each row and, for a prediction, its links in place of the earlier ones: one transaction."""
    name, run_id = task.record.name, uuid.uuid4().hex[:8]
    shared = {
        "run": run_id,
        "kind": kind,
        "parameters": json.dumps(parameters, default=lambda value: str(value)[:200]),
        "seed": task.protocol.seed,
        "package_version": __version__,
        "fingerprint": task.fingerprint,
    }

    def write(run: Run) -> None:
        for index, row in enumerate(_known_values(rows)):
            run(cypher("write/create_run"), dataset=name, properties={**row, **shared, "row": index})
        if predictions is not None:
            links = _known_values(predictions[["rank", "source", "target", "score", "probability"]])
            for label in ("Core", "Fringe"):  # an append may have moved a node out of the core
                run(cypher("write/delete_predictions", label), dataset=name)
            run(cypher("write/create_predictions"), dataset=name, run=run_id, rows=links)

    with writing(database, name) as writer:
        if existing_record(database, name).version != task.record.version and predictions is not None:
            raise CflpError(f"Dataset {name!r} changed during the prediction, so nothing was written. Run it again.")
        writer.transact(write)
    note(f"Saved as run {run_id}; cflp runs lists it.")


def saved(database: Database, name: str | None) -> pd.DataFrame:
    rows = [plain(properties) for (properties,) in database.read(cypher("export/runs"), dataset=name)]
    now = {
        dataset: consistently(database, dataset, lambda record: read_network(database, record).fingerprint())
        for dataset in {row["dataset"] for row in rows}
    }
    frame = pd.DataFrame([{**row, "current": row["fingerprint"] == now[row["dataset"]]} for row in rows])
    return frame.reindex(columns=LEADING + sorted(set(frame) - {*LEADING, *CURVE, "row"}))


def _known_values(frame: pd.DataFrame) -> list[dict[str, Any]]:
    return [
        {name: value for name, value in row.items() if isinstance(value, list) or pd.notna(value)}
        for row in frame.to_dict("records")
    ]
