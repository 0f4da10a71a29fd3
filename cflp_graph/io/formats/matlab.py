"""MATLAB files."""

import io
import math
from pathlib import Path

import numpy as np

from ... import limits
from ...errors import InputError
from ..tables.files import read_bytes
from ..tables.graphs import check_shape, choose_matrix, from_matrix, from_variable
from ..tables.header import Expected
from ..tables.table import Tables
from .reader import Reader

_HDF5_VERSION = 2
_NUMBER_CLASSES = ("double", "single", "int", "uint")


def read(path: Path, expected: Expected) -> Tables:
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
    chosen = choose_matrix(shapes, path.name)
    shape, kind = variables[chosen]
    check_shape(shape, path.name, expected.two_mode)
    if kind.startswith(_NUMBER_CLASSES):  # a logical matrix may be sparse
        limits.FILE_BYTES.check(math.prod(shape) * np.dtype(kind).itemsize, path.name)
    return from_variable(loadmat(file, variable_names=[chosen])[chosen], path.name, 1, expected.two_mode)


READER = Reader(title="MATLAB", endings=(".mat",), read=read)
