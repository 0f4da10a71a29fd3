"""A snapshot's splits, and how often to repeat what is left to chance."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ..data.arrays import Floats
from ..data.links import Links
from ..data.ordering import Ordering
from ..data.snapshot import Snapshot
from ..errors import InputError
from ..messages import note
from ..scores.score import Score
from ..splits.seeds import Trial
from ..splits.split import Split
from ..splits.splitters import GivenSplit, Splitter
from ..splits.task import Task, Window
from ..workers import cached_property

RANDOM_TRIALS = 10


@dataclass(frozen=True)
class Basis:
    """What the figures rest on. Counts are those of the first trial."""

    split: str
    cutoff: float | None
    core: int
    fringe: int
    test_links: int
    unseen_test_links: int
    negatives: int
    pairs: str = "core"
    end: float | None = None
    """Where the test is a window, when that ends."""
    windows: tuple[Window, ...] = ()
    """Where there are several, each. Test links and negatives are then totals, and the nodes are the last one's."""

    @staticmethod
    def over(experiments: Sequence["Experiment"]) -> "Basis":
        """That of consecutive windows together."""
        bases = [experiment.basis for experiment in experiments]
        if len(bases) == 1:
            return bases[0]
        return replace(
            bases[-1],
            cutoff=bases[0].cutoff,
            test_links=sum(basis.test_links for basis in bases),
            unseen_test_links=sum(basis.unseen_test_links for basis in bases),
            negatives=sum(basis.negatives for basis in bases),
            windows=tuple(Window(*experiment.period) for experiment in experiments),
        )


class NothingToRankError(InputError):
    """A split has no test link, or no negative."""

    cause = "with no hit, or only hits, it has nothing to rank"


class UnobservedError(NothingToRankError):
    cause = "the record has a gap there"


@dataclass(frozen=True)
class Experiment:
    """What an evaluation and a sweep share: the data, how it is split, the orders of its fringe, and the trials."""

    snapshot: Snapshot
    splitter: Splitter
    orderings: Sequence[Ordering]
    task: Task = field(default_factory=Task)
    trials: int | None = None
    seed: int = 0

    @cached_property
    def splits(self) -> list[Split]:
        splits = list(self.splitter.split(self.snapshot, self.task))
        _check(splits[0])
        return splits

    def split(self, trial: int) -> Split:
        if trial and len(self.splits) > 1:
            return self.splits[trial].unbuilt()
        return self.splits[0]

    def trial(self, number: int) -> Trial:
        return Trial(self.seed, number)

    def trial_count(self, ordering: Ordering, score: Score) -> int:
        """One trial is enough where nothing is left to chance."""
        if self.splitter.kind == "random":
            return len(self.splits)
        if ordering.shuffled:
            return self.trials or RANDOM_TRIALS
        if score.seeded:
            return self.trials or 1
        return 1

    def note_if_trials_agree(self, counts: Sequence[int]) -> None:
        if self.trials is not None and max(counts) < self.trials:
            note(f"Nothing here is left to chance, so all {self.trials:,} trials would agree, and one was run.")

    @property
    def basis(self) -> Basis:
        split = self.splits[0]
        return Basis(
            split=self.splitter.kind,
            cutoff=None if split.start == np.inf else split.start,
            core=split.train.core,
            fringe=int(np.count_nonzero(split.train.adjacency.degrees[split.train.core :])),
            test_links=len(split.test_keys),
            unseen_test_links=int(np.sum(~split.test_seen)),
            negatives=split.negatives,
            pairs=split.task.pairs.value,
            end=None if split.task.window is None else split.end,
        )

    @property
    def period(self) -> tuple[float, float]:
        """When the test links start and end. NaN where they are not a period's."""
        split = self.splits[0]
        if split.start is None or split.end is None or split.start == np.inf:
            return np.nan, np.nan
        return split.start, split.end

    @property
    def test_fraction(self) -> float:
        """The share of the core links that is held out: the one asked for, unless ties or a fixed time decide."""
        split = self.splits[0]
        held_out = len(split.test_keys)
        links = held_out + len(split.task.known_keys(split.train))
        if split.task.window is not None:
            return held_out / (held_out + split.negatives if split.task.pairs.are_ties else links)
        asked = round(self.task.growth / (1 + self.task.growth), 12)
        return asked if abs(held_out - asked * links) <= 1 else held_out / links

    def on_giant_component(self) -> "Experiment":
        """In time, it is that of the training links: a node that only a test link joins would give that link away."""
        snapshot = self.snapshot
        splitter = self.splitter
        known = snapshot if splitter.start is None else snapshot.before(splitter.start)
        components = known.adjacency.components
        nodes = np.flatnonzero(components == np.bincount(components).argmax())
        core = nodes[nodes < snapshot.core]
        fringe = nodes[nodes >= snapshot.core]
        if isinstance(splitter, GivenSplit):
            numbers = pd.Index(core).get_indexer(np.arange(snapshot.core))
            splitter = replace(splitter, keys=Links.of_keys(splitter.keys).renumbered(numbers).keys)
        orderings = [ordering.among(fringe - snapshot.core) for ordering in self.orderings]
        return replace(self, snapshot=snapshot.with_nodes(core, fringe), splitter=splitter, orderings=orderings)


def rankable(experiments: Sequence[Experiment]) -> list[Experiment]:
    """The windows that have both hits and negatives. The others are noted, unless there is none to go on with."""
    kept = []
    refused = []
    for experiment in experiments:
        try:
            experiment.split(0)
            kept.append(experiment)
        except NothingToRankError as error:
            refused.append((experiment, error))
    if not kept:
        raise refused[-1][1]
    for experiment, refusal in refused:
        assert experiment.splitter.start is not None
        start = experiment.snapshot.clock.show(experiment.splitter.start)
        note(f"Left out the window from {start}: {refusal.cause}.")
    return kept


def _check(split: Split) -> None:
    window = split.task.window
    if not len(split.train.links):
        raise InputError("No link is left to train on. Choose a later --cutoff, or --split random.")
    if window is not None and (gap := split.whole.health.spoiling(window.start, window.end)):
        span = f"{split.whole.clock.show(gap.start)} to {split.whole.clock.show(gap.end)}"
        raise UnobservedError(
            f"The record has a gap from {span}, so no window there is judged. Choose another --cutoff."
        )
    if window is not None and (not len(split.test_keys) or split.negatives < 1):
        clock = split.whole.clock
        outcome = "Every candidate is" if len(split.test_keys) else "No candidate is"
        raise NothingToRankError(
            f"{outcome} a hit from {clock.show(window.start)} to {clock.show(window.end)}, so there is nothing to "
            "rank. Choose another --horizon or --cutoff."
        )
    if not len(split.test_keys):
        raise NothingToRankError("No core link is left to test on. Choose an earlier --cutoff.")
    if split.negatives < 1:
        raise NothingToRankError("Every pair of core nodes is linked, so there is no non-link to compare with.")


def spread(values: Floats) -> Floats:
    """The sample standard deviation over trials (the first axis), and 0 for a single one."""
    deviation: Floats = (values - values[0]).std(axis=0, ddof=1 if len(values) > 1 else 0)
    return deviation
