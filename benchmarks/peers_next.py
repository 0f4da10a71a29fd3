"""On tgbl-wiki: our MRR held to `py-tgb`'s evaluator, and `tgm-lib`'s TPNet trained on the same cores."""

import time

import numpy as np
import torch
from accuracy_next import BATCH, in_batches, wiki
from harness import header, row
from tgb.linkproppred.evaluate import Evaluator
from tgm.nn.encoder.tpnet import RandomProjectionModule, TPNet

from cflp_graph.scores.auto import AUTO
from cflp_graph.scores.auto.next_target import OFF_THE_LIST

NEIGHBOURS, WIDTH, EPOCHS = 10, 64, 2
"""Narrower than the published network. Even so, ranking every test contact would take hours."""
TESTED_CONTACTS = 500


def _mrr(scores, target, others=()):
    """By the benchmark's own evaluator, from the scores of every target."""
    negatives = np.delete(scores, [target, *others])
    question = {"y_pred_pos": scores[[target]], "y_pred_neg": negatives, "eval_metric": ["mrr"]}
    return float(Evaluator("tgbl-wiki").eval(question)["mrr"])


def _ours(experiment):
    """Each test contact's reciprocal rank, and the CPU seconds that fitting and ranking took."""
    stream, messages, core = experiment.stream, experiment.messages, experiment.stream.snapshot.core
    start = time.process_time()
    ranker = experiment.ranker(AUTO)
    ours = 1 / ranker.ranks(messages)[0]
    spent = time.process_time() - start
    scores = np.full((len(messages.queries), stream.choices), OFF_THE_LIST)
    rows, targets, listed = ranker.listing(messages.queries)
    scores[rows, targets - core] = listed
    theirs = [
        _mrr(scores[query], target - core, messages.targets[messages.of_contact == query] - core)
        for query, target in zip(messages.of_contact, messages.targets, strict=True)
    ]
    assert np.allclose(ours, theirs)
    print(f"Our MRR is {ours.mean():.6f}, and py-tgb makes it {np.mean(theirs):.6f}.\n")
    return ours, spent


class _Network(torch.nn.Module):
    """TPNet, with each node's latest neighbours and a decoder that also sees the pair's own projections."""

    def __init__(self, nodes):
        super().__init__()
        self.walks = RandomProjectionModule(nodes, 2, 1e-6, 0.0, use_matrix=False, enforce_dim=120)
        self.encoder = TPNet(1, 1, WIDTH // 2, WIDTH, NEIGHBOURS, random_projections=self.walks)
        layers = torch.nn.Linear(2 * WIDTH + self.walks.out_dim, WIDTH), torch.nn.ReLU(), torch.nn.Linear(WIDTH, 1)
        self.decoder = torch.nn.Sequential(*layers)
        self.no_features = torch.zeros(nodes, 1)

    def forget(self):
        self.walks.reset_random_projections()
        self.neighbours = np.full((len(self.no_features), NEIGHBOURS), -1)
        self.times = np.zeros(self.neighbours.shape, np.float32)

    def observe(self, senders, targets, times):
        self.walks.update(senders, targets, times)
        for sender, target, moment in zip(senders.tolist(), targets.tolist(), times.tolist(), strict=True):
            for node, other in ((sender, target), (target, sender)):
                self.neighbours[node] = [*self.neighbours[node, 1:], other]
                self.times[node] = [*self.times[node, 1:], moment]

    def forward(self, senders, targets, times):
        ends = torch.cat([senders, targets]).numpy()
        history = torch.tensor(self.neighbours[ends]), torch.tensor(self.times[ends])
        pairs, no_edge_features = torch.stack([senders, targets]), torch.zeros(len(ends), NEIGHBOURS, 1)
        embeddings = self.encoder(self.no_features, pairs, times, *history, no_edge_features)
        return self.decoder(torch.cat([*embeddings, self.walks(senders, targets)], dim=1))[:, 0]


def compare(bench):
    experiment = wiki(bench)
    stream, snapshot = experiment.stream, experiment.stream.snapshot
    ours, our_seconds = _ours(experiment)
    drawn = np.sort(np.random.default_rng(0).choice(len(ours), TESTED_CONTACTS, replace=False))
    batched = 1 / experiment.ranker(AUTO).ranks(in_batches(experiment.messages))[0]
    header("method", f"MRR of {TESTED_CONTACTS} test contacts, in batches", "CPU s to train", "CPU s to test them all")
    row("auto", f"{batched[drawn].mean():.3f}", f"{our_seconds:.0f}, with the test", "")

    torch.manual_seed(0)
    torch.set_num_threads(1)  # idle threads would count against it
    contacts = (
        torch.tensor(stream.senders).long(),
        torch.tensor(stream.targets).long(),
        torch.tensor(stream.times).float(),
    )
    pages = torch.arange(snapshot.core, snapshot.nodes)
    network, trained = _Network(snapshot.nodes), 0.0
    optimiser = torch.optim.Adam([each for each in network.parameters() if each.requires_grad], lr=1e-3)

    def batches(start, stop):
        for first in range(start, stop, BATCH):
            batch = [each[first : min(first + BATCH, stop)] for each in contacts]
            yield first, *batch
            network.observe(*batch)

    for epoch in range(1, EPOCHS + 1):
        start = time.process_time()
        network.train().forget()
        for _, senders, targets, times in batches(0, experiment.validation):
            negatives = pages[torch.randint(len(pages), targets.shape)]
            log_odds = network(senders.repeat(2), torch.cat([targets, negatives]), times.repeat(2))
            hit = (torch.arange(len(log_odds)) < len(targets)).float()
            optimiser.zero_grad()
            torch.nn.functional.binary_cross_entropy_with_logits(log_odds, hit).backward()
            optimiser.step()
        trained += time.process_time() - start
        network.eval()
        list(batches(experiment.validation, experiment.test))
        start, found = time.process_time(), []
        for first, senders, targets, times in batches(experiment.test, len(stream)):
            for place in np.intersect1d(drawn + experiment.test - first, range(len(senders))):
                with torch.no_grad():
                    scores = network(senders[place].repeat(len(pages)), pages, times[place].repeat(len(pages)))
                found.append(_mrr(scores.numpy(), int(targets[place]) - snapshot.core))
        testing = (time.process_time() - start) * len(ours) / len(found)
        row(f"TPNet, epoch {epoch}", f"{np.mean(found):.3f}", trained, testing)
