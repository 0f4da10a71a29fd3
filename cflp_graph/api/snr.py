"""The signal-to-noise ratio of common neighbours in the core-fringe paper's two models."""

import numpy as np

from ..analysis.models import Model, block_model, lattice_model
from ..results import Snr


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
    """The stochastic block model. After `nf` steps, a further block links to the whole core with chance `noise`."""
    name = f"Block model, nc = {nc}, p = {p}, q = {q}, r = {r}, s = {s}"
    return _result(name, block_model(nc, p, q, r, s, max_d, nf, noise), published, simulate, seed)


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
    """The small-world lattice on −c … c, comparing the pair (−c, v) with the pair (w, c)."""
    name = f"Lattice, c = {c}, v = {v}, w = {w}, α = {alpha:g}"
    return _result(name, lattice_model(c, v, w, max_d, alpha), published, simulate, seed)


def _result(name: str, model: Model, published: bool, samples: int | None, seed: int) -> Snr:
    rows = model.moments(published)
    if samples is not None:
        rows = rows.join(model.simulate(samples, np.random.default_rng(seed)))
    return Snr(name + " (as published)" * published, rows)
