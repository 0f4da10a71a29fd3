"""Random core-fringe networks. `Store.load` takes them as they are, core included."""

from typing import Any

import numpy as np
import pandas as pd

from .. import limits
from ..errors import InputError
from .arrays import Array, Ints, distinct, is_among, key_pairs, pair_count, pair_keys
from .chances import check_chances
from .links import Links
from .network import Network, Role, text_index

START, SPAN = 1_577_836_800, 4 * 365 * 86_400  # four years from 2020
HEAVIEST = 100
"""No node is more than this many times as active as the quietest, so degrees do not grow with the size."""


def block_model(
    nc: int, p: float, q: float, r: float, s: float, nf: int, *, noisy: int = 0, noise: float = 0.0, seed: int = 0
) -> Network:
    """Two core blocks of `nc`, two fringe blocks of `nf`, and `noisy` nodes that link anywhere with chance `noise`."""
    check_chances(p=p, q=q, r=r, s=s, noise=noise)
    rng, sizes = np.random.default_rng(seed), [nc, nc, nf, nf, noisy]
    starts, ends = np.cumsum([0, *sizes]), []
    for one, chances in enumerate([[p, q, r, s, noise], [0, p, s, r, noise]]):
        for other, chance in enumerate(chances):
            cells = sizes[one] * sizes[other]
            limits.LINKS.check(cells * chance, "This model")
            row, column = np.divmod(rng.choice(cells, rng.binomial(cells, chance), replace=False), max(sizes[other], 1))
            keep = (row < column) | (one != other)
            ends.append([row[keep] + starts[one], column[keep] + starts[other]])
    blocks = np.repeat(["core-1", "core-2", "fringe-1", "fringe-2", "noise"], sizes)
    source, target = np.hstack(ends)
    return _network(2 * nc, len(blocks), source, target, None, block=blocks)


def lattice(c: int, d: int, *, alpha: float = 1.0, seed: int = 0) -> Network:
    """The core −c … c and `d` fringe nodes on each side, linked with chance 1 / distance^alpha."""
    rng, size = np.random.default_rng(seed), 2 * (c + d) + 1
    positions = np.arange(size) - c - d
    order = np.argsort(np.abs(positions) > c, kind="stable")
    numbers, ends = np.argsort(order), [np.zeros((2, 0), int)]
    limits.LINKS.check(float(np.arange(size - 1, 0, -1) @ np.arange(1.0, size) ** -alpha), "This model")
    for gap in range(1, size):
        left = rng.choice(size - gap, rng.binomial(size - gap, gap**-alpha), replace=False)
        ends.append(np.array([numbers[left], numbers[left + gap]]))
    source, target = np.hstack(ends)
    observed = np.minimum(source, target) <= 2 * c
    attributes = {"position": positions[order], "distance": np.maximum(np.abs(positions[order]) - c, 0)}
    return _network(2 * c + 1, size, source[observed], target[observed], None, **attributes)


