"""Examples from the whole graph: each known link as if it were the one that is missing, and some unlinked pairs."""

import numpy as np
from scipy.sparse import csgraph

from ....data.arrays import Floats, distinct, key_pairs
from ....splits.split import Split
from ..examples import Examples, examples_from
from ..sampling import Sampling, with_nothing_held_out
from ..table import FeatureTable
from .features import UntimedFeatures


def draw_left_out(
    every_link: Split, features: UntimedFeatures, sampling: Sampling, rng: np.random.Generator
) -> Examples:
    keys = every_link.test_keys[rng.random(len(every_link.test_keys)) < sampling.link_rate]
    table = features.left_out(*key_pairs(keys))
    links = Examples(table, np.ones(len(keys), bool), keys, np.zeros(len(keys), int))
    links = links.where(rng.random(len(keys)) < _shares_to_keep(every_link, table))
    seed = int(rng.integers(2**32))
    non_links = examples_from(with_nothing_held_out(every_link), features, sampling, seed)  # type: ignore[arg-type]
    return Examples.concatenate([links, non_links])


def _shares_to_keep(every_link: Split, links: FeatureTable) -> Floats:
    """A missing bridge leaves a piece of the graph apart, so no more are missing than there are such pieces.

    Without this bound, one stray piece would be given all the missing bridges that the known ones suggest.
    """
    snapshot = every_link.whole
    lone_members = np.count_nonzero(~snapshot.seen)
    strands_a_member = links["minor_end_isolated"] > 0
    kinds = [(strands_a_member, lone_members)]
    if "disconnected" in links.names:
        _, piece = csgraph.connected_components(snapshot.adjacency.matrix, directed=False)
        larger_pieces = len(distinct(piece[: snapshot.core])) - lone_members
        kinds.append(((links["disconnected"] > 0) & ~strands_a_member, larger_pieces - 1))

    missing = every_link.task.growth * len(every_link.test_keys)
    shares = np.ones(len(links))
    for is_of_kind, pieces in kinds:
        suggested = missing * is_of_kind.mean()
        if suggested > pieces:
            shares[is_of_kind] = pieces / suggested
    return shares
