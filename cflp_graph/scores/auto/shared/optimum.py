"""Find the parameters of a small model."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import Bounds, minimize

from ....data.arrays import Floats


def least_loss(
    loss_and_gradient: Callable[[Floats], tuple[float, Floats]],
    start: Floats,
    least: Floats,
    most: Floats | float = np.inf,
    steps: int = 1_000,
) -> Floats:
    """The parameters within these bounds, by L-BFGS-B."""
    bounds = Bounds(least, most)
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": steps})
    parameters: Floats = best.x
    return parameters
