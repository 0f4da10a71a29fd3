"""A Parquet file, or a folder of parts as Spark and others write it."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa

from ... import limits
from ..tables.files import is_companion, read_bytes
from ..tables.table import Expected, Table, Tables, check_width
from .reader import Reader

EXPORT_MARK = b"cflp_export"
ENDINGS = (".parquet", ".pq")


def is_folder_of_parts(path: Path) -> bool:
    if not path.is_dir() or not any(_parts(path)):
        return False
    return all(part.suffix.lower() in ENDINGS for part in _parts(path))


def read(path: Path, _: Expected) -> Tables:
    import pyarrow.parquet as pq

    if path.is_dir():
        table = _read_folder(path)
    else:
        file = pq.ParquetFile(pa.BufferReader(read_bytes(path)))
        check_width(file.schema_arrow.names, path.name)
        table = file.read()
    types = {pa.string(): pd.StringDtype("pyarrow"), pa.large_string(): pd.StringDtype("pyarrow")}
    frame = table.to_pandas(types_mapper=types.get, integer_object_nulls=True, ignore_metadata=True)
    frame = frame.drop(columns=[name for name in frame if name.startswith("__index_level_")])
    is_export = EXPORT_MARK in (table.schema.metadata or {})
    return Tables(Table.of_frame(frame, path.name, verbatim=is_export))


def _read_folder(path: Path) -> pa.Table:
    from pyarrow import dataset

    parts = sorted(_parts(path))
    limits.FILE_BYTES.check(sum(part.stat().st_size for part in parts), path.name)
    files = list(map(str, parts))
    schemas = [part.physical_schema for part in dataset.dataset(files).get_fragments()]
    stored = pa.unify_schemas(schemas, promote_options="permissive")
    # Left to infer a partition's type, Arrow would make 7 of 007.
    folders = (name for part in parts for name in part.relative_to(path).parent.parts)
    keys = dict.fromkeys(unquote(name.partition("=")[0]) for name in folders if "=" in name)
    partitions = pa.schema([(key, pa.string()) for key in keys if key not in stored.names])
    schema = pa.unify_schemas([stored, partitions])
    check_width(schema.names, path.name)
    partitioning = dataset.partitioning(partitions, flavor="hive")
    return dataset.dataset(files, schema, partitioning=partitioning, partition_base_dir=str(path)).to_table()


def _parts(folder: Path) -> Iterator[Path]:
    """Without the writer's own files, such as `_SUCCESS` and checksums."""
    for file in folder.rglob("*"):
        is_hidden = any(name[0] in "._" for name in file.relative_to(folder).parts)
        if file.is_file() and not is_hidden and not is_companion(file.name):
            yield file


READER = Reader(title="Parquet", endings=ENDINGS, recognises=is_folder_of_parts, read=read)
