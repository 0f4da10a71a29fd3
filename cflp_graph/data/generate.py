"""Random core-fringe networks. `Store.load` takes them as they are, core included."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from .. import limits
from ..errors import InputError, check_probabilities
from .addresses import CATEGORY, DOMAIN, Category
from .arrays import Array, Ints, distinct, is_among, key_pairs, pair_count, pair_keys
from .clock import DAY
from .links import BACKWARD, FORWARD, Links
from .network import Network, Role, text_index

START = 1_577_836_800  # 2020
SPAN = 4 * 365 * DAY
HEAVIEST = 100
"""No node is more than this many times as active as the quietest, so degrees do not grow with the size."""

DEPARTMENTS = "Sales Consulting Engineering Support Finance Legal"
PLACES = "harbour juniper alder birch cedar delta ember fjord granite heath iris kestrel larch maple north orchard"
TRADES = "freight foods bank labs energy media steel health travel print motors law textiles"
FORENAMES = "Ada Ben Chloe Dev Elif Femi Greta Hugo Ines Jun Kofi Lena Mateo Nadia Omar Priya Rosa Sven Tara Yuki"
SURNAMES = "Abara Berg Costa Dunn Eze Fox Gill Haas Ito Joshi Kaya Lund Mora Novak Okoye Park Quinn Rossi Sato Vega"


def block_model(
    nc: int, p: float, q: float, r: float, s: float, nf: int, *, noisy: int = 0, noise: float = 0.0, seed: int = 0
) -> Network:
    """A stochastic block model with two core blocks, and a fringe block for each.

    Parameters
    ----------
    nc : int
        The number of nodes in each core block.
    p, q : float
        The probability of a link within a core block, and between the two.
    r, s : float
        The probability of a link from a core node to a node of its own fringe block, and of the other.
    nf : int
        The number of nodes in each fringe block.
    noisy : int
        The number of further fringe nodes, which prefer neither block.
    noise : float
        The probability of a link between one of those and any core node.
    seed : int
        The same seed gives the same network.

    Returns
    -------
    Network
        Without times, and with the attribute ``block``.

    Examples
    --------
    >>> counts = cflp.generate.block_model(10, 0.5, 0.1, 0.3, 0.05, 30).counts()
    >>> counts.core, counts.fringe
    (20, 60)
    """
    check_probabilities(p=p, q=q, r=r, s=s, noise=noise)
    rng = np.random.default_rng(seed)
    sizes = [nc, nc, nf, nf, noisy]
    starts = np.cumsum([0, *sizes])
    ends = []
    for one, probabilities in enumerate([[p, q, r, s, noise], [0, p, s, r, noise]]):
        for other, chance in enumerate(probabilities):
            cells = sizes[one] * sizes[other]
            limits.LINKS.check(cells * chance, "This model")
            row, column = np.divmod(rng.choice(cells, rng.binomial(cells, chance), replace=False), max(sizes[other], 1))
            keep = (row < column) | (one != other)
            ends.append([row[keep] + starts[one], column[keep] + starts[other]])
    blocks = np.repeat(["core-1", "core-2", "fringe-1", "fringe-2", "noise"], sizes)
    source, target = np.hstack(ends)
    return _network(2 * nc, len(blocks), source, target, None, {"block": blocks})


def lattice(c: int, d: int, *, alpha: float = 1.0, seed: int = 0) -> Network:
    """A small-world lattice on a line, in which a link has the probability 1 / distance^alpha.

    Parameters
    ----------
    c : int
        The core is the positions −c … c.
    d : int
        The number of fringe nodes on each side.
    alpha : float
        How fast the probability falls with distance.
    seed : int
        The same seed gives the same network.

    Returns
    -------
    Network
        Without times or links between fringe nodes, and with the attributes ``position`` and ``distance`` (from
        the core).

    Examples
    --------
    >>> counts = cflp.generate.lattice(5, 20).counts()
    >>> counts.core, counts.fringe
    (11, 40)
    """
    rng = np.random.default_rng(seed)
    size = 2 * (c + d) + 1
    positions = np.arange(size) - c - d
    order = np.argsort(np.abs(positions) > c, kind="stable")
    numbers = np.argsort(order)
    ends = [np.zeros((2, 0), int)]
    limits.LINKS.check(float(np.arange(size - 1, 0, -1) @ np.arange(1.0, size) ** -alpha), "This model")
    for gap in range(1, size):
        left = rng.choice(size - gap, rng.binomial(size - gap, gap**-alpha), replace=False)
        ends.append(np.array([numbers[left], numbers[left + gap]]))
    source, target = np.hstack(ends)
    observed = np.minimum(source, target) <= 2 * c
    attributes = {"position": positions[order], "distance": np.maximum(np.abs(positions[order]) - c, 0)}
    return _network(2 * c + 1, size, source[observed], target[observed], None, attributes)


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
    repeats: float = 0.0,
    seed: int = 0,
) -> Network:
    """A timed network with heavy-tailed degrees, whose core works in teams.

    Parameters
    ----------
    core, fringe : int
        The numbers of nodes.
    core_links : int
        The number of links within the core: at most half of all that are possible.
    fringe_links : int
        The number of links between core and fringe: at least one for each fringe node, and at most half of all
        that are possible.
    groups : int
        The number of fringe groups, which differ in size and have coordinates.
    team : int
        The number of core nodes in a team.
    cohesion : float
        The share of links that stay within a team, or join a fringe node to the one team that it deals with.
    noise : float
        The share of the fringe, the least connected, that has no team and links to anyone.
    repeats : float
        How many more contacts a link has on average. Each link has its own rate, and falls silent after a time.
    seed : int
        The same seed gives the same network.

    Returns
    -------
    Network
        With dates in the four years from 2020, and the attributes ``group``, ``latitude`` and ``longitude``.

    Examples
    --------
    >>> cflp.generate.heavy_tailed(100, 500, 300, 1500).counts()
    Counts(core=100, fringe=500, core_core=300, core_fringe=1500, fringe_fringe=0, contacts=1800)
    """
    check_probabilities(cohesion=cohesion, noise=noise)
    limits.NODES.check(core + fringe, "This model")
    limits.LINKS.check(core_links + fringe_links, "This model")
    links_fit = core_links <= pair_count(core) / 2 and fringe <= fringe_links <= core * fringe / 2
    if core < 2 or groups < 1 or team < 2 or not links_fit:
        raise InputError("Each fringe node needs a link, and at most half of all possible links can be there.")
    rng = np.random.default_rng(seed)
    model = _TeamModel(rng, core, fringe, team, cohesion, noise)
    keys, times, attributes, numbers = model.draw(core_links, fringe_links, groups)
    if repeats:
        keys, times = _with_repeats(rng, keys, times, repeats)
    return _renumbered(core, numbers, keys, times, attributes)


def _renumbered(core: int, numbers: Ints, keys: Ints, times: Array, attributes: dict[str, Array]) -> Network:
    order = np.argsort(numbers)
    shuffled = {name: values[order] for name, values in attributes.items()}
    source, target = key_pairs(keys)
    return _network(core, len(numbers), numbers[source], numbers[target], times, shuffled)


def _with_repeats(rng: np.random.Generator, keys: Ints, times: Array, repeats: float) -> tuple[Ints, Array]:
    lifetimes = rng.exponential(SPAN / 4, len(keys))
    rates = rng.gamma(0.5, 2 * repeats / (SPAN / 4), len(keys))
    limits.CONTACTS.check(float(rates @ lifetimes), "This model")
    link = np.repeat(np.arange(len(keys)), rng.poisson(rates * lifetimes))
    later = times[link] + (rng.random(len(link)) * lifetimes[link]).astype(np.int64)
    recorded = later < START + SPAN
    return np.append(keys, keys[link][recorded]), np.append(times, later[recorded])


class _TeamModel:
    """Draws the links of `heavy_tailed`. The core is numbered first, then the fringe by falling activity."""

    def __init__(
        self, rng: np.random.Generator, core: int, fringe: int, team_size: int, cohesion: float, noise: float
    ) -> None:
        self.rng = rng
        self.core = core
        self.team_size = team_size
        self.cohesion = cohesion
        self.core_activity = self._activity(core)
        self.fringe_activity = np.sort(self._activity(fringe))[::-1]
        self.team = np.concatenate([np.arange(core), rng.integers(core, size=fringe)]) // team_size
        self.is_noise = np.arange(core + fringe) >= core + round((1 - noise) * fringe)
        self.cumulative_activity = np.append(0, np.cumsum(self.core_activity))

    def draw(self, core_links: int, fringe_links: int, groups: int) -> tuple[Ints, Array, dict[str, Array], Ints]:
        """The links' keys and times, the regions, and new numbers, so that an id says nothing of team or activity."""
        fringe = self.core + np.arange(len(self.fringe_activity))
        one_each = np.sort(pair_keys(fringe, self._partners(fringe)))
        core_keys = self._filled(np.zeros(0, np.int64), core_links, self.core_activity, first_node=0)
        fringe_keys = self._filled(one_each, fringe_links, self.fringe_activity, first_node=self.core)
        regions = _regions(self.rng, self.core, len(fringe), groups)
        times = START + self.rng.integers(SPAN, size=core_links + fringe_links)
        numbers = np.concatenate([self.rng.permutation(self.core), self.rng.permutation(fringe)])
        return np.concatenate([core_keys, fringe_keys]), times, regions, numbers

    def _activity(self, count: int) -> Array:
        return np.minimum(self.rng.pareto(1.6, count) + 1, HEAVIEST)

    def _partners(self, nodes: Ints) -> Ints:
        """A core node for each, drawn by activity from its team or from the whole core."""
        cumulative = self.cumulative_activity
        within_team = self.rng.random(len(nodes)) < self.cohesion
        team_start = self.team[nodes] * self.team_size
        team_end = np.minimum(team_start + self.team_size, self.core)
        low = np.where(within_team, cumulative[team_start], 0)
        high = np.where(within_team, cumulative[team_end], cumulative[-1])
        by_activity = np.searchsorted(cumulative, self.rng.uniform(low, high), side="right") - 1
        uniform = self.rng.integers(self.core, size=len(nodes))
        return np.where(self.is_noise[nodes], uniform, np.minimum(by_activity, self.core - 1))

    def _filled(self, keys: Ints, count: int, activity: Array, first_node: int) -> Ints:
        """These links and new ones, `count` in all, from nodes drawn by activity."""
        for _ in range(1000):
            missing = count - len(keys)
            if not missing:
                return keys
            draws = self.rng.multinomial(missing + 100, activity / activity.sum())
            nodes = first_node + np.repeat(np.arange(len(activity)), draws)
            partners = self._partners(nodes)
            drawn = distinct(pair_keys(nodes, partners)[nodes != partners])
            new = self.rng.permutation(drawn[~is_among(drawn, keys)])[:missing]
            keys = np.sort(np.concatenate([keys, new]))
        raise InputError("The teams cannot hold so many links. Lower the cohesion, or enlarge the teams.")


