"""What is to be predicted from a snapshot."""

from dataclasses import dataclass

from ..data.snapshot import Snapshot
from .candidates import Candidates, UnlinkedCorePairs


@dataclass(frozen=True)
class Task:
    forecast: bool = False
    """Whether the links to be predicted come later in time, rather than being missing at random."""
    growth: float = 0.25
    """How many they are meant to be, as a share of the snapshot's core links. Probabilities refer to this."""

    def candidates(self, snapshot: Snapshot) -> Candidates:
        return UnlinkedCorePairs(snapshot)
