"""What a pair's common neighbours say."""

import numpy as np

from ....data.arrays import Array, Floats, Ints
from ...kernels.features import two_path_sums
from .moment import Moment
from .table import Columns, Family, rising

STRONG_FRINGE = 3
"""Links to the core from which a fringe node counts as strong."""


class _TwoPaths(Family):
    """Sums over the common neighbours z, of z's weight times those of its two links."""

    def __init__(self, moment: Moment, by_node: list[Array], by_link: list[Array]) -> None:
        self._graph = graph = moment.snapshot.adjacency
        self._by_node = np.stack([each * moment.is_evidence for each in by_node], axis=1, dtype=np.float32)
        self._by_entry = np.empty((len(graph.indices), 0), np.float32)
        if by_link:
            links = moment.links.matrix(graph.nodes, np.arange(len(moment.links), dtype=np.int32)).data
            self._by_entry = np.stack(by_link, axis=1, dtype=np.float32).take(links, axis=0)

    def _sums(self, first: Ints, second: Ints) -> Floats:
        graph = self._graph
        sums = np.zeros((self._by_node.shape[1], len(first)), np.float32)
        scratch = np.zeros(graph.nodes, np.int32)
        two_path_sums(graph.indptr, graph.indices, self._by_node, self._by_entry, first, second, scratch, sums)
        return sums


class CommonNeighbours(_TwoPaths):
    """They are counted in several ways, and relative to the degrees."""

    def __init__(self, moment: Moment) -> None:
        self._degrees = degrees = moment.degrees.astype(np.float32)
        is_member = np.arange(len(degrees)) < moment.snapshot.core
        is_strong = ~is_member & (degrees >= STRONG_FRINGE)
        super().__init__(moment, [np.ones(len(degrees)), 1 / np.maximum(degrees, 1), is_member, is_strong], [])

    def columns(self, first: Ints, second: Ints, own_links: int = 0) -> Columns:
        common, allocation, members, strong = self._sums(first, second)
        first_degree, second_degree = self._degrees.take(first) - own_links, self._degrees.take(second) - own_links
        return {
            rising("log1p_common_neighbours"): np.log1p(common),
            rising("log1p_resource_allocation"): np.log1p(allocation),
            rising("log_resource_allocation"): np.log(allocation + 1e-3),  # tells small values apart
            rising("log1p_common_core_neighbours"): np.log1p(members),
            rising("log1p_common_strong_fringe_neighbours"): np.log1p(strong),
            rising("log1p_common_weak_fringe_neighbours"): np.log1p(common - members - strong),
            rising("sqrt_jaccard"): np.sqrt(common / np.maximum(first_degree + second_degree - common, 1)),
            rising("sqrt_hub_promoted"): np.sqrt(common / np.maximum(np.minimum(first_degree, second_degree), 1)),
        }

    def left_out(self, first: Ints, second: Ints) -> tuple[Columns, Columns]:
        return self.columns(first, second, own_links=1), {}


class ActiveNeighbours(_TwoPaths):
    """The cosine and the resource allocation, with links weighted by their strength."""

    def __init__(self, moment: Moment) -> None:
        self._speeds = list(moment.strengths)
        strengths = list(moment.strengths.values())
        shares = [1 / (moment.sum_by_node(each) + 0.5) for each in strengths]
        super().__init__(moment, [*map(np.ones_like, shares), *shares], strengths)
        self._scales = np.array([(moment.sum_by_node(each**2) + 0.1) ** -0.5 for each in strengths], np.float32)

    def columns(self, first: Ints, second: Ints) -> Columns:
        products, allocations = np.split(self._sums(first, second), 2)
        cosines = products * self._scales.take(first, axis=1) * self._scales.take(second, axis=1)
        columns: Columns = {}
        for speed, cosine, allocation in zip(self._speeds, cosines, allocations, strict=True):
            columns[rising(f"log_cosine_{speed}")] = np.log(cosine + 0.02)
            columns[rising(f"log_weighted_resource_allocation_{speed}")] = np.log(allocation + 0.01)
        return columns
