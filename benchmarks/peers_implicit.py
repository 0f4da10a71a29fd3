"""Two recommenders from `implicit`, as a user's models. Every node is a user, and its neighbours are its items."""

import warnings
from abc import ABC, abstractmethod

import numpy as np
from implicit.als import AlternatingLeastSquares
from implicit.nearest_neighbours import BM25Recommender
from implicit.utils import ParameterWarning
from peers_tuning import Validation
from scipy import sparse
from sklearn.model_selection import ParameterGrid
from threadpoolctl import threadpool_limits


class Recommender(ABC):
    """It tries each setting of its `grid` on held-out links, and is fitted again with the best."""

    grid: ParameterGrid

    @abstractmethod
    def preferences(self, matrix, core, **settings):
        """How much each member would like each other one."""

    def fit(self, graph):
        validation = Validation(graph)

        def precision(settings):
            return validation.precision(self._both_ways(validation.matrix, graph.core, settings))

        self.scores = self._both_ways(graph.matrix, graph.core, max(self.grid, key=precision))
        return self

    def score(self, pairs):
        return self.scores[*pairs.T]

    def _both_ways(self, matrix, core, settings):
        user_items = sparse.csr_matrix(matrix, dtype=np.float32)
        with threadpool_limits(1, "blas"):  # as implicit asks, since it has threads of its own
            preferences = self.preferences(user_items, core, **settings)
        return preferences + preferences.T


class Als(Recommender):
    grid = ParameterGrid({"factors": [8, 32, 64], "regularization": [0.1, 3.0, 10.0], "alpha": [1.0, 4.0]})

    def preferences(self, matrix, core, **settings):
        model = AlternatingLeastSquares(**settings, use_gpu=False, random_state=0)
        model.fit(matrix, show_progress=False)
        return model.user_factors[:core] @ model.item_factors[:core].T


class Bm25(Recommender):
    grid = ParameterGrid({"K": [20, 100, 500], "B": [0.25, 0.75]})

    def preferences(self, matrix, core, **settings):
        model = BM25Recommender(**settings)
        with warnings.catch_warnings(action="ignore", category=ParameterWarning):  # about a matrix of its own making
            model.fit(matrix, show_progress=False)
        return (matrix[:core] @ model.similarity[:, :core]).toarray()