def _regions(rng: np.random.Generator, core: int, fringe: int, groups: int) -> dict[str, Array]:
    """Each node's group and coordinates. Groups take the fringe in order, so the noise gathers in the last ones."""
    bounds = np.cumsum(np.sqrt(np.arange(1, groups + 1)))
    quantiles = (np.arange(fringe) + 0.5) / max(fringe, 1)
    group = np.append(np.zeros(core, int), 1 + np.searchsorted(bounds / bounds[-1], quantiles))
    width = len(str(groups))
    names = np.array(["home", *(f"region-{index:0{width}}" for index in range(1, groups + 1))], object)
    places = rng.uniform([-60, -180], [60, 180], (groups + 1, 2)).round(2)
    return {"group": names[group], "latitude": places[group, 0], "longitude": places[group, 1]}


def demo(seed: int = 0) -> Network:
    """An organisation whose best-connected outsiders each deal with one team, while the rest write to anyone.

    In its last months Sales loses touch with one customer, Consulting hears more from another, Engineering and
    Support draw together, and one member goes quiet.

    Parameters
    ----------
    seed : int
        The same seed gives the same network.

    Returns
    -------
    Network
        A directed `heavy_tailed` network of 400 members and 4,000 outsiders. Each has an invented ``name`` and a
        ``category``, and a member's ``dept`` or an outsider's ``domain``.

    Examples
    --------
    >>> cflp.generate.demo().counts().core_core
    1000
    """
    core, fringe = 400, 4_000
    rng = np.random.default_rng(seed)
    model = _TeamModel(rng, core, fringe, team_size=20, cohesion=0.85, noise=0.97)
    keys, times, attributes, numbers = model.draw(1_000, 24_000, groups=12)
    attributes |= _directory(rng, model)
    network = _renumbered(core, numbers, *_with_story(rng, keys, times, attributes), attributes)
    ways = rng.choice(np.array([FORWARD, BACKWARD], np.uint8), network.counts().contacts)
    return replace(network, links=replace(network.links, ways=ways))


