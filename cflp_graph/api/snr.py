"""The signal-to-noise ratio of common neighbours in the core-fringe paper's two models."""

import numpy as np

from ..analysis.snr import RandomGraph, block_model, lattice_model
from ..errors import InputError
from ..results import Snr
from .help import explained


@explained
def sbm(
    *,
    nc: int,
    p: float,
    q: float,
    r: float,
    s: float,
    max_d: int,
    nf: int | None = None,
    noise: float | None = None,
    published: bool = False,
    simulate: int | None = None,
    seed: int = 0,
) -> Snr:
    """The signal-to-noise ratio in the stochastic block model, as each step adds a node to both fringe blocks.

    Parameters
    ----------
    nc : int
        Nodes in each of the two core blocks.
    p, q : float
        The chance of a link within a core block, and between the two.
    r, s : float
        The chance of a link from a fringe block to its own core block, and to the other.
    nf : int, optional
        Nodes in each fringe block. Later steps add nodes that are pure noise.
    noise : float, optional
        The chance of a link from such a node to any core node.

    Examples
    --------
    >>> cflp.snr.sbm(nc=10, p=0.5, q=0.3, r=0.2, s=0.0, max_d=50).best_d
    50
    """
    name = f"Block model, nc = {nc}, p = {p}, q = {q}, r = {r}, s = {s}"
    return _result(name, block_model(nc, p, q, r, s, max_d, nf, noise), published, simulate, seed)


@explained
def lattice(
    *,
    c: int,
    v: int,
    w: int,
    max_d: int,
    alpha: float = 1.0,
    published: bool = False,
    simulate: int | None = None,
    seed: int = 0,
) -> Snr:
    """The signal-to-noise ratio in the small-world lattice, as each step adds the next position on both sides.

    Parameters
    ----------
    c : int
        The core is the positions −c … c.
    v, w : int
        The likelier pair is (−c, v), and the other pair is (w, c).
    alpha : float, default 1
        A link's chance is 1 / distance ** alpha.

    Examples
    --------
    >>> cflp.snr.lattice(c=10, v=-8, w=1, max_d=12).best_d
    4
    """
    name = f"Lattice, c = {c}, v = {v}, w = {w}, α = {alpha:g}"
    return _result(name, lattice_model(c, v, w, max_d, alpha), published, simulate, seed)


def _result(name: str, model: RandomGraph, published: bool, samples: int | None, seed: int) -> Snr:
    if seed and samples is None:
        raise InputError("--seed has no effect without --simulate.")
    rows = model.moments(published)
    if samples is not None:
        rows = rows.join(model.simulate(samples, np.random.default_rng(seed)))
    return Snr(f"{name} (as published)" if published else name, rows)
