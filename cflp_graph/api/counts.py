"""Options that say how many."""

from numbers import Integral

from ..errors import InputError


def checked_count(count: int, option: str) -> int:
    if not isinstance(count, Integral) or isinstance(count, bool):
        raise InputError(f"{option} is a whole number, not {count!r}.")
    if count < 1:
        raise InputError(f"{option} must be at least 1, not {count}.")
    return int(count)
