"""One division of a snapshot into training data and test links."""

from dataclasses import dataclass, replace

import numpy as np

from ..data.arrays import Ints, Mask, key_pairs, offsets_of
from ..data.snapshot import Snapshot
from ..workers import cached_property
from .candidates import Pairs
from .task import Task


@dataclass(frozen=True)
class Split:
    """The training data is worked out on first use, so a split is cheap to keep and to send to a worker."""

    whole: Snapshot
    task: Task
    test_keys: Ints
    start: float | None = None
    """Where the split is in time, training is every contact before this."""
    end: float | None = None
    """And no test link is later than this."""
    hidden_keys: Ints | None = None
    """What a random split removes from training, where that is more than the test links."""

    @cached_property
    def train(self) -> Snapshot:
        if self.start is not None:
            return self.whole.before(self.start) if self.task.window is None else self.whole.as_of(self.start)
        hidden = self.test_keys if self.hidden_keys is None else self.hidden_keys
        return self.whole.without(hidden) if len(hidden) else self.whole

    def unbuilt(self) -> "Split":
        """A copy for one job. The training data that it builds goes when it does, so many splits can wait in a list."""
        return replace(self)

    @cached_property
    def test(self) -> Pairs:
        return key_pairs(self.test_keys)

    @cached_property
    def test_indptr(self) -> Ints:
        """Where each member's test links start."""
        return offsets_of(np.bincount(self.test[0], minlength=self.whole.core))

    @property
    def test_seen(self) -> Mask:
        """Which test links have a training link at both ends."""
        first, second = self.test
        return self.train.linked[first] & self.train.linked[second]

    @cached_property
    def negatives(self) -> int:
        """How many candidates are not test links."""
        return self.task.candidates(self.train).count - len(self.test_keys)
