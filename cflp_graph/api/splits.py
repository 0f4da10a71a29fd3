"""The splits that an evaluation uses, with ids, for a model that is trained elsewhere."""

from __future__ import annotations  # so that help() shows the types as they are written

from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from .. import limits
from ..analysis.experiment import Experiment, rankable
from ..analysis.method import Method
from ..analysis.next_contact import StreamExperiment
from ..data.arrays import Ints
from ..data.snapshot import Snapshot
from ..errors import InputError
from ..messages import note
from ..scores.auto import AUTO
from ..splits.stream import NEXT
from ..splits.task import Task
from ..splits.training_graph import TrainingGraph, fingerprint
from ..store.bolt import Database
from .next_contact import read_stream_experiment
from .reading import Request, read_experiments
from .split_options import SplitOptions

MOST_WRITTEN_CANDIDATES = 5_000_000
"""More unlinked pairs than this are left to follow from the nodes and the training links."""


class Split:
    """One division into training data and test links, from `Dataset.splits`.

    Attributes
    ----------
    name : str
        Its number from 1 and a fingerprint of its training data, by which `evaluate` knows a table's scores for it.
    pairs : str
        The kind of pairs.
    train : pandas.DataFrame
        Every training contact, with its sender first where that is known. It is `graph.contacts`.
    test : pandas.DataFrame
        `source` and `target` of the candidates that hit. Every other candidate is a negative.
    nodes : pandas.DataFrame
        `id`, `role` ("core" or "fringe") and the attributes that `features` names, of the nodes that training knows.
    graph : TrainingGraph
        The training data as a model of your own gets it, with its sparse matrix.
    start, end : datetime, number or None
        The test period. Training is all that came before `start`. A random split has neither.

    Examples
    --------
    >>> (split,) = mail.splits()
    >>> len(split.test), bool(split.train["time"].max() < split.start)
    (40, True)
    """

    def __init__(self, number: int, experiment: Experiment, trial: int) -> None:
        self._number = number
        self._experiment = experiment
        self._trial = trial
        self._split = experiment.splits[trial]
        self.pairs = self._split.task.pairs.value
        self.start = self._moment(self._split.start)
        self.end = self._moment(self._split.end)

    def __repr__(self) -> str:
        return f"Split({self.name!r}, test_links={len(self._split.test_keys)})"

    def _moment(self, time: float | None) -> datetime | float | None:
        return None if time is None or np.isinf(time) else self._split.whole.clock.moment(time)

    def _training(self) -> tuple[Snapshot, Task]:
        """What a score gets in an evaluation. It is not kept, so that many splits can wait in a list."""
        split = self._split.unbuilt()
        method = Method(AUTO, self._experiment.orderings[0])
        return method.prefix(split.train, split.task, self._experiment.trial(self._trial))[1:]

    @cached_property
    def name(self) -> str:
        return f"{self._number}-{fingerprint(*self._training())}"

    @cached_property
    def graph(self) -> TrainingGraph:
        return TrainingGraph.of(*self._training())

    @property
    def train(self) -> pd.DataFrame:
        return self.graph.contacts

    @property
    def test(self) -> pd.DataFrame:
        return _with_ids(self._split.whole, *self._split.test)

    @property
    def nodes(self) -> pd.DataFrame:
        return _nodes(self.graph)

    def candidates(self) -> pd.DataFrame:
        """List the pairs that are ranked, with no sign of which ones hit.

        Returns
        -------
        pandas.DataFrame
            `split`, `source` and `target`. With a column of scores added, `Dataset.evaluate` takes it as a score.

        Examples
        --------
        >>> (split,) = mail.splits()
        >>> guesses = split.candidates().assign(guess=1)
        >>> mail.evaluate(guesses).to_frame()["auc"].tolist()
        [0.5]
        """
        snapshot, task = self._training()
        candidates = task.candidates(snapshot)
        limits.LISTED_CANDIDATES.check(candidates.count, "This split")
        first, second = np.hstack([candidates.block(*block) for block in candidates.blocks])
        pairs = _with_ids(snapshot, first, second)
        pairs.insert(0, "split", pd.Categorical.from_codes(np.zeros(len(pairs), np.int8), [self.name]))
        return pairs

    def _tables(self) -> tuple[dict[str, pd.DataFrame], int]:
        """By name, and how many candidates there are."""
        snapshot, task = self._training()
        graph = TrainingGraph.of(snapshot, task)
        tables = {"train": graph.contacts, "test": self.test, "nodes": _nodes(graph)}
        candidates = task.candidates(snapshot).count
        if task.pairs.are_ties or candidates <= MOST_WRITTEN_CANDIDATES:
            return tables | {"candidates": self.candidates()}, candidates
        note(
            f"Over {MOST_WRITTEN_CANDIDATES:,} candidates are not listed. They are the pairs of a core node and a "
            f"{graph.pairs} node of nodes.parquet that have no row in train.parquet."
        )
        return tables, candidates


