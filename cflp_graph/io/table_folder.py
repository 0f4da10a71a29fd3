"""Write a new folder of Parquet tables: whole, or not at all."""

import os
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError
from ..writing import replacing
from .export import arrow_column, native


@dataclass(frozen=True)
class TableFolder:
    path: Path

    def __post_init__(self) -> None:
        if os.path.lexists(self.path) and not self._is_replaceable():
            raise InputError(f"{self.path} already exists. Choose a new folder, or remove that one.")
        if not self.path.parent.is_dir():
            raise InputError(f"There is no folder {self.path.parent} to make {self.path.name} in.")

    def _is_replaceable(self) -> bool:
        """Whoever works in the current folder would not see one that took its place."""
        return self.path.is_dir() and not any(self.path.iterdir()) and not self.path.samefile(".")

    def write(self, tables: Iterable[tuple[str, pd.DataFrame]]) -> None:
        """Each table with its file's path inside the folder. They are made one at a time."""
        target = self.path.resolve()
        try:
            with tempfile.TemporaryDirectory(prefix=".cflp-", dir=target.parent) as scratch:
                draft = Path(scratch, "draft")
                for name, frame in tables:
                    (draft / name).parent.mkdir(parents=True, exist_ok=True)
                    with replacing(draft / name) as stream:
                        pq.write_table(_arrow_table(frame), stream)
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                    target.rmdir()  # which fails if anything has come into it
                draft.rename(target)
        except OSError as error:
            raise InputError(f"Cannot write {self.path}: {error.strerror or error}.") from error


def _arrow_table(frame: pd.DataFrame) -> pa.Table:
    columns = {}
    for name, column in frame.items():
        may_mix_types = column.dtype == object and pd.api.types.infer_dtype(column) != "string"
        columns[name] = arrow_column(column.map(native)) if may_mix_types else pa.array(column)
    return pa.table(columns)
