"""SciPy's and NumPy's .npz files."""

import io
import zipfile
from pathlib import Path

import numpy as np

from ... import limits
from ..tables.files import read_bytes
from ..tables.graphs import choose_matrix, from_matrix, from_variable
from ..tables.header import Expected
from ..tables.table import Tables
from .reader import Reader

# As the Cora, Citeseer and Amazon benchmarks are published.
_ADJACENCY_PARTS = ("adj_data", "adj_indices", "adj_indptr")


def read(path: Path, expected: Expected) -> Tables:
    from scipy import sparse

    content = read_bytes(path)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.FILE_BYTES.check(sum(member.file_size for member in archive.infolist()), path.name)
    with np.lib.npyio.NpzFile(io.BytesIO(content), allow_pickle=False) as arrays:
        if "format" in arrays.files:
            matrix = sparse.load_npz(io.BytesIO(content))
        elif "adj_indptr" in arrays.files:
            parts = tuple(arrays[part] for part in _ADJACENCY_PARTS)
            matrix = sparse.csr_array(parts, shape=tuple(arrays["adj_shape"]))
        else:
            numeric = {name: array for name, array in arrays.items() if array.dtype.kind in "biuf"}
            chosen = choose_matrix({name: array.shape for name, array in numeric.items()}, path.name)
            return from_variable(numeric[chosen], path.name, 0, expected.two_mode)
    return from_matrix(matrix, path.name, two_mode=expected.two_mode)


READER = Reader(title="NumPy's .npz", endings=(".npz",), read=read)
