"""How well a sender's next target is ranked."""

import time
from dataclasses import replace

import numpy as np
from harness import command, header, row, run

from cflp_graph.analysis.next_contact import StreamExperiment
from cflp_graph.scores.registry import find_score
from cflp_graph.splits.stream import Stream
from cflp_graph.splits.task import PairKind, Task

SCORES = ("auto", "recency", "popularity", "edgebank")
BATCH = 200


def in_batches(messages):
    """As if the contacts arrived so many at a time, and none could see another of its batch."""
    known = messages.queries.known
    return replace(messages, queries=replace(messages.queries, known=known - (known - known[0]) % BATCH))


def wiki(bench):
    stream = Stream.of(bench.snapshot("tgbl-wiki"), two_mode=True)
    return StreamExperiment(stream, Task(forecast=True, pairs=PairKind.EXISTING), 0, *stream.parts())


def next_contact(bench):
    """MRR on tgbl-wiki, with each instant seen as it passes, and with the test contacts in batches"""
    experiment = wiki(bench)
    validation = experiment.stream.messages(experiment.validation, experiment.test)
    header("score", "validation", "test", f"test, in batches of {BATCH}", "CPU seconds to fit and test")
    for name in SCORES:
        start = time.process_time()
        ranker = experiment.ranker(find_score(name))
        test = np.mean(1 / ranker.ranks(experiment.messages)[0])
        spent = time.process_time() - start
        before, batched = (np.mean(1 / ranker.ranks(each)[0]) for each in (validation, in_batches(experiment.messages)))
        row(name, f"{before:.4f}", f"{test:.4f}", f"{batched:.4f}", spent)


def next_elsewhere(bench):
    """the whole command, and MRR on networks with a core"""
    bench.public("tgbl-wiki").evaluate("recency", pairs="next")
    header("cflp evaluate tgbl-wiki --pairs next, s", "MB")
    row(*command("evaluate", "tgbl-wiki", "--pairs", "next"))
    print()
    header("dataset", *SCORES, "auto with --d 0")
    for name in ("email-Eu-temporal", "mathoverflow", "bitcoin-alpha"):
        dataset = bench.public(name)
        figures = [*dataset.evaluate(pairs="next").to_frame()["mrr"]]
        figures += [*dataset.evaluate("auto", pairs="next", d=0).to_frame()["mrr"]]
        row(name, *(f"{figure:.3f}" for figure in figures))


PARTS = [next_contact, next_elsewhere]

if __name__ == "__main__":
    run(__doc__, PARTS)
