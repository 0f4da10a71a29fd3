"""Learn from the whole graph: each known link as if it were the one that is missing, and some unlinked pairs."""

import numpy as np
from scipy.sparse import csgraph

from ....data.arrays import Floats, distinct, is_among
from ....data.snapshot import Snapshot
from ....splits.split import Split
from ....splits.task import Task
from ..core.examples import Examples
from ..core.learned import Lesson
from ..core.sampling import Sampling
from ..table import FeatureTable
from .chances import MissingLinks
from .features import UntimedFeatures
from .near_misses import NearMisses
from .network import Network

FEWEST_NON_LINKS = 20_000
"""In each stratum. Fewer would miss the rare kinds, such as a hub with a member who has no link."""


def from_left_out_links(features: UntimedFeatures, shortlist: int, rng: np.random.Generator) -> Lesson | None:
    """None if there are no links, or no unlinked pairs, to learn from."""
    snapshot, task = features.snapshot, features.task
    every_link = Split(snapshot, task, snapshot.core_keys, hidden_keys=snapshot.core_keys[:0])
    sampling = Sampling.for_folds([every_link], shortlist, FEWEST_NON_LINKS)
    drawn = sampling.draw_pairs(snapshot, task, rng)
    non_links = Examples.of(drawn[~is_among(drawn, snapshot.core_keys)], features.table, linked=False)
    examples = Examples.concatenate([_links(features, sampling.link_rate, rng), non_links])
    if not examples.has_both_classes:
        return None

    shown = examples
    rates_as_near_misses: Floats | float = 0.0
    if features.reach.longest_walk:
        near_misses = NearMisses(snapshot.adjacency)
        keys = near_misses.draw(rng)
        keys = keys[~is_among(keys, snapshot.core_keys) & ~is_among(keys, non_links.keys)]
        shown = Examples.concatenate([examples, Examples.of(keys, features.table, linked=False)])
        rates_as_near_misses = near_misses.rates(shown.features)
    rates = sampling.non_link_rates[sampling.strata(shown.features)]
    rates = rates + (1 - rates) * rates_as_near_misses

    offsets = np.log(sampling.link_rate / rates)
    network = Network.fit(shown.features, shown.linked, offsets, "log1p_common_neighbours", rng)
    return Lesson(MissingLinks(features, network.log_odds, task.growth), sampling, examples)


def _links(features: UntimedFeatures, rate: float, rng: np.random.Generator) -> Examples:
    known = features.snapshot.core_keys
    links = Examples.of(known[rng.random(len(known)) < rate], features.left_out, linked=True)
    return links.where(rng.random(len(links.keys)) < _shares_to_keep(features.snapshot, features.task, links.features))


def _shares_to_keep(snapshot: Snapshot, task: Task, links: FeatureTable) -> Floats:
    """A missing bridge leaves a piece of the graph apart, so no more are missing than there are such pieces.

    Without this bound, one stray piece would be given all the missing bridges that the known ones suggest.
    """
    lone_members = np.count_nonzero(~snapshot.seen)
    strands_a_member = links["minor_end_isolated"] > 0
    kinds = [(strands_a_member, lone_members)]
    if "disconnected" in links.names:
        _, piece = csgraph.connected_components(snapshot.adjacency.matrix, directed=False)
        larger_pieces = len(distinct(piece[: snapshot.core])) - lone_members
        kinds.append(((links["disconnected"] > 0) & ~strands_a_member, larger_pieces - 1))

    missing = task.growth * len(snapshot.core_keys)
    shares = np.ones(len(links))
    for is_of_kind, pieces in kinds:
        suggested = missing * is_of_kind.mean()
        if suggested > pieces:
            shares[is_of_kind] = pieces / suggested
    return shares