def heavy_tailed(
    core: int,
    fringe: int,
    core_links: int,
    fringe_links: int,
    *,
    groups: int = 10,
    team: int = 40,
    cohesion: float = 0.7,
    noise: float = 0.0,
    seed: int = 0,
) -> Network:
    """A timed network with heavy-tailed degrees, whose core works in teams of `team`.

    A share `cohesion` of the links stay within a team, or join a fringe node to the one team that it deals
    with. The least connected share `noise` of the fringe has no team, and links to anyone. Fringe nodes
    fall into `groups` of unequal size, with coordinates.
    """
    check_chances(cohesion=cohesion, noise=noise)
    limits.NODES.check(core + fringe, "This model")
    limits.LINKS.check(core_links + fringe_links, "This model")
    if (
        core < 2
        or groups < 1
        or team < 2
        or core_links > pair_count(core) / 2
        or not fringe <= fringe_links <= core * fringe / 2
    ):
        raise InputError("Each fringe node needs a link, and at most half of all possible links can be there.")
    rng = np.random.default_rng(seed)
    activity = np.minimum(rng.pareto(1.6, core) + 1, HEAVIEST)
    reach = np.sort(np.minimum(rng.pareto(1.6, fringe) + 1, HEAVIEST))[::-1]
    teams = np.concatenate([np.arange(core), rng.integers(core, size=fringe)]) // team
    aimless = np.arange(core + fringe) >= core + round((1 - noise) * fringe)
    running = np.append(0, np.cumsum(activity))

    def partners(nodes: Ints) -> Ints:
        inside = rng.random(len(nodes)) < cohesion
        low = np.where(inside, running[teams[nodes] * team], 0)
        high = np.where(inside, running[np.minimum((teams[nodes] + 1) * team, core)], running[-1])
        chosen = np.minimum(np.searchsorted(running, rng.uniform(low, high), side="right") - 1, core - 1)
        return np.where(aimless[nodes], rng.integers(core, size=len(nodes)), chosen)

    def filled(keys: Ints, count: int, weights: Array, offset: int) -> Ints:
        for _ in range(1000):
            if len(keys) == count:
                return keys
            nodes = offset + np.repeat(
                np.arange(len(weights)), rng.multinomial(count - len(keys) + 100, weights / weights.sum())
            )
            others = partners(nodes)
            fresh = distinct(pair_keys(nodes, others)[nodes != others])
            fresh = rng.permutation(fresh[~is_among(fresh, keys)])[: count - len(keys)]
            keys = np.sort(np.concatenate([keys, fresh]))
        raise InputError("The teams cannot hold so many links. Lower the cohesion, or enlarge the teams.")

    outsiders = core + np.arange(fringe)
    one_each = np.sort(pair_keys(outsiders, partners(outsiders)))
    keys = np.concatenate(
        [filled(np.zeros(0, np.int64), core_links, activity, 0), filled(one_each, fringe_links, reach, core)]
    )
    # Groups take the fringe in order of reach, so the noise gathers in the last ones.
    bounds = np.cumsum(np.sqrt(np.arange(1, groups + 1)))
    group = np.append(
        np.zeros(core, int), 1 + np.searchsorted(bounds / bounds[-1], (np.arange(fringe) + 0.5) / max(fringe, 1))
    )
    names = np.array(["home", *(f"region-{index:0{len(str(groups))}}" for index in range(1, groups + 1))], object)
    places = rng.uniform([-60, -180], [60, 180], (groups + 1, 2)).round(2)
    times = START + rng.integers(SPAN, size=len(keys))
    attributes = {"group": names[group], "latitude": places[group, 0], "longitude": places[group, 1]}
    # Shuffled, so that an id says nothing of a node's team or reach.
    numbers = np.concatenate([rng.permutation(core), core + rng.permutation(fringe)])
    source, target = key_pairs(keys)
    shuffled = {name: values[np.argsort(numbers)] for name, values in attributes.items()}
    return _network(core, core + fringe, numbers[source], numbers[target], times, **shuffled)


def demo(seed: int = 0) -> Network:
    """An organisation whose best-connected outsiders each deal with one team, while the rest write to anyone."""
    return heavy_tailed(400, 4_000, 1_000, 24_000, groups=12, team=20, cohesion=0.85, noise=0.97, seed=seed)


def _network(core: int, nodes: int, source: Array, target: Array, times: Array | None, **attributes: Any) -> Network:
    width = len(str(nodes))
    ids = [f"member-{number:0{width}}" for number in range(core)]
    ids += [f"outsider-{number:0{width}}" for number in range(nodes - core)]
    roles = np.where(np.arange(nodes) < core, Role.CORE, Role.FRINGE).astype(np.int8)
    frame = pd.DataFrame(attributes).astype(object)
    return Network(text_index(ids), roles, Links.from_contacts(source, target, times), frame, dates=times is not None)
