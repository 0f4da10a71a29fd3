"""The signal-to-noise ratio of common neighbours in the paper's two random graph models.

Z is the count for the likelier pair (u, v) less that for the other pair (w, z).
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from ..data.arrays import Array, Floats, Ints
from ..errors import InputError, check_probabilities
from ..limits import MODEL_NODES, SIMULATED_LINKS


@dataclass(frozen=True)
class RandomGraph:
    inner: tuple[float, float, float, float]
    """The probabilities of the links uw, vw, uz and vz, each of which enters both counts."""
    probabilities: Floats
    """For every other node, the probabilities of its links to u, v, w and z."""
    steps: Ints
    """The d at which each of those joins."""
    last: int
    published_start: tuple[float, float] | None = None
    """The paper's mean and variance at d = 0, where they are not just a matter of ignoring covariance."""

    def moments(self, published: bool = False) -> pd.DataFrame:
        """Z's mean, variance and SNR at each d, and Cantelli's bound on the accuracy."""
        to_u, to_v, to_w, to_z = self.probabilities.T
        likelier = to_u * to_v
        other = to_w * to_z
        means = np.bincount(self.steps, likelier - other, self.last + 1)
        variances = np.bincount(self.steps, likelier * (1 - likelier) + other * (1 - other), self.last + 1)
        if published and self.published_start:
            means[0], variances[0] = self.published_start
        else:
            inner_mean, inner_variance = self._inner_moments(independent=published)
            means[0] += inner_mean
            variances[0] += inner_variance
        mean = np.cumsum(means)
        variance = np.cumsum(variances)
        snr = mean / np.sqrt(np.where(variance > 0, variance, np.nan))
        cantelli = np.where(snr <= 0, 0, snr**2 / (1 + snr**2))
        d = np.arange(self.last + 1)
        return pd.DataFrame({"d": d, "mean": mean, "variance": variance, "snr": snr, "cantelli": cantelli})

    def _inner_moments(self, independent: bool) -> tuple[float, float]:
        """The mean and variance of what the four nodes add to Z as each other's common neighbours."""
        inner = np.array(self.inner)
        if independent:
            uw, vw, uz, vz = self.inner
            terms = np.array([uw * vw, uz * vz, uw * uz, vw * vz])
            return float(terms @ [1, 1, -1, -1]), float(terms @ (1 - terms))
        states = np.array(list(product((0, 1), repeat=4)))
        weights = np.where(states, inner, 1 - inner).prod(axis=1)
        values = _inner_difference(states.T)
        mean = weights @ values
        return float(mean), float(weights @ (values - mean) ** 2)

    def simulate(self, samples: int, rng: np.random.Generator) -> pd.DataFrame:
        """Draw every link that touches the four nodes, `samples` times."""
        if samples < 2:
            raise InputError(f"--simulate needs at least 2 samples, not {samples}.")
        SIMULATED_LINKS.check(4 * samples * max(len(self.steps), 100), "This simulation")
        difference = _inner_difference((rng.random((4, samples)) < np.array(self.inner)[:, None]).astype(int))
        order = np.argsort(self.steps, kind="stable")
        rows = []
        for joining in np.split(order, np.searchsorted(self.steps[order], np.arange(1, self.last + 1))):
            for node in joining:
                u, v, w, z = rng.random((4, samples)) < self.probabilities[node, :, None]
                difference = difference + (u & v) - (w & z)
            accuracy = (np.sign(difference).mean() + 1) / 2
            rows.append((difference.mean(), difference.var(), accuracy))
        frame = pd.DataFrame(rows, columns=["simulated_mean", "simulated_variance", "accuracy"])
        frame.insert(2, "simulated_snr", frame["simulated_mean"] / np.sqrt(frame["simulated_variance"]))
        return frame


def _inner_difference(links: Array) -> Array:
    uw, vw, uz, vz = links
    difference: Array = uw * vw + uz * vz - uw * uz - vw * vz
    return difference


def _check_size(core: int, max_d: int) -> None:
    if max_d < 0:
        raise InputError(f"--max-d cannot be negative, as {max_d} is.")
    MODEL_NODES.check(core + 2 * max_d, "This model")


def block_model(
    nc: int, p: float, q: float, r: float, s: float, max_d: int, nf: int | None = None, noise: float | None = None
) -> RandomGraph:
    """u, v and w are in one core block and z in the other. Each step adds a node to both fringe blocks.

    Once those have `nf` nodes, each step adds one that links to any core node with chance `noise`.
    """
    check_probabilities(p=p, q=q, r=r, s=s, noise=noise)
    _check_size(2 * nc, max_d)
    if nc < 3:
        raise InputError(f"--nc must be at least 3, to hold u, v and w, not {nc}.")
    if (nf is None) != (noise is None) or (nf or 0) < 0:
        raise InputError("The noise block needs both --nf, the size of the blocks before it, and --noise.")
    useful = np.arange(1, min(max_d, max_d if nf is None else nf) + 1)
    noisy = np.arange(len(useful) + 1, max_d + 1)
    # For each block: a node's probabilities of a link to u, v, w and z, and the d at which each of its nodes joins.
    blocks = [
        ([p, p, p, q], np.zeros(nc - 3, int)),
        ([q, q, q, p], np.zeros(nc - 1, int)),
        ([r, r, r, s], useful),
        ([s, s, s, r], useful),
        ([noise or 0.0] * 4, noisy),
    ]
    probabilities = np.vstack([np.tile(np.array(row, float), (len(joins), 1)) for row, joins in blocks])
    steps = np.concatenate([joins for _, joins in blocks])
    published_mean = 2 * (nc - 1) * p * (p - q)
    published_variance = 2 * (nc - 1) * (p**2 * (1 - p**2) + p * q * (1 - p * q))
    return RandomGraph((p, p, q, q), probabilities, steps, max_d, (published_mean, published_variance))


def lattice_model(c: int, v: int, w: int, max_d: int, alpha: float = 1.0) -> RandomGraph:
    """The core is −c … c, with u = −c and z = c. Each step adds the next node on either side."""
    _check_size(2 * c + 1, max_d)
    if not (-c < v < w < c and 2 <= v + c < c - w):
        raise InputError(f"The lattice needs −c < v < w < c and 2 ≤ v + c < c − w, which c={c}, v={v}, w={w} breaks.")
    if not alpha >= 0:
        raise InputError(f"--alpha cannot be negative, as {alpha} is.")
    four = np.array([-c, v, w, c])
    others = np.setdiff1d(np.arange(-c - max_d, c + max_d + 1), four)
    uw, vw, uz, vz = (float(gap) ** -alpha for gap in (w + c, w - v, 2 * c, c - v))
    probabilities = np.abs(others[:, None] - four).astype(float) ** -alpha
    return RandomGraph((uw, vw, uz, vz), probabilities, np.maximum(np.abs(others) - c, 0), max_d)
