"""The options that say what is to be predicted, and the window that they come to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from .. import limits
from ..data.names import find_name
from ..data.snapshot import Snapshot
from ..errors import InputError
from ..splits.horizons import HORIZONS_IN_A_HISTORY, Horizon, HorizonLike
from ..splits.stream import NEXT
from ..splits.task import PairKind, Window
from ..store.records import Record

MOST_DEFAULT_WINDOWS = 4
"""For more windows than this, a default horizon is shorter, so that they leave half of the history before them."""
SHORTEST_IN_GRAINS = 0.85
"""Four weeks may stand for a month."""
MOST_OVERSHOOT = 0.1
"""A test window may run past the end of the data by this share of its length: a quarter's mail ends hours early."""


@dataclass(frozen=True, kw_only=True)
class TaskOptions:
    pairs: str | None = None
    horizon: HorizonLike | None = None
    features: str | Sequence[str] | None = None
    needs_window: bool = False
    """As a forecast for groups does."""

    @property
    def feature_names(self) -> tuple[str, ...]:
        given = self.features.split(",") if isinstance(self.features, str) else self.features or ()
        return tuple(dict.fromkeys(name.strip() for name in given))

    @property
    def _named(self) -> str | None:
        return None if self.pairs is None else find_name(self.pairs, [*map(str, PairKind), NEXT], "kind of pairs")

    @property
    def is_next(self) -> bool:
        return self._named == NEXT

    def kind(self, record: Record) -> PairKind:
        """The next contact is read as ties are: every contact, and every node as a possible end."""
        if self.is_next:
            self._check_next(record)
            kind = PairKind.EXISTING
        elif self._named is not None:
            kind = PairKind(self._named)
        elif record.rules.two_mode:
            kind = PairKind.FRINGE
        elif record.counts.core == 1 and record.timed:  # one person's own mail has no pair of members
            kind = PairKind.EXISTING
        else:
            kind = PairKind.CORE
        if kind is PairKind.CORE and record.rules.two_mode:
            raise InputError(f"Dataset {record.name!r} is two-mode, so its members never link. Give --pairs fringe.")
        if kind is PairKind.FRINGE and record.counts.core == 1:
            raise InputError(
                "A core of one is linked to every outsider that it knows. Give --pairs existing or fading."
            )
        if not record.timed and (kind.are_ties or self.horizon is not None or self.needs_window):
            needing = (
                f"--pairs {self._named or kind}" if kind.are_ties else "--group" if self.needs_window else "--horizon"
            )
            raise InputError(f"{needing} needs times, and dataset {record.name!r} has none.")
        return kind

    def _check_next(self, record: Record) -> None:
        if self.horizon is not None or self.needs_window:
            raise InputError("--pairs next is about one contact, whenever it comes: drop --horizon and --group.")
        if record.timed and not (record.directed or record.rules.two_mode):
            raise InputError(
                f"--pairs next needs to know who sent each contact, and dataset {record.name!r} does not. Load it "
                "again with --directed if the sender comes first, or with --two-mode if the ends are different kinds."
            )
        limits.STREAM_CONTACTS.check(record.counts.contacts, "This dataset")

    def has_window(self, record: Record) -> bool:
        """Otherwise the task is the next so many links, or missing ones."""
        return (
            self.horizon is not None or self.needs_window or (record.timed and self.kind(record) is not PairKind.CORE)
        )

    def next_window(self, snapshot: Snapshot, kind: PairKind) -> Window:
        """The window that starts where the record ends."""
        history = snapshot.history
        horizon = self._horizon(snapshot, history.length)
        _check_history(horizon, history.start, history.end, kind, windows=1)
        _check_end(snapshot, horizon)
        return Window.after(snapshot, horizon.after(history.end))

    def test_windows(
        self,
        snapshot: Snapshot,
        kind: PairKind,
        cutoff: float | None,
        count: int,
        as_of: Callable[[float], Snapshot] | None = None,
    ) -> list[Window]:
        """Consecutive windows that start at `cutoff` or, without one, of which the last ends where the record does.

        `as_of` stands for the snapshot's own method, where the caller keeps the earlier ones.
        """
        history = snapshot.history
        if cutoff is None:
            horizon = self._horizon(snapshot, history.length * min(MOST_DEFAULT_WINDOWS / count, 1))
            end = history.end
            while gap := snapshot.health.spoiling(horizon.after(end, -1), end):
                end = gap.start
            _check_history(horizon, history.start, end, kind, windows=count)
            bounds = [horizon.after(end, number) for number in range(-count, 1)]
        else:
            clock = snapshot.clock
            if not history.start < cutoff < history.end:
                span = f"{clock.show(history.start)} to {clock.show(history.end)}"
                raise InputError(f"--cutoff must lie within the record, which runs from {span}.")
            longest = (history.end - cutoff) / count
            horizon = self._horizon(snapshot, min(cutoff - history.start, HORIZONS_IN_A_HISTORY * longest))
            _check_history(horizon, history.start, cutoff, kind, windows=0)
            if cutoff + (count - MOST_OVERSHOOT) * horizon.length > history.end:
                raise InputError(
                    f"The record ends on {clock.show(history.end)}, less than "
                    f"{clock.show_length(count * horizon.length)} after {clock.show(cutoff)}. "
                    "Choose a shorter --horizon or an earlier --cutoff."
                )
            bounds = [horizon.after(cutoff, number) for number in range(count + 1)]
        if kind is PairKind.FADING:
            return [Window.after((as_of or snapshot.as_of)(start), end) for start, end in pairwise(bounds)]
        return [Window(start, end) for start, end in pairwise(bounds)]

    def _horizon(self, snapshot: Snapshot, history: float) -> Horizon:
        clock, grain = snapshot.clock, snapshot.history.grain
        horizon = Horizon.round_for(history, clock) if self.horizon is None else Horizon.read(self.horizon, clock)
        if self.horizon is not None and horizon.length < SHORTEST_IN_GRAINS * grain:
            raise InputError(
                f"These dates are rounded to {clock.show_length(grain)}, so a horizon of {horizon} can hold none of "
                "them. Choose a longer --horizon."
            )
        return horizon.in_whole(grain) if grain else horizon


def _check_end(snapshot: Snapshot, horizon: Horizon) -> None:
    """Refuse the thin ends that cannot be allowed for."""
    thin, clock = snapshot.health.thin_end, snapshot.clock
    if thin is None:
        return
    since = clock.show_briefly(thin.start, horizon.length)
    fall = f"From {since} on, the record has {thin.share:.0%} of its usual contacts"
    if snapshot.ending is not None and snapshot.ending.is_whole:
        if not thin.share:
            raise InputError(f"{fall}, so it is not whole up to --as-of. Append the rest, or give an earlier time.")
    elif snapshot.history.grain:
        raise InputError(f"{fall}. Append the rest, or give --as-of with the time up to which it is whole.")


def _check_history(horizon: Horizon, start: float, end: float, kind: PairKind, windows: int) -> None:
    """The span must hold so many test windows, and before them enough to learn from."""
    needed = (kind.horizons_of_history + windows) * horizon.length
    if end - start >= needed:
        return
    clock = horizon.clock
    subject, remedy = f"A horizon of {horizon} needs", "a shorter --horizon"
    if windows > 1:
        subject, remedy = f"{windows} windows of {horizon} need", "fewer --windows or a shorter --horizon"
    raise InputError(
        f"{subject} {clock.show_length(needed)} of history, and there are {clock.show_length(end - start)}, "
        f"from {clock.show(start)} to {clock.show(end)}. Choose {remedy}, or load more."
    )
