import datetime

import numpy as np
import pytest
from graphs import rng

from cflp_graph import InputError
from cflp_graph.data.clock import DAY, Clock
from cflp_graph.data.history import History
from cflp_graph.splits.horizons import Horizon

JULY = 993_945_600  # the first, in 2001


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1000, 0), (1, 62_167_219_200), (10**6, 0)])
@pytest.mark.parametrize(
    ("given", "end"),
    [("36h", "07-02 12:00:00"), ("2 Weeks", "07-15"), ("3mo", "10-01"), (datetime.timedelta(days=90), "09-29")],
)
def test_numeric_times_take_a_calendar_horizon(scale, shift, given, end):
    start = JULY * scale + shift
    clock = Clock.of(np.array([start]), dates=False, epoch="0000-01-01" if shift else None)
    assert clock.show(Horizon.read(given, clock).after(start)) == f"2001-{end}"


@pytest.mark.parametrize(
    ("given", "clock", "message"),
    [
        ("90d", Clock(), "plain numbers"),
        (90, Clock(1, 0), "needs a unit"),
        ("3m", Clock(1, 0), "such as"),
        (-1, Clock(), "such as"),
    ],
)
def test_a_doubtful_horizon_is_refused(given, clock, message):
    with pytest.raises(InputError, match=message):
        Horizon.read(given, clock)


def test_a_default_horizon_is_round():
    assert str(Horizon.round_for(900 * DAY, Clock(1, 0))) == "90 days"
    assert Horizon.round_for(1900, Clock()).length == 200


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("size", [300, 30_000])
def test_strays_move_neither_end_of_the_record(seed, size):
    days = rng(seed).integers(400, size=size)
    times = JULY + days[days % 7 < 5] * DAY + rng(seed).integers(DAY // 3, size=np.sum(days % 7 < 5))
    strays = JULY + np.array([-9000, 700, 1500, 1501, 8000]) * DAY
    assert History.of(np.append(times, strays)) == History.of(times) == History(times.min(), times.max() + 1)
