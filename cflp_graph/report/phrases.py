"""The report's way to put times and shares. A time without a calendar is told from the record's end."""

import pandas as pd

from ..data.clock import Clock
from ..results import Prediction
from ..results.wording.forecast import percent
from ..splits.task import Window


def deadline(prediction: Prediction) -> str | None:
    """When the forecast ends, to follow a verb."""
    window, clock = prediction.window, prediction.clock
    if window is None:
        return None
    if clock.has_calendar:
        return f"by {clock.show_briefly(window.end, window.length)}"
    return f"in the next {clock.show_length(window.length)}"


def moment(time: pd.Timestamp | float, window: Window | None, clock: Clock) -> str:
    """A time in the record that a forecast for `window` follows."""
    assert window is not None
    if isinstance(time, pd.Timestamp):
        time = clock.time_of(time.timestamp())
    if clock.has_calendar:
        return clock.show_briefly(time, window.length)
    return f"{clock.show_length(window.start - time)} before the end" if time < window.start else "the end"


def share(value: float) -> str:
    if pd.isna(value):
        return "–"
    return "100%" if value == 1 else percent(value, 0)
