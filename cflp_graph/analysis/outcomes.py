"""What became of a stored list's pairs, and of the candidates that it was chosen from."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto

import numpy as np
import pandas as pd

from ..data.arrays import Ints, Mask, distinct, is_among, key_pairs, pair_keys
from ..data.health import Stretch
from ..data.network import Counts
from ..data.snapshot import Snapshot
from ..splits.candidates import Choice, Ties
from ..splits.task import PairKind, Task, Window
from .groups import Groups

MOST_DRIFT = 0.2
"""Late rows and removed nodes change the past a little. Beyond this share, its candidates are no longer the run's."""
MOST_LATE_START = 0.05
"""A file of the window alone has its first contact a little after the start: at most this share of the window."""
MOST_LEFT_OVER = 0.1
"""A horizon is over once what is left of it is an ordinary pause, such as a night, and under this share of it."""
LEAST_SHARE_TO_JUDGE = 0.4
"""Of the usual contacts. A thinner stretch in a window is taken for missing files."""


@dataclass(frozen=True, kw_only=True)
class StoredList:
    """A prediction's rows, and what its run recorded. The first release recorded only the rows."""

    rows: pd.DataFrame
    pairs: PairKind = PairKind.CORE
    owned: bool = False
    """Whether each row was chosen from the candidates of its source alone."""
    per_node: bool = False
    group: tuple[str, ...] = ()
    """The attributes whose values the rows name, in place of nodes."""
    start: float | None = None
    until: float | None = None
    new_links: int | None = None
    candidates: int | None = None
    counts: Counts | None = None
    """The size of the dataset then."""

    @property
    def known_links(self) -> int | None:
        """How many links of its kind there were."""
        if self.counts is None:
            return None
        if self.pairs.are_ties:
            return self.counts.core_core + self.counts.core_fringe
        return self.counts.core_core if self.pairs is PairKind.CORE else self.counts.core_fringe


class Status(Enum):
    WAITING = auto()
    """Nothing of the horizon has been loaded."""
    OPEN = auto()
    CLOSED = auto()
    UNDATED = auto()
    """There is no telling when a link came, so every listed pair that is linked now is a hit."""
    NOT_COVERED = auto()
    """The dataset no longer records the horizon, or the history that places it."""
    NO_ROWS = auto()


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """While a window is open, `hits` and `chance` of fading ties are of those that are silent so far."""

    status: Status
    until: float | None = None
    elapsed: float = np.nan
    left_out: int = 0
    """Rows that the dataset cannot judge. They count in neither `expected` nor `hits`."""
    expected: float = np.nan
    hits: int | None = None
    chance: float = np.nan
    candidates: int | None = None
    """How many the dataset now gives for the run's start."""
    new_links: int | None = None
    """Without a window, how many have come."""
    gap: Stretch | None = None
    """What keeps the horizon open or unjudged: a part of it with far fewer contacts than usual."""
    expected_contacts: float = np.nan
    contacts: int | None = None
    """Those so far, where the run expected a number. For groups of `core` and `fringe` pairs, they are new links."""
    ranges_held: int | None = None
    by_row: pd.DataFrame = field(default_factory=pd.DataFrame, compare=False, repr=False)
    """`contacts` and `hit`, for the rows that can be judged. A hit is missing while it may go either way."""


def untested(stored: StoredList, status: Status = Status.WAITING) -> Outcome:
    """The outcome of a list about which the dataset says nothing."""
    if stored.rows.empty:
        return Outcome(status=Status.NO_ROWS, until=stored.until)
    outcome = Outcome(status=status, until=stored.until, expected=_total(stored.rows, "probability"))
    outcome = replace(outcome, expected_contacts=_total(stored.rows, "expected"))
    return replace(outcome, elapsed=0.0, hits=None if stored.group else 0) if status is Status.WAITING else outcome


def outcome_of(stored: StoredList, now: Snapshot, choice: Choice | None = None) -> Outcome:
    """`choice` is that of the run's filters, if it had any."""
    if stored.rows.empty:
        return untested(stored)
    if stored.start is None:
        return _undated(stored, now, choice)
    if not now.timed or not len(now.links):
        return untested(stored, Status.NOT_COVERED)
    # Unless the record is known to be whole, its thin end may be only the first of the files.
    thin = None if now.ending else now.health.thin_end
    end = now.history.end if thin is None else thin.start
    if now.ending and end <= stored.start:
        return untested(stored)
    if stored.until is None:
        outcome = _among_next_links(stored, now, end, choice)
    else:
        window = Window(stored.start, stored.until)
        outcome = replace(_within(window, stored, now, _elapsed(window, now, end), choice), until=stored.until)
    return replace(outcome, gap=thin) if outcome.status is Status.OPEN else outcome


def _elapsed(window: Window, now: Snapshot, end: float) -> float:
    times = now.links.times
    assert times is not None
    pauses = np.diff(np.sort(times[(window.start <= times) & (times < end)]))
    if now.ending is None and window.end - end < min(2 * pauses.max(initial=0), MOST_LEFT_OVER * window.length):
        return 1.0
    return float(np.clip((end - window.start) / window.length, 0, 1))


