"""Find the parameters of a small model."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.optimize import Bounds, minimize
from threadpoolctl import ThreadpoolController

from ....data.arrays import Floats


def least_loss(
    loss_and_gradient: Callable[[Floats], tuple[float, Floats]],
    start: Floats,
    least: Floats,
    most: Floats | float = np.inf,
    steps: int = 1_000,
) -> Floats:
    """The parameters within these bounds, by L-BFGS-B."""
    with _blas().limit(limits=1):  # the products are small, and more threads would only spin between them
        best = minimize(
            loss_and_gradient,
            start,
            jac=True,
            method="L-BFGS-B",
            bounds=Bounds(least, most),
            options={"maxiter": steps},
        )
    parameters: Floats = best.x
    return parameters


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
