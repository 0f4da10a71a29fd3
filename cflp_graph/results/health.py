"""Whether a record is sound."""

from dataclasses import dataclass

import pandas as pd

from ..analysis.successors import successors
from ..data.addresses import addresses_of
from ..data.clock import Clock
from ..data.health import Stretch
from ..data.snapshot import Snapshot
from ..messages import plural
from .base import Block, Result, Spelling
from .wording.forecast import thin_end

SHOWN_OF_EACH_KIND = 10
MERGE_ALIASES = "Check these likely new addresses, save them as a file, and merge them with load --append --aliases:"
COLUMNS = ["finding", "who", "start", "end", "detail"]
Finding = tuple[str, str | None, float, float, str]


@dataclass(frozen=True, repr=False, kw_only=True)
class Health(Result):
    """What is amiss in a record, from `Dataset.health`. Forecasts and their checks allow for the same findings.

    Attributes
    ----------
    dataset : str
        The dataset's name.
    start, end : float
        The span of the record in the data's own unit, without stray dates.
    clock : Clock
        Its `moment(time)` turns such a time into a date, where the data has a calendar.
    findings : pandas.DataFrame
        As `to_frame` gives them, with times in the data's own unit.
    aliases : pandas.DataFrame
        The likely new address of members who went quiet, as the `alias` of their `id`. Check it, and then give it to
        `Store.load` as `aliases`, with `append=True`.
    volume : pandas.DataFrame
        The `start` and `end` of each period, its `contacts`, and how many `members` had any.
    thin_end : Stretch or None
        The `start` of the time up to the end that has far fewer contacts than usual, and their `share`.
    sound : bool
        Whether there is no thin end.

    Examples
    --------
    >>> mail.health().sound
    True
    """

    dataset: str
    start: float
    end: float
    clock: Clock
    findings: pd.DataFrame
    aliases: pd.DataFrame
    volume: pd.DataFrame
    thin_end: Stretch | None

    @staticmethod
    def of(dataset: str, snapshot: Snapshot) -> "Health":
        """The findings on this `snapshot` of the `dataset` with that name."""
        history, clock = snapshot.history, snapshot.clock
        volume = snapshot.health.volume()
        addresses = addresses_of(snapshot)
        moved = successors(snapshot, addresses)
        findings = _findings(snapshot, addresses, moved)
        return Health(
            dataset=dataset,
            start=history.start,
            end=history.end,
            clock=clock,
            findings=pd.DataFrame(findings, columns=COLUMNS).astype({"start": float, "end": float}),
            aliases=pd.DataFrame({"alias": snapshot.ids[list(moved.values())], "id": snapshot.ids[list(moved)]}),
            volume=_dated(volume, clock),
            thin_end=snapshot.health.thin_end,
        )

    @property
    def sound(self) -> bool:
        return self.thin_end is None

    def to_frame(self) -> pd.DataFrame:
        """A row for each `finding`, with `who` it is about, its `start` and `end`, and a `detail` in words.

        A finding is "thin end", "gap", "thin stretch", "mass mail", "went quiet", "stray dates" or "rounded dates".
        """
        return _dated(self.findings, self.clock)

    def _summary(self, spell: Spelling) -> list[Block]:
        clock = self.clock

        def brief(times: pd.Series) -> list[str]:
            return [clock.show_briefly(time, self.end - self.start) for time in times]

        start, end = brief(pd.Series([self.start, self.end]))
        verdict = "Its end is sound." if self.thin_end is None else thin_end(self.thin_end, clock, spell)
        volume = self.volume.drop(columns="end")
        volume["start"] = brief(volume["start"].map(clock.time_of_moment))
        blocks: list[Block] = [f"The record of {self.dataset!r} runs from {start} to {end}. {verdict}", volume]
        if self.findings.empty:
            return [*blocks, "There is no gap, thin stretch or mass mail, and no member went quiet."]
        shown = self.findings.groupby("finding").head(SHOWN_OF_EACH_KIND)
        blocks.append(shown.assign(start=brief(shown["start"]), end=brief(shown["end"])))
        if more := len(self.findings) - len(shown):
            blocks.append(spell(f"--format csv has {plural(more, 'more finding')}."))
        if len(self.aliases):
            blocks += [spell(MERGE_ALIASES), self.aliases.to_csv(index=False, lineterminator="\n").strip()]
        return blocks


def _dated(frame: pd.DataFrame, clock: Clock) -> pd.DataFrame:
    return frame.assign(**{name: clock.moments(frame[name].to_numpy()) for name in ("start", "end")})


def _findings(snapshot: Snapshot, addresses: pd.Series, moved: dict[int, int]) -> list[Finding]:
    health, history, times = snapshot.health, snapshot.history, snapshot.links.times
    assert times is not None
    rows: list[Finding] = []
    for stretch in reversed(health.stretches):
        kind = "thin end" if stretch is health.thin_end else "gap" if stretch.is_gap else "thin stretch"
        rows.append((kind, None, stretch.start, stretch.end, f"{stretch.share:.0%} of the usual contacts"))
    for mail in reversed(health.mass_mail):
        rows.append(
            ("mass mail", snapshot.ids[mail.sender], mail.time, mail.time, plural(mail.recipients, "recipient"))
        )
    for quiet in sorted(health.quiet_members, key=lambda each: -each.since):
        detail = f"{plural(quiet.contacts, 'contact')}, for a usual {quiet.usual:,.0f}"
        if (address := addresses.get(quiet.member)) and address != snapshot.ids[quiet.member]:
            detail = f"{address}: {detail}"
        if quiet.member in moved:
            detail += f"; perhaps now {addresses[moved[quiet.member]]}"
        rows.append(("went quiet", snapshot.ids[quiet.member], quiet.since, history.end, detail))
    for strays in (times[times >= history.end], times[times < history.start]):
        if len(strays):
            rows.append(("stray dates", None, strays.min(), strays.max(), plural(len(strays), "contact")))
    if history.grain:
        rows.append(("rounded dates", None, history.start, history.end, snapshot.clock.show_length(history.grain)))
    return rows
