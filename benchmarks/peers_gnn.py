"""A graph autoencoder (Kipf and Welling 2016) from PyTorch Geometric's layers, as a user's model."""

from itertools import islice

import numpy as np
import torch
from peers_tuning import Validation
from torch.nn import functional
from torch_geometric.nn import GCN
from torch_geometric.utils import to_torch_csr_tensor

WIDTH = 64
LEARNING_RATE = 0.01
MEMBERS_IN_A_STEP = 256
STEPS_IN_A_ROUND = 20
MOST_ROUNDS = 20
PATIENCE = 4
"""How many rounds may pass without a better precision on the held-out links."""


class GraphNetwork:
    """Held-out links choose how long to train, and it is then trained that long on them all."""

    def fit(self, graph):
        validation = Validation(graph)
        precisions = []
        for scores in islice(_training(validation.matrix, graph.core), MOST_ROUNDS):
            precisions.append(validation.precision(scores))
            if len(precisions) > np.argmax(precisions) + PATIENCE:
                break
        self.scores = next(islice(_training(graph.matrix, graph.core), np.argmax(precisions), None))
        return self

    def score(self, pairs):
        return self.scores[*pairs.T]


class Autoencoder(torch.nn.Module):
    """Two convolutions over learned node vectors, fringe included. A pair's logit is a weighted dot product."""

    def __init__(self, nodes, core, density):
        super().__init__()
        self.core = core
        self.vectors = torch.nn.Parameter(torch.randn(nodes, WIDTH))
        self.encoder = GCN(WIDTH, WIDTH, num_layers=2, dropout=0.2, jk="cat", cached=True)
        self.weights = torch.nn.Parameter(torch.ones(WIDTH))
        self.bias = torch.nn.Parameter(torch.logit(density))

    def forward(self, adjacency, rows):
        members = self.encoder(self.vectors, adjacency)[: self.core]
        return (members[rows] * self.weights) @ members.T + self.bias


def _training(matrix, core):
    """The members' scores after each round. A step takes some members, with all their unlinked pairs as negatives."""
    torch.manual_seed(0)
    is_kept = matrix.sum(axis=1) > 1  # an outsider with one link joins no two members
    is_kept[:core] = True
    matrix = matrix[is_kept][:, is_kept]
    edges = torch.tensor(np.array(matrix.nonzero()), dtype=torch.long)
    adjacency = to_torch_csr_tensor(edges, size=matrix.shape)
    linked = torch.tensor(matrix[:core, :core].toarray(), dtype=torch.float)
    is_pair = 1 - torch.eye(core)
    model = Autoencoder(matrix.shape[0], core, linked.mean())
    optimiser = torch.optim.Adam(model.parameters(), lr=LEARNING_RATE)
    while True:
        model.train()
        for _ in range(STEPS_IN_A_ROUND):
            rows = torch.randperm(core)[:MEMBERS_IN_A_STEP]
            optimiser.zero_grad()
            functional.binary_cross_entropy_with_logits(model(adjacency, rows), linked[rows], is_pair[rows]).backward()
            optimiser.step()
        model.eval()
        with torch.no_grad():
            scores = model(adjacency, torch.arange(core)).numpy()
        yield scores
