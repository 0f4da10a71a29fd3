"""Match a name that the user typed to one that exists."""

import difflib
import re
from collections.abc import Iterable

import pandas as pd

from ..errors import InputError

MOST_LISTED = 25


def simplified(name: str) -> str:
    """A name without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def listed(names: Iterable[str]) -> str:
    names = list(names)
    return ", ".join(names[:MOST_LISTED]) + (", …" if len(names) > MOST_LISTED else "")


def find_name(given: str, known: Iterable[str], kind: str, also: str = "") -> str:
    known = list(known)
    if given in known:
        return given
    alike = [name for name in known if simplified(name) == simplified(given)]
    if len(alike) == 1:
        return alike[0]
    choices = f"Choose from: {listed(known)}" if known else "There are none"
    if also:
        choices += f", {also}"
    raise InputError(f"There is no {kind} {given!r}. {choices}.")


def find_node(given: str, known: pd.Index, place: str) -> int:
    """The number of an id, which may be typed in another letter case. `place` is where the `known` ids are."""
    if given in known:
        return int(known.get_loc(given))
    ids = known.tolist()
    alike = [index for index, id in enumerate(ids) if id.casefold() == given.casefold()]
    if len(alike) == 1:
        return alike[0]
    message = f"{given!r} is not in {place}."
    if close := difflib.get_close_matches(given, ids[:20_000], n=1):
        message += f" Did you mean {close[0]!r}?"
    raise InputError(message)
