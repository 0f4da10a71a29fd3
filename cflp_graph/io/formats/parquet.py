"""Parquet files."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from ..tables.files import read_bytes
from ..tables.header import Expected
from ..tables.table import Table, Tables, check_width
from .reader import Reader

EXPORT_MARK = b"cflp_export"


def read(path: Path, _: Expected) -> Tables:
    import pyarrow.parquet as pq

    file = pq.ParquetFile(pa.BufferReader(read_bytes(path)))
    check_width(file.schema_arrow.names, path.name)
    table = file.read()
    types = {pa.string(): pd.StringDtype("pyarrow"), pa.large_string(): pd.StringDtype("pyarrow")}
    frame = table.to_pandas(types_mapper=types.get, integer_object_nulls=True, ignore_metadata=True)
    frame = frame.drop(columns=[name for name in frame if name.startswith("__index_level_")])
    is_export = EXPORT_MARK in (table.schema.metadata or {})
    return Tables(Table.of_frame(frame, path.name, verbatim=is_export))


READER = Reader(title="Parquet", endings=(".parquet", ".pq"), read=read)
