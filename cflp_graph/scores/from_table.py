"""Judge scores that were computed elsewhere, on the very splits that they were computed from."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from ..data.arrays import Floats, Ints, key_pairs, pair_keys, run_starts
from ..data.names import listed
from ..data.snapshot import Snapshot
from ..errors import InputError
from ..splits.task import PairKind, Task
from ..splits.training_graph import fingerprint, rows_of
from .custom import check_whole_fringe
from .scorer import Batch, ListedScorer, Scorer

KEY_COLUMNS = ["split", "source", "target"]


def read_table(file: Path) -> pd.DataFrame:
    try:
        return pd.read_parquet(file.expanduser())
    except FileNotFoundError as error:
        raise InputError(f"Cannot read scores from {file}: there is no such file.") from error
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read scores from {file}, which must be Parquet: {error}") from error


def score_column(table: pd.DataFrame) -> str:
    """The one column besides those that say which pair is meant."""
    others = [name for name in table.columns if name not in KEY_COLUMNS]
    if len(others) != 1 or sorted(table.columns.drop(others)) != sorted(KEY_COLUMNS):
        raise InputError(
            "A table of scores has the columns split, source and target, as a split's candidates do, and one more "
            f"for the score. This one has {listed(map(str, table.columns))}."
        )
    scores = table[others[0]]
    if not pd.api.types.is_numeric_dtype(scores) or not np.isfinite(scores.to_numpy(float, na_value=np.nan)).all():
        raise InputError(f"Every score in the column {others[0]!r} must be a finite number.")
    return str(others[0])


def fit_table(table: pd.DataFrame, snapshot: Snapshot, task: Task, _rng: np.random.Generator) -> Scorer:
    check_whole_fringe(task)
    rows = _rows_of_split(table, fingerprint(snapshot, task))
    keys = pair_keys(*rows_of(rows, snapshot.ids).T)
    scores = rows.drop(columns=KEY_COLUMNS).to_numpy(float).ravel()
    kept = np.flatnonzero(task.candidates(snapshot).contains(*key_pairs(keys)))
    if not len(kept):
        raise InputError(f"The table scores no candidate of split {rows['split'].iloc[0]}.")
    kept = kept[np.argsort(keys[kept], kind="stable")]
    keys, scores = keys[kept], scores[kept]
    is_first = run_starts(keys)
    if (conflicts := ~is_first & run_starts(scores)).any():
        source, target = (snapshot.ids[ends[0]] for ends in key_pairs(keys[conflicts]))
        raise InputError(f"The table gives {source!r} and {target!r} two different scores. A pair has no direction.")
    if task.pairs is PairKind.FADING:
        scores = -scores
    return _Table(snapshot, task, keys[is_first], scores[is_first])


def _rows_of_split(table: pd.DataFrame, wanted: str) -> pd.DataFrame:
    for name in table["split"].unique():
        if str(name).endswith(f"-{wanted}"):
            return table[table["split"] == name]
    raise InputError(
        f"The table has no scores for this training data, whose split's name would end in -{wanted}. Score every "
        "split, and evaluate with the options that made them, on the same data. A table cannot be fitted again, "
        "so it cannot predict, sweep, or take --pnr or --d."
    )


class _Table(ListedScorer):
    """The candidates that are not among the `keys` tie for last place."""

    def __init__(self, snapshot: Snapshot, task: Task, keys: Ints, scores: Floats) -> None:
        super().__init__(snapshot, task, keys, scores)
        self.blocks = self.exception_blocks
        self.unlisted_score = float(scores.min() - (np.abs(scores).max() or 1))

    def batches(self, start: int, stop: int) -> Iterator[Batch]:
        yield self.exceptions(start, stop)