def _among_next_links(stored: StoredList, now: Snapshot, whole_until: float, choice: Choice | None) -> Outcome:
    """The horizon ends with the last of so many new core links, and any others of that instant."""
    assert stored.start is not None and stored.new_links is not None
    first = now.links.first[now.within_core]
    if not _is_near(int(np.sum(first < stored.start)), stored.known_links):  # old links would look new
        return untested(stored, Status.NOT_COVERED)
    times = np.sort(first[first >= stored.start])[: stored.new_links]
    come = int(np.sum(times < whole_until))
    end = np.nextafter(float(times[-1]), np.inf) if len(times) == stored.new_links else np.inf
    outcome = _within(Window(stored.start, end), stored, now, come / stored.new_links, choice)
    if outcome.status is Status.NOT_COVERED:
        return outcome
    return replace(outcome, new_links=come, until=float(times[-1]) if come == stored.new_links else None)


def _within(window: Window, stored: StoredList, now: Snapshot, elapsed: float, choice: Choice | None) -> Outcome:
    links = now.links
    in_contact = links.count_between(window.start, window.end) > 0
    if not in_contact.any():
        return untested(stored, Status.NOT_COVERED if elapsed else Status.WAITING)
    gap = now.health.spoiling(window.start, min(window.end, now.history.end), LEAST_SHARE_TO_JUDGE)
    if gap is not None and (now.ending or gap is not now.health.thin_end):
        return replace(untested(stored, Status.NOT_COVERED), gap=gap)
    past = now.as_of(window.start)
    choice = choice or Choice(np.ones(now.nodes, bool))
    if not len(past.links) and now.history.start > window.start + MOST_LATE_START * window.length:
        return untested(stored, Status.NOT_COVERED)
    kept_links = _is_near(len(Task(pairs=stored.pairs).known_keys(past)), stored.known_links)
    outcome = Outcome(status=Status.CLOSED if elapsed == 1 else Status.OPEN, elapsed=elapsed)
    if stored.group:
        old_links_look_new = not (stored.pairs.are_ties or kept_links)
        if old_links_look_new or not choice.allowed.any() or not set(stored.group) <= set(now.attributes):
            return untested(stored, Status.NOT_COVERED)
        return _of_groups(outcome, stored, now, window, choice)

    sources, targets = _ends(stored, now)
    keys = pair_keys(sources, targets)
    judged = _are_recorded(sources, targets, now)
    if not len(past.links):  # in a file of the window alone, a node is absent because it had no contact
        judged |= (sources < 0) | (targets < 0)
    if not stored.pairs.are_ties:  # a late row can show that a pair was linked already
        judged &= ~is_among(keys, past.links.keys)
    met = is_among(keys, links.keys[in_contact])
    is_hit = ~met if stored.pairs is PairKind.FADING else met
    contacts = pd.Series(counted_contacts(now, window), links.keys).reindex(keys, fill_value=0).to_numpy()
    outcome = _with_rows(outcome, stored, judged, contacts, pd.Series(is_hit).where(met | (elapsed == 1)))

    if stored.pairs is PairKind.FADING and len(past.links):
        window = Window.after(past, window.end)
    pool = _Pool(stored, past, Task(pairs=stored.pairs, window=window), now, choice)
    owners = sources[judged] if stored.owned else None
    candidates = pool.count(None if owners is None or stored.per_node else owners[:1])
    is_the_runs = len(past.links) and kept_links and _is_near(candidates, stored.candidates)
    chance = pool.chance(owners) if is_the_runs else np.nan
    return replace(outcome, hits=int(np.sum(is_hit & judged)), chance=chance, candidates=candidates)


def counted_contacts(now: Snapshot, window: Window, *, first_only: bool = False) -> Ints:
    """Each link's contacts in the window, as a forecast counts them: without mass mail."""
    links = now.links
    assert links.times is not None
    counted = (window.start <= links.times) & (links.times < window.end) & ~now.health.is_mass_mail
    starts = links.offsets[:-1]
    return counted[starts].astype(np.int64) if first_only else np.add.reduceat(counted, starts, dtype=np.int64)


def _of_groups(outcome: Outcome, stored: StoredList, now: Snapshot, window: Window, choice: Choice) -> Outcome:
    """A row is a hit if its range held."""
    links, rows, groups = now.links, stored.rows, Groups.of(now, stored.group)
    counts = counted_contacts(now, window, first_only=not stored.pairs.are_ties)
    if not stored.pairs.are_ties:
        counts *= np.isin(links.keys, Task(pairs=stored.pairs, window=window).hits(now))
    sums = pd.Series(counts).groupby(groups.keys(links.source, links.target, choice)).sum()
    sources, targets = (pd.Index(groups.names).get_indexer(rows[end]) for end in ("source", "target"))
    judged = (sources >= 0) & (targets >= 0)
    contacts = sums.reindex(pair_keys(sources, targets), fill_value=0).to_numpy()
    if outcome.status is Status.OPEN:
        return _with_rows(outcome, stored, judged, contacts, None)
    held = (rows["low"] <= contacts) & (contacts <= rows["high"])
    return replace(_with_rows(outcome, stored, judged, contacts, held), ranges_held=int(held[judged].sum()))


