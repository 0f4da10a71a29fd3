"""Links held out of the training graph, on which a peer chooses its settings."""

import numpy as np
from scipy import sparse

HELD_OUT = 0.1


class Validation:
    """A tenth of the core's links: the latest, where there are times."""

    def __init__(self, graph):
        ends = np.sort(graph.rows(graph.contacts), axis=1)
        ends = ends[ends[:, 1] < graph.core]
        links, first_contacts = np.unique(ends, axis=0, return_index=True)
        if "time" in graph.contacts:
            links = links[np.argsort(first_contacts)]
        else:
            links = np.random.default_rng(0).permutation(links)
        self._count = round(HELD_OUT * len(links))
        hidden = sparse.csr_array((np.ones(self._count), links[-self._count :].T), shape=graph.matrix.shape)
        self.matrix = graph.matrix - hidden - hidden.T
        core = slice(graph.core)
        self._candidates = np.triu(self.matrix[core, core].toarray() == 0, 1)
        self._is_hidden = hidden[core, core].toarray()[self._candidates] > 0

    def precision(self, scores):
        """At L, from a matrix with a score for every two members."""
        top = np.argpartition(-scores[self._candidates], self._count)[: self._count]
        return self._is_hidden[top].mean()
