"""Forecasts on untidy histories: a whole list's probabilities must add up to about its hits."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from graphs import rng

from cflp_graph import InputError
from cflp_graph.analysis.outcomes import Status, StoredList, outcome_of
from cflp_graph.api.task_options import TaskOptions
from cflp_graph.data.arrays import key_pairs
from cflp_graph.data.clock import DAY, Clock
from cflp_graph.data.links import Links
from cflp_graph.data.network import text_index
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.results import Health
from cflp_graph.scores.auto import AUTO
from cflp_graph.splits.task import PairKind, Task

MEMBERS, NODES = 100, 900
ORIGIN = 1_672_531_200  # 2023-01-01
END = 547  # in days, which is 2024-07-01


@cache
def steady():
    """Ties of very different strengths, which keep forming, in contact on weekdays. Times are in days."""
    generator = rng(1)
    source = generator.integers(MEMBERS, size=6_000)
    colleague = (source + generator.geometric(0.05, len(source))) % MEMBERS
    outsider = MEMBERS + (7 * source + generator.geometric(0.03, len(source))) % (NODES - MEMBERS)
    target = np.where(generator.random(len(source)) < 0.4, colleague, outsider)
    born = generator.uniform(-200, END + 100, len(source))
    lives = generator.exponential(400, len(source))
    tie = np.repeat(np.arange(len(source)), generator.poisson(lives * generator.lognormal(-2.7, 1, len(source))))
    days = born[tie] + lives[tie] * generator.random(len(tie))
    contacts = pd.DataFrame({"source": source[tie], "target": target[tie], "day": days})
    return contacts[(days >= 0) & ((days - 1) % 7 < 5)]


def snapshot_of(contacts):
    times = (ORIGIN + contacts["day"].to_numpy() * DAY).astype(np.int64)
    links = Links.from_contacts(contacts["source"].to_numpy(), contacts["target"].to_numpy(), times)
    return Snapshot(text_index(range(NODES)), MEMBERS, links, clock=Clock(1, 0))


def thinned(start, end, share):
    contacts = steady()
    return contacts[~contacts["day"].between(start, end) | (rng().random(len(contacts)) < share)]


def with_mass_mail(day):
    mail = pd.DataFrame({"source": 0, "target": range(1, MEMBERS), "day": day})
    return pd.concat([steady(), mail])


def few_mailboxes(start, end):
    contacts = steady()
    return contacts[~contacts["day"].between(start, end) | (contacts[["source", "target"]] < 15).any(axis=1)]


def without_member(member, since):
    contacts = steady()
    return contacts[(contacts["day"] < since) | (contacts[["source", "target"]] != member).all(axis=1)]


def by_month():
    dates = pd.to_datetime(steady()["day"], unit="D", origin="2023-01-01").dt.to_period("M").dt.start_time
    return steady().assign(day=(dates - pd.Timestamp("2023-01-01")).dt.days)


HISTORIES = {
    "steady": steady,
    "mass mail on the last day": lambda: with_mass_mail(END - 0.01),
    "mass mail three weeks ago": lambda: with_mass_mail(END - 20),
    "a month never appended": lambda: thinned(END - 40, END - 10, 0),
    "a month never appended, and then two days": lambda: thinned(END - 34, END - 4, 0),
    "a holiday": lambda: thinned(END - 20, END - 6, 0.03),
    "a thin last month": lambda: thinned(END - 30, END, 0.3),
    "a few mailboxes of the last month": lambda: few_mailboxes(END - 30, END),
    "dates rounded to the month": by_month,
}


def past_of(contacts, end=END):
    return snapshot_of(contacts[contacts["day"] < end])


def forecast(contacts, kind, horizon="1mo", end=END):
    """Every candidate, with its probability and whether it hit."""
    past = past_of(contacts, end)
    window = TaskOptions(horizon=horizon).next_window(past, kind)
    scorer = AUTO.scorer(past, Task(forecast=True, pairs=kind, window=window), rng())
    first, second = scorer.candidates.block(0, MEMBERS)
    future = snapshot_of(contacts).links
    met = future.keys[future.count_between(window.start, window.end) > 0]
    in_contact = pd.MultiIndex.from_arrays([first, second]).isin(list(zip(*key_pairs(met), strict=True)))
    hit = ~in_contact if kind is PairKind.FADING else in_contact
    return pd.DataFrame({"first": first, "second": second, "probability": scorer.pairs(first, second), "hit": hit})


@pytest.mark.parametrize("kind", list(PairKind))
@pytest.mark.parametrize("history", HISTORIES)
def test_a_whole_list_expects_about_its_hits(history, kind):
    rows = forecast(HISTORIES[history](), kind, "2mo" if kind in (PairKind.CORE, PairKind.FRINGE) else "1mo")
    assert 1 / 1.5 < rows["probability"].sum() / rows["hit"].sum() < 1.5


@pytest.mark.parametrize(("end", "horizon"), [(425, "1mo"), (397, "1mo"), (397, "30d"), (END, None)])
def test_a_window_holds_whole_months_of_monthly_dates(end, horizon):
    rows = forecast(by_month(), PairKind.FADING, horizon, end - 1)
    assert 1 / 1.5 < rows["probability"].sum() / rows["hit"].sum() < 1.5


def test_a_horizon_that_falls_between_rounded_dates_is_refused():
    with pytest.raises(InputError, match="rounded to 30 days"):
        forecast(by_month(), PairKind.FADING, "10d")


@pytest.mark.parametrize("kind", [PairKind.CORE, PairKind.FRINGE, PairKind.EXISTING])
def test_a_member_who_left_is_expected_to_have_hardly_a_contact(kind):
    rows = forecast(without_member(5, END - 28), kind)
    assert rows.query("first == 5 or second == 5")["probability"].sum() < 1


def findings(contacts):
    health = Health.of("mail", past_of(contacts))
    return health, health.findings.assign(**{end: (health.findings[end] - ORIGIN) / DAY for end in ("start", "end")})


@pytest.mark.parametrize(
    ("contacts", "finding", "who", "start", "end"),
    [
        (lambda: thinned(300, 330, 0), "gap", None, 300, 330),
        (lambda: thinned(200, 290, 0), "gap", None, 200, 290),
        (lambda: thinned(300, 330, 0.4), "thin stretch", None, 300, 330),
        (lambda: thinned(END - 30, END, 0.3), "thin end", None, END - 30, END),
        (lambda: few_mailboxes(END - 30, END), "thin end", None, END - 30, END),
        (lambda: with_mass_mail(400), "mass mail", "0", 400, 400),
        (lambda: without_member(5, 450), "went quiet", "5", 450, END),
    ],
)
def test_health_finds_what_was_planted_and_nothing_else(contacts, finding, who, start, end):
    health, rows = findings(contacts())
    (row,) = rows.itertuples()
    assert (row.finding, row.who) == (finding, who)
    assert (row.start, row.end) == pytest.approx((start, end), abs=7 if who else 3)
    assert health.sound == (finding != "thin end")
    assert health.volume["contacts"].sum() == len(past_of(contacts()).links.times)


def test_a_steady_record_and_a_regular_newsletter_are_sound():
    assert findings(steady())[1].empty
    assert findings(pd.concat([with_mass_mail(day) for day in range(1, END, 28)]))[1].empty


def checked(contacts, as_of=None):
    start, until = ORIGIN + (END - 30) * DAY, ORIGIN + END * DAY
    rows = pd.DataFrame({"source": ["0"], "target": ["1"], "probability": [0.5]})
    now = past_of(contacts)
    stored = StoredList(rows=rows, pairs=PairKind.EXISTING, start=start, until=until)
    return outcome_of(stored, now if as_of is None else now.as_of(ORIGIN + as_of * DAY))


def test_a_run_closes_once_its_window_is_whole():
    assert checked(steady()).status is Status.CLOSED  # though the month ends with a weekend
    assert checked(steady(), as_of=END - 15).elapsed == 0.5
    assert checked(thinned(END - 6, END, 0)).status is Status.OPEN
    partly = checked(few_mailboxes(END - 30, END))
    assert (partly.status, partly.gap.share < 0.4) == (Status.OPEN, True)
    assert checked(few_mailboxes(END - 30, END), as_of=END).status is Status.CLOSED
    assert checked(thinned(END - 25, END - 10, 0)).status is Status.NOT_COVERED


def health_of(times, clock):
    generator = rng()
    source = generator.integers(30, size=len(times))
    target = (source + generator.geometric(0.1, len(times))) % 200
    links = Links.from_contacts(source, target, np.asarray(times, np.int64))
    return Health.of("even", Snapshot(text_index(range(200)), 30, links, clock=clock))


def office_hours(days):
    workdays = [day for day in range(days) if day % 7 < 5]
    return np.repeat(workdays, 200) * DAY + rng().integers(9 * 3600, 17 * 3600, 200 * len(workdays))


@pytest.mark.parametrize(
    ("times", "clock"),
    [
        (office_hours(19), Clock(1, 0)),
        (office_hours(82), Clock()),
        (np.zeros(500), Clock()),
        (np.repeat([2000, 2001, 2002], 1000), Clock()),
        *((rng(seed).uniform(0, 700 * DAY, 50), Clock(1, 0)) for seed in range(8)),
    ],
)
def test_weekends_coarse_times_and_sparse_records_are_no_findings(times, clock):
    assert health_of(times, clock).findings.empty


def test_a_gap_stands_out_among_the_weekends_of_plain_numbers():
    times = office_hours(82)
    health = health_of(times[(times < 35 * DAY) | (times > 49 * DAY)], Clock())
    assert health.findings["finding"].tolist() == ["gap"]


def test_the_volume_of_years_is_by_whole_years():
    assert health_of(np.repeat(np.arange(2000, 2020), 50), Clock()).volume["start"].tolist() == [*range(2000, 2020)]
