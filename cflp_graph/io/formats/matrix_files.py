"""MatrixMarket, MATLAB and NumPy files: a graph's matrix or, as a node table, vectors with a row for each node."""

import io
import math
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ... import limits
from ...data.names import listed, simplified
from ...data.network import is_one_of, text_index
from ...errors import InputError
from ...messages import note
from ..tables.cells import BOM
from ..tables.files import read_bytes
from ..tables.graphs import check_shape, from_matrix
from ..tables.table import Expected, Table, Tables
from .reader import Reader

USUAL_NAMES = ("net", "network", "a", "adj", "adjacency", "adjmatrix", "adjacencymatrix")
_HDF5_VERSION = 2
_NUMBER_CLASSES = ("double", "single", "int", "uint")
_PARTS = ("data", "indices", "indptr", "shape")
_ADJACENCY = "adj"
_IDS = ("id", "ids")


def _read_matrix_market(path: Path, expected: Expected) -> Tables:
    from scipy.io import mminfo, mmread

    content = b"%%" + read_bytes(path).removeprefix(BOM.encode()).lstrip(b"%")  # Network Repository's banner has one %
    limits.LINKS.check(mminfo(io.BytesIO(content))[2] / 2, path.name)
    return from_matrix(mmread(io.BytesIO(content)), path.name, first_id=1, two_mode=expected.two_mode)


def _read_matlab(path: Path, expected: Expected) -> Tables:
    from scipy.io import loadmat, matlab, whosmat

    file = io.BytesIO(read_bytes(path))
    if matlab.matfile_version(file)[0] == _HDF5_VERSION:
        raise InputError(f"{path.name} is a MATLAB v7.3 file, which cflp does not read. Save it again with -v7.")
    variables = {name: (shape, kind) for name, shape, kind in whosmat(file)}
    if variables.get("Problem") == ((1, 1), "struct"):  # the SuiteSparse collection
        matrix = loadmat(file, variable_names=["Problem"])["Problem"]["A"][0, 0]
        return from_matrix(matrix, path.name, 1, expected.two_mode)
    matrix_classes = (*_NUMBER_CLASSES, "sparse", "logical")
    shapes = {name: shape for name, (shape, kind) in variables.items() if kind.startswith(matrix_classes)}
    chosen = _choose_matrix(shapes, path.name)
    shape, kind = variables[chosen]
    check_shape(shape, path.name, expected.two_mode)
    if kind.startswith(_NUMBER_CLASSES):  # a logical matrix may be sparse
        limits.FILE_BYTES.check(math.prod(shape) * np.dtype(kind).itemsize, path.name)
    return _from_variable(loadmat(file, variable_names=[chosen])[chosen], path.name, 1, expected.two_mode)


def _arrays(path: Path) -> dict[str, Any]:
    """Those of NumPy or SciPy, by name. One that has no name of its own takes the file's."""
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


def _read_numpy(path: Path, expected: Expected) -> Tables:
    numeric = {name: array for name, array in _arrays(path).items() if array.dtype.kind in "biuf"}
    chosen = _choose_matrix({name: array.shape for name, array in numeric.items()}, path.name)
    return _from_variable(numeric[chosen], path.name, 0, expected.two_mode)


def _read_numpy_nodes(path: Path, expected: Expected) -> Table:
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


def _choose_matrix(shapes: dict[str, tuple[int, ...]], name: str) -> str:
    """The matrix with a usual name, or else the only square one, or else the only one."""
    matrices = [variable for variable, shape in shapes.items() if len(shape) == 2 and min(shape) > 1]
    named = [variable for variable in matrices if simplified(variable) in USUAL_NAMES]
    square = [variable for variable in matrices if shapes[variable][0] == shapes[variable][1]]
    likely = named or square or matrices
    if not likely:
        raise InputError(f"{name} holds no matrix of numbers.")
    if len(likely) > 1:
        raise InputError(f"Which of {listed(likely)} in {name} is the graph? Save that matrix in a file of its own.")
    if others := [variable for variable in shapes if variable != likely[0]]:
        note(f"The graph of {name} is the matrix {likely[0]!r}. Not used: {listed(others)}.")
    return likely[0]


def _from_variable(matrix: Any, name: str, first_id: int, two_mode: bool | None) -> Tables:
    is_dense_oblong = isinstance(matrix, np.ndarray) and matrix.shape[0] != matrix.shape[1]
    if is_dense_oblong and two_mode is None and not np.isin(matrix, (0, 1)).all():
        raise InputError(
            f"The array in {name} is {matrix.shape[0]} by {matrix.shape[1]}. If its rows and columns are two kinds "
            "of node, give --two-mode. If it lists links, save it as CSV."
        )
    return from_matrix(matrix, name, first_id, two_mode)


MATRIX_MARKET = Reader(title="MatrixMarket", endings=(".mtx",), read=_read_matrix_market)
MATLAB = Reader(title="MATLAB", endings=(".mat",), read=_read_matlab)
NUMPY = Reader(title="NumPy's .npz or .npy", endings=(".npz", ".npy"), read=_read_numpy, read_nodes=_read_numpy_nodes)
