"""Times as people read them."""

import datetime


def show_time(value: float, *, dates: bool) -> str:
    if not dates:
        return f"{value:.15g}"
    moment = datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=float(value))
    return moment.isoformat(sep=" ", timespec="seconds").removesuffix(" 00:00:00")
