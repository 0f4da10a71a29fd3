"""Find the graph among the arrays that a file holds."""

from typing import Any

import numpy as np

from ...data.names import listed, simplified
from ...errors import InputError
from ...messages import note
from .graphs import from_matrix
from .table import Tables

USUAL_NAMES = ("net", "network", "a", "adj", "adjacency", "adjmatrix", "adjacencymatrix")


def choose_matrix(shapes: dict[str, tuple[int, ...]], name: str) -> str:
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


def from_variable(matrix: Any, name: str, first_id: int, two_mode: bool | None) -> Tables:
    is_dense_oblong = isinstance(matrix, np.ndarray) and matrix.shape[0] != matrix.shape[1]
    if is_dense_oblong and two_mode is None and not np.isin(matrix, (0, 1)).all():
        raise InputError(
            f"The array in {name} is {matrix.shape[0]} by {matrix.shape[1]}. If its rows and columns are two kinds "
            "of node, give --two-mode. If it lists links, save it as CSV."
        )
    return from_matrix(matrix, name, first_id, two_mode)
