"""MatrixMarket files."""

import io
from pathlib import Path

from ... import limits
from ..tables.cells import BOM
from ..tables.files import read_bytes
from ..tables.graphs import from_matrix
from ..tables.header import Expected
from ..tables.table import Tables
from .reader import Reader


def read(path: Path, expected: Expected) -> Tables:
    from scipy.io import mminfo, mmread

    content = b"%%" + read_bytes(path).removeprefix(BOM.encode()).lstrip(b"%")  # Network Repository's banner has one %
    limits.LINKS.check(mminfo(io.BytesIO(content))[2] / 2, path.name)
    return from_matrix(mmread(io.BytesIO(content)), path.name, first_id=1, two_mode=expected.two_mode)


READER = Reader(title="MatrixMarket", endings=(".mtx",), read=read)
