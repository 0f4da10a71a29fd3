"""Kinds of pairs, horizons and calendars through the store."""

import pandas as pd
import pytest
from graphs import contacts

import cflp_graph as cflp

DAY = 86_400
NEW_YEAR = 1_704_067_200  # 2024


def daily(scale=1, start=NEW_YEAR):
    """A thousand days of contacts."""
    return contacts(rows=3000).assign(time=lambda rows: (start + rows["time"] * DAY) * scale)


@pytest.mark.parametrize("pairs", ["core", "fringe", "existing", "fading"])
def test_every_spelling_of_time_gives_one_answer(store, pairs):
    rows = contacts(core=60, rows=3000).assign(time=lambda rows: NEW_YEAR + rows["time"] * DAY)
    spellings = [
        (rows.assign(time=pd.to_datetime(rows["time"], unit="s")), None),
        (rows, None),
        (rows.assign(time=rows["time"] * 1000), None),
        (rows.assign(time=rows["time"] - NEW_YEAR), "2024-01-01"),
    ]
    results = [
        store.load("net", each, core_match="^c", epoch=epoch, replace=True).evaluate(
            "ra", pairs=pairs, horizon="3mo", cutoff="2025-03-01"
        )
        for each, epoch in spellings
    ]
    assert all(result.to_frame().equals(results[0].to_frame()) for result in results)
    assert all("2025-03-01" in str(result) for result in results)
    assert store.query("links-by-month", {"dataset": "net"})["month"][0] == "2024-01"


@pytest.mark.parametrize("pairs", ["core", "existing", "fading"])
def test_stray_late_dates_change_nothing(store, pairs):
    strays = pd.DataFrame({"source": ["c1", "c2", "c3"], "target": ["c2", "f4", "f-new"]})
    strays["time"] = [NEW_YEAR + days * DAY for days in (1900, 2500, 9000)]
    one, other = (
        store.load("net", rows, core_match="^c", replace=True).predict(score="ra", pairs=pairs, horizon="60d")
        for rows in (daily(), pd.concat([daily(), strays]))
    )
    assert one.window == other.window and one.to_frame().equals(other.to_frame())
    assert one.check.to_frame().equals(other.check.to_frame())


def test_a_horizon_that_the_history_cannot_support_is_refused(store):
    dataset = store.load("net", daily(), core_match="^c")
    with pytest.raises(cflp.InputError, match=r"2 years needs 4 years of history"):
        dataset.predict(horizon="2y")
    with pytest.raises(cflp.InputError, match="The record ends on 2026-09-26"):
        dataset.evaluate(horizon="90d", cutoff="2026-09-01")
    with pytest.raises(cflp.InputError, match=r"20 windows of 90 days need .* fewer `windows`"):
        dataset.evaluate(horizon="90d", windows=20)
    for count in ("windows", "trials"):
        with pytest.raises(cflp.InputError, match=r"whole number, not 2\.5"):
            dataset.evaluate(**{count: 2.5})


def test_a_saved_backtest_shows_its_horizon_and_windows(store):
    dataset = store.load("net", daily(), core_match="^c")
    dataset.evaluate("ra", horizon="200d", windows=2, save=True)
    assert store.runs("net")[["horizon", "windows"]].to_numpy().tolist() == [["200d", 2]]


def test_two_mode_data_refuses_the_scores_that_are_always_zero(store):
    purchases = pd.DataFrame([(user, (user * step) % 11) for user in range(12) for step in range(1, 5)])
    shop = store.load("shop", purchases.set_axis(["user_id", "item_id"], axis=1))
    with pytest.raises(cflp.InputError, match="ra is 0 for every pair of two-mode data"):
        shop.predict(score="ra")
    assert shop.predict(3, score="lp", check=False).to_frame()["score"].min() > 0