class StreamSplit:
    """The three parts of the contacts for `pairs="next"`, from `Dataset.splits`.

    Attributes
    ----------
    name : str
        That of its folder.
    train, validation, test : pandas.DataFrame
        `source`, `target` and `time` of each contact, in order. Those whose source is a member are ranked.
    nodes : pandas.DataFrame
        `id`, `role` and the attributes that `features` names. In two-mode data the targets are the fringe.
    start, end : datetime or number
        The times of the test part's first and last contact.
    """

    name = pairs = NEXT

    def __init__(self, experiment: StreamExperiment) -> None:
        stream, snapshot = experiment.stream, experiment.stream.snapshot
        contacts = _with_ids(snapshot, stream.senders, stream.targets).assign(time=snapshot.clock.moments(stream.times))
        bounds = pairwise([0, experiment.validation, experiment.test, len(stream)])
        self.train, self.validation, self.test = (contacts[start:stop].reset_index(drop=True) for start, stop in bounds)
        self.nodes = _nodes(TrainingGraph.of(snapshot, experiment.task))
        self.start, self.end = self.test["time"].iloc[[0, -1]]
        self._choices = stream.choices

    def _tables(self) -> tuple[dict[str, pd.DataFrame], int]:
        return {name: getattr(self, name) for name in ("train", "validation", "test", "nodes")}, self._choices


class Splits(list[Split | StreamSplit]):
    """A list of `Split`, from `Dataset.splits`: the earliest window or the first trial comes first.

    Examples
    --------
    >>> [len(split.test) for split in mail.splits(split="random", trials=2)]
    [40, 40]
    """

    def write(self, folder: str | Path) -> None:
        """Write them as Parquet files.

        Parameters
        ----------
        folder : path
            A new or empty folder. It gets `splits.parquet`, with a row for each split, and a folder by each one's name
            with `train`, `test`, `nodes` and `candidates`. Over 5 million unlinked pairs are not listed.

        Examples
        --------
        >>> mail.splits().write("mail-splits")
        """
        from ..io.export import TableFolder

        TableFolder(Path(folder).expanduser()).write(self._tables())

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        rows = []
        for split in self:
            tables, candidates = split._tables()
            yield from ((f"{split.name}/{name}.parquet", table) for name, table in tables.items())
            rows.append((split.name, split.pairs, split.start, split.end, len(tables["test"]), candidates))
        columns = ["split", "pairs", "start", "end", "test_links", "candidates"]
        yield "splits.parquet", pd.DataFrame(rows, columns=columns)


def read_splits(database: Database, name: str, request: Request, options: SplitOptions) -> Splits:
    if request.task.is_next:
        return Splits([StreamSplit(read_stream_experiment(database, name, request, options, "all")[1])])
    _, experiments = read_experiments(database, name, request, options)
    splits = Splits()
    for experiment in rankable(experiments):
        for trial in range(len(experiment.splits)):
            splits.append(Split(len(splits) + 1, experiment, trial))
    experiment.note_if_trials_agree([len(experiment.splits)])
    return splits


def _with_ids(snapshot: Snapshot, first: Ints, second: Ints) -> pd.DataFrame:
    return pd.DataFrame({"source": snapshot.ids[first], "target": snapshot.ids[second]})


def _nodes(graph: TrainingGraph) -> pd.DataFrame:
    if "role" in graph.attributes:
        raise InputError("A split's nodes need the name 'role' for themselves. Rename that attribute.")
    nodes = graph.attributes.reset_index()
    nodes.insert(1, "role", np.where(nodes.index < graph.core, "core", "fringe"))
    return nodes
