"""SciPy's and NumPy's files of arrays: a graph's matrix or, as a node table, vectors with a row for each node."""

import io
import math
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ... import limits
from ...data.network import is_one_of, text_index
from ...errors import InputError
from ...messages import note
from ..tables.files import read_bytes
from ..tables.graphs import choose_matrix, from_variable
from ..tables.header import Expected
from ..tables.table import Table, Tables
from .reader import Reader

_PARTS = ("data", "indices", "indptr", "shape")
_ADJACENCY = "adj"
_IDS = ("id", "ids")


def _arrays(path: Path) -> dict[str, Any]:
    """By name. One that has no name of its own takes the file's."""
    content, own_name = read_bytes(path), path.name.partition(".np")[0]
    if content.startswith(np.lib.format.MAGIC_PREFIX):
        return {own_name: np.load(io.BytesIO(content), allow_pickle=False)}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.FILE_BYTES.check(sum(member.file_size for member in archive.infolist()), path.name)
    with np.lib.npyio.NpzFile(io.BytesIO(content), allow_pickle=False) as file:
        if "format" in file.files:
            return {own_name: sparse.load_npz(io.BytesIO(content))}
        # As the Cora, Citeseer and Amazon benchmarks are published, beside pickled names.
        if names := [name.removesuffix("_indptr") for name in file.files if name.endswith("_indptr")]:
            parts = {name: [file[f"{name}_{part}"] for part in _PARTS] for name in names}
            return {name: sparse.csr_array(tuple(each[:3]), shape=tuple(each[3])) for name, each in parts.items()}
        return {own_name if name == "arr_0" else name: array for name, array in file.items()}


def read(path: Path, expected: Expected) -> Tables:
    numeric = {name: array for name, array in _arrays(path).items() if array.dtype.kind in "biuf"}
    chosen = choose_matrix({name: array.shape for name, array in numeric.items()}, path.name)
    return from_variable(numeric[chosen], path.name, 0, expected.two_mode)


def read_nodes(path: Path, expected: Expected) -> Table:
    arrays = {name: array for name, array in _arrays(path).items() if name != _ADJACENCY}
    rows = {array.shape[0] if array.ndim in (1, 2) else 0 for array in arrays.values()}
    if len(rows) != 1 or 0 in rows:
        raise InputError(f"Each array of {path.name} must be a column or a matrix, with a row for each node.")
    ids = next((arrays.pop(name) for name in _IDS if name in arrays), None)
    columns = {"id": _row_numbers(rows.pop(), expected.ids, path.name) if ids is None else ids}
    for name, array in arrays.items():
        limits.FILE_BYTES.check(8 * math.prod(array.shape), path.name)
        if hasattr(array, "check_format"):  # scipy's compiled code trusts the indices
            array.check_format(full_check=True)
        dense = array.toarray() if sparse.issparse(array) else array
        columns[name] = list(dense.astype(np.int8) if dense.ndim == 2 and dense.dtype == bool else dense)
    return Table.of_frame(pd.DataFrame(columns), path.name)


def _row_numbers(rows: int, ids: pd.Index | None, name: str) -> pd.Index:
    """They must cover every node, or else it would be a guess that the ids are row numbers at all."""
    assert ids is not None
    for first in (0, 1):
        numbers = text_index(np.arange(first, first + rows).astype(str))
        if (is_covered := is_one_of(ids, numbers)).all():
            note(f"The rows of {name} are the nodes {first} to {first + rows - 1}.")
            return numbers
    raise InputError(
        f"{name} has {rows:,} rows, and the node {ids[~is_covered][-1]!r} is not the number of one. "
        "Say whose the rows are: numpy.savez(FILE, id=ids, NAME=vectors)."
    )


READER = Reader(title="NumPy's .npz or .npy", endings=(".npz", ".npy"), read=read, read_nodes=read_nodes)