def _with_rows(outcome: Outcome, stored: StoredList, judged: Mask, contacts: Ints | None, hit: object) -> Outcome:
    by_row = pd.DataFrame({"contacts": contacts, "hit": hit}, index=range(len(judged)))[judged]
    return replace(
        outcome,
        left_out=int(np.sum(~judged)),
        expected=_total(stored.rows[judged], "probability"),
        expected_contacts=_total(stored.rows[judged], "expected"),
        contacts=int(by_row["contacts"].sum()) if "expected" in stored.rows else None,
        by_row=by_row,
    )


def _undated(stored: StoredList, now: Snapshot, choice: Choice | None) -> Outcome:
    sources, targets = _ends(stored, now)
    judged = _are_recorded(sources, targets, now)
    is_hit = is_among(pair_keys(sources, targets), now.links.keys)
    chance = _undated_chance(stored, now, int(sources[0])) if choice is None and judged.all() else np.nan
    outcome = Outcome(status=Status.UNDATED, hits=int(np.sum(is_hit & judged)), chance=chance)
    outcome = _with_rows(outcome, stored, judged, None, is_hit)
    if stored.known_links is None or stored.new_links is None:
        return outcome
    come = len(Task(pairs=stored.pairs).known_keys(now)) - stored.known_links
    if come < 0:
        return outcome
    return replace(outcome, elapsed=min(come / stored.new_links, 1), new_links=come)


def _undated_chance(stored: StoredList, now: Snapshot, first_source: int) -> float:
    """The share of the candidates that are linked now. Without times, only the same nodes as then can show it."""
    if stored.counts is None or not stored.candidates or stored.per_node or now.core != stored.counts.core:
        return np.nan
    if stored.pairs is PairKind.FRINGE and now.nodes - now.core != stored.counts.fringe:
        return np.nan
    candidates = Task(pairs=stored.pairs).candidates(now)
    left = len(candidates.of_node(first_source)) if stored.owned else candidates.count
    return 1 - left / stored.candidates if left <= stored.candidates else np.nan


class _Pool:
    """For each node, how many of the candidates at a window's start it is an end of, and how many of those hit."""

    def __init__(self, stored: StoredList, past: Snapshot, task: Task, now: Snapshot, choice: Choice) -> None:
        known = past.linked.copy()  # whoever joined since was in no candidate
        if stored.counts is not None and stored.counts.core == now.core:
            known[: now.core] = True

        def partners(keys: Ints) -> Ints:
            first, second = key_pairs(keys)
            both = known[first] & known[second] & choice.keeps(first, second)
            return np.bincount(np.concatenate([first[both], second[both]]), minlength=now.nodes)

        def possible(allowed: Mask) -> Ints:
            members, outsiders = allowed[: now.core].sum(), allowed[now.core :].sum()
            of_member, of_outsider = (members - 1, 0) if task.pairs is PairKind.CORE else (outsiders, members)
            return np.where(np.arange(now.nodes) < now.core, of_member, of_outsider) * allowed

        self.hits_of = partners(task.hits(now))
        if isinstance(candidates := task.candidates(past), Ties):
            self.candidates_of = partners(candidates.keys)
        else:  # too many to list
            chosen = sum(sign * possible(nodes & known) for sign, nodes in choice.terms)
            self.candidates_of = chosen - partners(task.known_keys(past))

    def count(self, owners: Ints | None) -> int:
        if owners is None:
            return int(self.candidates_of.sum()) // 2
        return int(self.candidates_of[distinct(owners[owners >= 0])].sum())

    def chance(self, owners: Ints | None) -> float:
        """The precision of as many rows drawn at random: from all the candidates, or each from its owner's."""
        if owners is None:
            return float(self.hits_of.sum() / self.candidates_of.sum()) if self.candidates_of.any() else np.nan
        owners = owners[(owners >= 0) & (self.candidates_of[owners] > 0)]
        return float(np.mean(self.hits_of[owners] / self.candidates_of[owners])) if len(owners) else np.nan


def _ends(stored: StoredList, now: Snapshot) -> tuple[Ints, Ints]:
    """Node numbers, and -1 for a node that is gone."""
    return now.ids.get_indexer(stored.rows["source"]), now.ids.get_indexer(stored.rows["target"])


def _are_recorded(sources: Ints, targets: Ints, now: Snapshot) -> Mask:
    """A pair's contacts are recorded while both are in the dataset, and one is a member."""
    lower = np.minimum(sources, targets)
    return (lower >= 0) & (lower < now.core)


def _total(rows: pd.DataFrame, column: str) -> float:
    return float(rows[column].sum(skipna=False)) if column in rows else np.nan


def _is_near(count: int, recorded: int | None) -> bool:
    return recorded is None or abs(count - recorded) <= MOST_DRIFT * recorded
