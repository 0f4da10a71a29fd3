"""What is amiss in a record: gaps, thin stretches, mass mail, and members who went quiet.

`cflp health` reports these findings, and forecasts and their checks allow for the same ones.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..workers import cached_property
from .arrays import Array, Floats, Ints, Mask, distinct, is_among, run_starts
from .clock import DAY, HOUR, Clock
from .history import History
from .links import Links

FEWEST_CYCLES = 4
"""A cycle is a week or, in a short record, a day. With fewer than this, nothing is usual yet."""
CYCLES_FOR_USUAL = 25
THIN_SHARE = 0.7
GAP_SHARE = 0.1
SAFE_SHARE = 2 * GAP_SHARE
LEAST_MISSING_CYCLES = 0.6
"""A stretch must lack this much of a cycle's contacts. A long weekend does not."""
LEAST_MISSING_DAYS = 2.5
"""The same where a cycle is a day. A weekend does not."""
CYCLES_BETWEEN_LULLS = 13
"""Silences that come more often, as nights do in plain numbers, are the record's rhythm."""
CYCLES_TO_RESUME = 0.125
STANDARD_ERRORS = 4
MOST_UNOBSERVED = 0.2
"""A window that lacks a larger share of its time is neither learnt from nor judged."""

VOLUME_PERIODS = 25

FEWEST_RECIPIENTS, MANY_RECIPIENTS = 10, 100
LARGE_SHARE_OF_LINKS = 0.05
TIMES_IN_A_HABIT = 4

QUIET_SHARE = 0.05
FEWEST_QUIET_CYCLES = 3
FEWEST_MISSED_CONTACTS = 20
CHANCE_OF_AN_ACCIDENT = 0.01
RETURNS_TO_BELIEVE = 10
CYCLES_BEFORE_QUIET, MOST_CYCLES_FOR_QUIET = 13, 120


@dataclass(frozen=True)
class Stretch:
    """A time with far fewer contacts than usual."""

    start: float
    end: float
    share: float
    """Of the usual contacts."""

    @property
    def is_gap(self) -> bool:
        return self.share < GAP_SHARE


@dataclass(frozen=True)
class MassMail:
    sender: int
    time: float
    recipients: int


@dataclass(frozen=True)
class QuietMember:
    member: int
    since: float
    contacts: int
    """Since then."""
    usual: float
    """How many their earlier share of the record would have been."""


@dataclass(frozen=True)
class Pace:
    """The record has no gap after `since` for as long as every `span` of time has this many `contacts`."""

    since: float
    span: float
    contacts: int

    def kept_by(self, times: Array) -> "Pace | None":
        """The pace once these contacts have come. None if they may leave a gap."""
        later = np.append(np.full(self.contacts, self.since), np.sort(times[times > self.since]))
        if (later[self.contacts :] - later[: -self.contacts] >= self.span).any():
            return None
        usual = (len(later) - self.contacts) * self.span / max(later[-1] - self.since, self.span)
        return Pace(float(later[-self.contacts]), self.span, max(self.contacts, int(SAFE_SHARE * usual)))


