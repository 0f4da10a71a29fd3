"""The report's way to put times, shares and differences. A time without a calendar is told from the record's end."""

import pandas as pd

from ..analysis.paired import Gain
from ..data.clock import Clock
from ..results import Prediction
from ..results.wording import fringe_advice
from ..results.wording.forecast import percent


def deadline(prediction: Prediction) -> str | None:
    """When the forecast ends, to follow a verb."""
    window, clock = prediction.window, prediction.clock
    if window is None:
        return None
    if clock.has_calendar:
        return f"by {clock.show_briefly(window.end, window.length)}"
    return f"in the next {clock.show_length(window.length)}"


def moment(time: pd.Timestamp | float, prediction: Prediction) -> str:
    """A time in the record that a forecast follows."""
    window, clock = prediction.window, prediction.clock
    assert window is not None
    if isinstance(time, pd.Timestamp):
        return clock.show_briefly(clock.time_of(time.timestamp()), window.length)
    return before_end(time, window.start, clock)


def before_end(time: float, end: float, clock: Clock) -> str:
    return f"{clock.show_length(end - time)} before the end" if time < end else "the end"


def share(value: float) -> str:
    if pd.isna(value):
        return "–"
    return "100%" if value == 1 else percent(value, 0)


def signed(difference: float) -> str:
    return f"{round(difference, 3) + 0:+.3f}"


def interval(gain: Gain) -> str:
    return f"{signed(gain.low)} to {signed(gain.high)}"


def sureness(gain: Gain) -> str:
    return fringe_advice.sureness(gain).capitalize() if gain.sign else "Not sure"