def _directory(rng: np.random.Generator, model: _TeamModel) -> dict[str, Array]:
    """Each team has one customer. The outsiders who have no team work for the other organisations."""
    nodes, teams = len(model.team), model.team.max() + 1
    is_member = np.arange(nodes) < model.core
    people = [
        f"{first} {initial}. {last}"
        for first, initial, last in product(FORENAMES.split(), "ABCDEFGHJKLM", SURNAMES.split())
    ]
    places, trades = (np.array(words.split(), object) for words in (PLACES, TRADES))
    employer = np.where(model.is_noise, rng.integers(teams, len(places) * len(trades), nodes), model.team)
    domains = places[employer % len(places)] + "-" + trades[employer % len(trades)] + ".example"
    departments = np.array(DEPARTMENTS.split(), object)
    return {
        "name": rng.choice(people, nodes, replace=False),
        "dept": np.where(is_member, departments[model.team % len(departments)], np.array(None)),
        DOMAIN: np.where(is_member, np.array(None), domains),
        CATEGORY: np.where(is_member, Category.COLLEAGUE.value, Category.EXTERNAL.value),
    }


def _with_story(rng: np.random.Generator, keys: Ints, first: Array, attributes: dict[str, Array]) -> tuple[Ints, Array]:
    """The demo's contacts. The story's ties have a yearly rate, which moves to another over the last nine months."""
    source, target = key_pairs(keys)
    side = np.where(pd.isna(attributes["dept"]), attributes[DOMAIN], attributes["dept"])
    leaver = np.bincount(source[side[source] == "Finance"]).argmax()
    end = START + SPAN
    contacts = [_with_repeats(rng, keys, first, repeats=1)]
    for one, other, rates in (
        (side == "Sales", side == "harbour-freight.example", [16, 1]),
        (side == "Consulting", side == "juniper-foods.example", [2, 8]),
        (side == "Engineering", side == "Support", [4, 70]),
        (np.arange(len(side)) == leaver, side == "Finance", [30, 30]),
    ):
        ties = np.flatnonzero((one[source] & other[target]) | (other[source] & one[target]))
        link = np.repeat(ties, rng.poisson(max(rates) * (end - first[ties]) / (365 * DAY)))
        times = rng.integers(first[link], end)
        happens = rng.uniform(0, max(rates), len(link)) < np.interp(times, [end - 270 * DAY, end], rates)
        contacts.append((keys[link][happens], times[happens]))
    keys, times = np.hstack(contacts)
    is_leavers = np.any(np.array(key_pairs(keys)) == leaver, axis=0)
    # Their contacts come earlier, rather than not at all, so that no link is lost.
    times[is_leavers] -= (times[is_leavers] - START) // 16
    return keys, times


def _network(
    core: int, nodes: int, source: Array, target: Array, times: Array | None, attributes: dict[str, Array]
) -> Network:
    width = len(str(nodes))
    ids = [f"member-{number:0{width}}" for number in range(core)]
    ids += [f"outsider-{number:0{width}}" for number in range(nodes - core)]
    roles = np.where(np.arange(nodes) < core, Role.CORE, Role.FRINGE).astype(np.int8)
    frame = pd.DataFrame(attributes).astype(object)
    return Network(text_index(ids), roles, Links.from_contacts(source, target, times), frame, dates=times is not None)