class Findings:
    """For links with times. With `is_whole`, a thin end is a real fall, and not time unobserved."""

    def __init__(self, links: Links, core: int, history: History, clock: Clock, *, is_whole: bool = False) -> None:
        assert links.times is not None
        self._links, self._times, self._core = links, links.times, core
        self._history, self._clock = history, clock
        self.is_whole = is_whole
        self._edges, self._cycle = _steps(self._times, history, clock)

    @cached_property
    def mass_mail(self) -> list[MassMail]:
        """Messages that reached much of the organisation, from senders who seldom write to so many."""
        many_members = np.clip(self._members / 2, FEWEST_RECIPIENTS, MANY_RECIPIENTS)
        many_nodes = max(MANY_RECIPIENTS, LARGE_SHARE_OF_LINKS * len(self._links))
        messages = self._messages(int(many_members / 2))
        is_mass = np.zeros(len(messages), bool)
        for column, many in (("members", many_members), ("recipients", many_nodes)):
            # Where times are coarse, many nodes have many contacts at one instant.
            habit = np.maximum(_habit(messages, column, "sender"), _habit(messages, column, "time"))
            is_mass |= (messages[column] >= many) & (messages[column] > 2 * habit)
        found = messages[is_mass].sort_values("time")
        return [MassMail(*row) for row in found[["sender", "time", "recipients"]].itertuples(index=False)]

    @property
    def _members(self) -> int:
        """Those with a link. Others may be known only from the future."""
        return int(np.count_nonzero(self._degrees[: self._core]))

    @cached_property
    def _degrees(self) -> Ints:
        return self._links.degrees(max(self._core, int(self._links.target.max(initial=0)) + 1))

    def _messages(self, fewest: int) -> pd.DataFrame:
        """Each message, one node's contacts at one instant, that has at least so many recipients."""
        ordered = np.sort(self._times)
        ahead = ordered[fewest - 1 :]
        contacts, ends = self._at(distinct(ahead[ahead == ordered[: len(ahead)]]))
        side, place = np.nonzero(self._degrees[ends] >= fewest)
        is_member = ends[1 - side, place] < self._core
        frame = pd.DataFrame({"sender": ends[side, place], "time": self._times[contacts[place]], "member": is_member})
        messages = frame.groupby(["sender", "time"])["member"].agg(members="sum", recipients="size").reset_index()
        return messages[messages["recipients"] >= fewest]

    def _at(self, instants: Array) -> tuple[Ints, Ints]:
        """The contacts at these sorted times, and a row for each of their ends."""
        contacts = np.flatnonzero(is_among(self._times, instants))
        link = np.searchsorted(self._links.offsets, contacts, side="right") - 1
        return contacts, np.array([self._links.source[link], self._links.target[link]])

    @cached_property
    def is_mass_mail(self) -> Mask:
        """For each contact."""
        found = np.zeros(len(self._times), bool)
        contacts, ends = self._at(np.array([mail.time for mail in self.mass_mail]))
        times = self._times[contacts]
        for mail in self.mass_mail:
            found[contacts[(ends == mail.sender).any(axis=0) & (times == mail.time)]] = True
        return found

    @cached_property
    def _counts(self) -> Ints:
        """The contacts in each step, mass mail aside."""
        counts: Ints = np.diff(np.searchsorted(np.sort(self._times[~self.is_mass_mail]), self._edges))
        return counts

    @property
    def _least_missing(self) -> float:
        return LEAST_MISSING_DAYS if self._cycle == DAY // HOUR else LEAST_MISSING_CYCLES

    @property
    def pace(self) -> Pace | None:
        """None where nothing is usual yet, or dates are rounded."""
        if len(self._counts) < FEWEST_CYCLES * self._cycle or self._history.grain:
            return None
        steps = self._least_missing * self._cycle
        usual = steps * _usual(self._counts, self._cycle)[0][-self._cycle :].mean()
        since = self.thin_end.start if self.thin_end and self.thin_end.is_gap else self._history.end
        return Pace(float(since), float(steps * (self._edges[1] - self._edges[0])), int(SAFE_SHARE * usual) + 1)

    @cached_property
    def _thin_steps(self) -> list[tuple[slice, float]]:
        """Each stretch's steps, and its share of the usual contacts."""
        counts = self._counts
        if len(counts) < FEWEST_CYCLES * self._cycle:
            return []
        usual, spread = _usual(counts, self._cycle)
        found = []
        for start, stop in _runs_below(counts, THIN_SHARE * usual):
            if counts[stop:].sum() < CYCLES_TO_RESUME * self._cycle * usual[start:].mean():
                stop = len(counts)  # too little follows to show that it ended
            expected, share = usual[start:stop].sum(), counts[start:stop].sum() / usual[start:stop].sum()
            cycles = (stop - start) / self._cycle
            error = np.sqrt(1 / expected + (0 if share < GAP_SHARE else spread**2 / cycles))
            is_long = (1 - share) * cycles >= self._least_missing
            if start and is_long and 1 - share >= STANDARD_ERRORS * error:
                found.append((slice(start, stop), float(share)))
            if stop == len(counts):
                break
        return _without_lulls(found, len(counts) / self._cycle)

    @cached_property
    def stretches(self) -> list[Stretch]:
        """In order of time."""
        edges = self._edges.tolist()
        return [Stretch(edges[steps.start], edges[steps.stop], share) for steps, share in self._thin_steps]

    @property
    def thin_end(self) -> Stretch | None:
        """A stretch after which contacts never resumed. It may be a real fall, or files that are yet to come."""
        return next((each for each in self.stretches if each.end == self._edges[-1]), None)

    def _observed_edges(self, below: float = THIN_SHARE) -> Floats:
        """The steps' edges on a clock that agrees with ours at the end.

        It slows with the contacts in a thin end, and in other stretches `below` this share.
        """
        lengths = np.diff(self._edges)
        if grain := self._history.grain:
            lengths[:] = grain
        for steps, share in self._thin_steps:
            counts = self._counts[steps]
            if self.is_whole if steps.stop == len(lengths) else share >= below:
                continue
            if grain:  # windows must stay whole numbers of it
                lengths[steps] *= counts > 0
            else:
                lengths[steps] = share * lengths[steps].sum() * counts / max(counts.sum(), 1)
        edges: Floats = self._edges[-1] - np.append(np.cumsum(lengths[::-1])[::-1], 0)
        return edges

    def observed(self, times: Array) -> Array:
        """These times without the unobserved time between them and the end."""
        if not self._thin_steps and not self._history.grain:
            return times
        moved: Array = times + np.interp(times, self._edges, self._observed_edges() - self._edges)
        return moved

    def observed_length(self, start: float, end: float) -> float:
        """Of a window that follows the record. Months differ in length, and dates rounded to them must not."""
        grain = self._history.grain
        return max(round((end - start) / grain), 1) * grain if grain else end - start

    def time_before_end(self, length: float) -> float:
        """The time from which so much was observed. A thin stretch that ended was, though it was slack."""
        observed, edges = self._history.end - length, self._observed_edges(below=GAP_SHARE)
        return float(observed + np.interp(observed, edges, self._edges - edges))

    def spoiling(self, start: float, end: float, below: float = GAP_SHARE) -> Stretch | None:
        """The latest stretch, of those `below` this share, that leaves too much of this window unobserved."""
        for each in reversed(self.stretches):
            is_real = self.is_whole and each is self.thin_end and not each.is_gap
            overlap = min(end, each.end) - max(start, each.start)
            if each.share < below and not is_real and overlap * (1 - each.share) > MOST_UNOBSERVED * (end - start):
                return each
        return None

    def volume(self) -> pd.DataFrame:
        """The contacts, and the members who had any, in each of up to 25 periods."""
        history, clock = self._history, self._clock
        edges = np.linspace(history.start, history.end, min(VOLUME_PERIODS // 2, len(self._edges)) + 1)
        if self._times.dtype.kind == "i" and not clock.has_calendar:  # each period must hold as many whole numbers
            width = np.ceil(history.length / VOLUME_PERIODS)
            edges = np.append(np.arange(history.start, history.end, width), history.end)
        if clock.has_calendar:
            first, last = (pd.Timestamp(clock.moment(time)).tz_localize(None) for time in (history.start, history.end))
            for frequency in "DWMQY":
                if len(periods := pd.period_range(first, last, freq=frequency)) <= VOLUME_PERIODS:
                    break
            starts = [clock.time_of(period.start_time.timestamp()) for period in periods[1:]]
            edges = distinct(np.array([history.start, *starts, history.end]))
        source, target, _ = self._links.contacts()
        period = np.searchsorted(edges, self._times, side="right")
        is_active = np.zeros((len(edges) + 1, self._core + 1), bool)
        is_active[period, source] = is_active[period, np.minimum(target, self._core)] = True
        contacts, members = np.bincount(period, minlength=len(edges) + 1), is_active[:, :-1].sum(axis=1)
        return pd.DataFrame(
            {"start": edges[:-1], "end": edges[1:], "contacts": contacts[1:-1], "members": members[1:-1]}
        )

    @cached_property
    def quiet_members(self) -> list[QuietMember]:
        """Those whose share of the contacts fell to a twentieth, for longer than their habits explain."""
        members, counts, starts = self._by_member_and_cycle
        best = np.zeros((4, len(members)))  # the fall, its cycle, the contacts since, and the usual ones
        for cycle in range(FEWEST_CYCLES, len(starts) - FEWEST_QUIET_CYCLES + 1):
            is_quiet, since, usual = _quiet_from(counts, cycle)
            fall = np.where(is_quiet, usual / (since + 1), 0)
            best = np.where(fall > best[0], [fall, np.full(len(fall), cycle), since, usual], best)
        return [
            QuietMember(int(member), float(starts[int(cycle)]), int(since), float(usual))
            for member, (fall, cycle, since, usual) in zip(members, best.T, strict=True)
            if fall
        ]

    @property
    def share_who_return(self) -> float:
        """Of the members who have ever gone quiet. Staff who leave stay away, and a forum's regulars come back."""
        members, counts, starts = self._by_member_and_cycle
        was_quiet = np.zeros(len(members), bool)
        for cycle in range(FEWEST_CYCLES, len(starts) - FEWEST_QUIET_CYCLES):
            was_quiet |= _quiet_from(counts[:, : cycle + FEWEST_QUIET_CYCLES], cycle)[0]
        returned = np.setdiff1d(members[was_quiet], [quiet.member for quiet in self.quiet_members])
        return max(len(returned) / (len(returned) + len(self.quiet_members) + RETURNS_TO_BELIEVE), QUIET_SHARE)

    @cached_property
    def _by_member_and_cycle(self) -> tuple[Ints, Ints, Floats]:
        """The members with enough contacts to miss, their contacts in each sound cycle, and when those start."""
        is_sound = np.ones(len(self._counts), bool)
        for steps, _ in self._thin_steps:
            is_sound[steps] = False
        sound = np.flatnonzero(is_sound)
        cycles = min(len(sound) // self._cycle, MOST_CYCLES_FOR_QUIET)
        sound = sound[len(sound) - cycles * self._cycle :]
        cycle_of_step = np.full(len(self._edges) + 1, -1, np.int32)
        cycle_of_step[sound + 1] = np.arange(len(sound)) // self._cycle
        changes = np.flatnonzero(run_starts(cycle_of_step))  # far fewer edges to search
        cycle = cycle_of_step[changes][np.searchsorted(self._edges[changes[1:] - 1], self._times, side="right")]

        counted = (cycle >= 0) & ~self.is_mass_mail
        ends = np.concatenate([end[counted] for end in self._links.contacts()[:2]])
        is_member = ends < self._core
        ends, cycle = ends[is_member], np.tile(cycle[counted], 2)[is_member]
        is_busy = np.bincount(ends, minlength=self._core) >= FEWEST_MISSED_CONTACTS
        members = np.flatnonzero(is_busy)
        cells = (np.cumsum(is_busy)[ends] - 1) * cycles + cycle
        counts = np.bincount(cells[is_busy[ends]], minlength=len(members) * cycles)
        return members, counts.reshape(len(members), cycles), self._edges[sound[:: self._cycle]]


def _habit(messages: pd.DataFrame, size: str, by: str) -> Floats:
    """For each message, the size that is reached time and again among those that share `by` with it, or else 0."""
    habits = messages.sort_values(size).groupby(by).nth(-TIMES_IN_A_HABIT).set_index(by)[size]
    sizes: Floats = messages[by].map(habits).fillna(0).to_numpy(float)
    return sizes


def _without_lulls(stretches: list[tuple[slice, float]], cycles: float) -> list[tuple[slice, float]]:
    """Without the stretches that are at most twice as long as the silences that keep coming."""
    silences = sorted(steps.stop - steps.start for steps, share in stretches if share < GAP_SHARE)
    often = max(TIMES_IN_A_HABIT, int(cycles / CYCLES_BETWEEN_LULLS))
    lull = silences[-often] if len(silences) >= often else 0
    return [(steps, share) for steps, share in stretches if steps.stop - steps.start > 2 * lull]


def _quiet_from(counts: Ints, cycle: int) -> tuple[Mask, Ints, Floats]:
    """Which members are quiet from this cycle to the last, their contacts in that time, and their usual ones."""
    before, after = counts[:, max(cycle - CYCLES_BEFORE_QUIET, 0) : cycle], counts[:, cycle:]
    since, earlier = after.sum(axis=1), before.sum(axis=1)
    usual = earlier * since.sum() / max(earlier.sum(), 1)
    slack_cycles = np.sum(before <= QUIET_SHARE * earlier[:, None] / before.shape[1], axis=1)
    slack_share = (slack_cycles + 1) / (before.shape[1] + 2)
    is_no_accident = (slack_share <= 0.5) & (slack_share ** after.shape[1] < CHANCE_OF_AN_ACCIDENT)
    return is_no_accident & (usual >= FEWEST_MISSED_CONTACTS) & (since <= QUIET_SHARE * usual), since, usual


def _steps(times: Array, history: History, clock: Clock) -> tuple[Floats, int]:
    """The edges of the steps in which contacts are counted, up to the record's end, and the steps in a cycle."""
    if history.grain:
        dates = np.append(distinct(times[(history.start <= times) & (times < history.end)]), history.end)
        numbers = np.append(0, np.cumsum(np.maximum(np.round(np.diff(dates) / history.grain), 1)))
        return np.interp(np.arange(numbers[-1] + 1), numbers, dates), 1
    step, cycle = history.length / 364, 7  # as if it were a year
    if clock.per_second is not None and history.length >= FEWEST_CYCLES * 7 * DAY * clock.per_second:
        step = DAY * clock.per_second
    elif clock.per_second is not None and history.length >= DAY * clock.per_second:
        step, cycle = HOUR * clock.per_second, 24
    elif times.dtype.kind == "i":
        step = np.ceil(step)
    count = min(int(history.length / step) if step > 0 else 0, 100_000)
    return history.end - step * np.arange(count, -1, -1.0), cycle


def _usual(counts: Ints, cycle: int) -> tuple[Floats, float]:
    """The contacts to expect in each step, and by what share a cycle's usually differ from that."""
    padded = np.pad(counts.astype(float), (-len(counts) % cycle, 0)).reshape(-1, cycle)
    totals = pd.Series(padded.sum(axis=1))
    # Silent cycles count only where they are the rule, so that a long gap does not become usual.
    counted = totals.where(totals > 0) if totals.median() > 0 else totals
    width = CYCLES_FOR_USUAL if cycle > 1 else CYCLES_FOR_USUAL // 2
    level = counted.dropna().rolling(width, center=True, min_periods=1).median()
    level.iloc[-(width // 2) :] = counted.dropna().tail(width).median()
    level = level.reindex(totals.index).ffill().bfill()
    deviations = (counted / level - 1).abs()[level > 0]
    spread = 1.48 * deviations.median()  # a standard deviation that the stretches do not move
    usual = np.outer(level, padded.sum(axis=0) / max(totals.sum(), 1)).ravel()
    return usual[-len(counts) :], float(np.nan_to_num(spread))


def _runs_below(counts: Ints, bar: Floats) -> Iterator[tuple[int, int]]:
    """The ranges of steps over which the counts fall furthest short of the bar, by Page's cumulative sum."""
    shortfalls = (bar - counts).tolist()
    start = 0
    while start < len(shortfalls):
        total, most, stop = 0.0, 0.0, start + 1
        for step in range(start, len(shortfalls)):
            total += shortfalls[step]
            if total > most:
                most, stop = total, step + 1
            if total <= most / 2:
                break
        if most:
            yield start, stop
        start = stop
