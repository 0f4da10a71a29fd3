"""Times as people read them."""

import datetime

from ..errors import InputError


def show_time(value: float, *, dates: bool) -> str:
    if not dates:
        return f"{value:.15g}"
    try:
        moment = datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=float(value))
    except OverflowError as error:
        raise InputError(
            f"A time of {value:.15g} seconds from 1970 is outside the calendar. "
            "Are some times in another unit, such as milliseconds?"
        ) from error
    return moment.isoformat(sep=" ", timespec="seconds").removesuffix(" 00:00:00")
