"""Open any table: a DataFrame, Parquet, a workbook or delimited text."""

from pathlib import Path

import pandas as pd

from ...errors import InputError
from .delimited import read_grid
from .files import parsing, read_bytes, read_text, suffix
from .header import Expected, table_of
from .table import Table, check_width
from .workbooks import read_workbook

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
# Split at commas or spaces, some of these would pass for an edge list.
NOT_TABLES = (".json", ".jsonl", ".xml", ".gexf", ".dot", ".gv", ".html", ".adjlist", ".tar", ".tgz", ".pst")
EXPORT_MARK = b"cflp_export"


def read_table(source: Path | pd.DataFrame, expected: Expected) -> Table:
    if isinstance(source, pd.DataFrame):
        if any(source.index.names):  # a groupby leaves the ends there
            source = source.reset_index(allow_duplicates=True, drop=set(source.index.names) <= set(source))
        check_width(source.columns.tolist(), "The DataFrame")
        return Table.of_frame(source, "the DataFrame")
    if not isinstance(source, Path):
        raise InputError(f"A table is a path or a DataFrame, not a {type(source).__name__}.")
    ending = suffix(source)
    if ending in NOT_TABLES:
        raise InputError(f"{source.name} is in a format that cflp does not read. Unpack it, or save it as CSV.")
    if ending in PARQUET:
        return _parquet(source)
    if ending in WORKBOOKS:
        return table_of(read_workbook(source), expected)
    return table_of(read_grid(read_text(source), source.name, ids=expected.ids), expected)


def _parquet(path: Path) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with parsing(path, "Parquet"):
        file = pq.ParquetFile(pa.BufferReader(read_bytes(path)))
        check_width(file.schema_arrow.names, path.name)
        table = file.read()
        types = {pa.string(): pd.StringDtype("pyarrow"), pa.large_string(): pd.StringDtype("pyarrow")}
        frame = table.to_pandas(types_mapper=types.get, integer_object_nulls=True, ignore_metadata=True)
    frame = frame.drop(columns=[name for name in frame if name.startswith("__index_level_")])
    return Table.of_frame(frame, path.name, verbatim=EXPORT_MARK in (table.schema.metadata or {}))
