"""GraphML files."""

import io
from pathlib import Path

from ..tables.files import read_bytes
from ..tables.graphs import from_networkx
from ..tables.header import Expected
from ..tables.table import Tables
from .reader import Reader


def read(path: Path, _: Expected) -> Tables:
    import networkx as nx

    return from_networkx(nx.read_graphml(io.BytesIO(read_bytes(path))), path.name)


READER = Reader(title="GraphML", endings=(".graphml",), read=read)
