"""More unlinked pairs to learn from: those at the two ends of random walks of three steps.

Where links seldom close triangles, the pairs that are easiest to take for links have no common neighbour. They are so
few among all such pairs that a draw by resource allocation misses them.
"""

from dataclasses import dataclass

import numpy as np

from ....data.adjacency import Adjacency
from ....data.arrays import Floats, Ints, distinct, pair_keys
from ..core.sampling import MOST_LINKS
from ..table import FeatureTable
from .walks import JOINING

STEPS = 3
WALKS_PER_LINK = 4
FEWEST_WALKS = 4_000


@dataclass(frozen=True)
class NearMisses:
    graph: Adjacency

    @property
    def _expected_walks(self) -> int:
        links = len(self.graph.indices) // 2
        return max(WALKS_PER_LINK * min(links, MOST_LINKS), FEWEST_WALKS)

    def draw(self, rng: np.random.Generator) -> Ints:
        """The keys of pairs of members, some of them linked. A walk starts at a random end of a random link."""
        graph = self.graph
        starts = ends = graph.indices[rng.integers(len(graph.indices), size=rng.poisson(self._expected_walks))]
        for _ in range(STEPS):
            ends = graph.indices[graph.indptr[ends] + rng.integers(graph.degrees[ends])]
        are_two_members = (starts != ends) & (np.maximum(starts, ends) < graph.core)
        return distinct(pair_keys(starts[are_two_members], ends[are_two_members]))

    def rates(self, features: FeatureTable) -> Floats:
        """The chance that an unlinked pair with these features is drawn."""
        degrees = np.expm1(features["minor_end_log1p_degree"]) * np.expm1(features["major_end_log1p_degree"])
        joining = np.maximum(np.exp(features[f"log_walk_of_{STEPS}"], dtype=float) - JOINING[STEPS,], 0)
        share_of_walks = 2 * joining * np.sqrt(degrees) / len(self.graph.indices)
        rates: Floats = -np.expm1(-self._expected_walks * share_of_walks)
        return rates
