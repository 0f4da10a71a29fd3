"""Notes and progress bars. Both go to standard error, never among the results."""

import logging
import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from keyword import iskeyword
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

QUIET_SECONDS = 1.0

logger = logging.getLogger("cflp_graph")


_FLAGS = (
    "all-recorded", "append", "core-recorded", "day-first", "giant-component", "header", "overwrite", "pnr",
    "pnr-published", "published", "replace", "save", "two-mode", "write", "write-back",
)  # fmt: skip
_OPPOSITES = {
    "month-first": "day_first",
    "no-check": "check",
    "no-header": "header",
    "one-mode": "two_mode",
    "undirected": "directed",
}
_WORDS = "all|auto|none|random|temporal|core|fringe|existing|fading|edges|matrix|adjacency|earliest|skip"
_OPTION = re.compile(
    rf"""
    (?<!\w)'[^'\n]*'(?!\w)            # the user's own text
    | \bcflp\ [a-z]+\ .*?(?=\.\s|$)   # a whole command
    | (?<![\w/-])--(?P<name>[a-z]+(?:-[a-z]+)*)(?![\w-])
      (?:\ (?P<value>\d+(?!\w)|\d+[a-z]+\b|(?:{_WORDS})\b|'[^'\n]*'))?
    """,
    re.VERBOSE | re.MULTILINE,
)


def in_python(text: str) -> str:
    """Messages name options as the command line does. This turns `--core-top` into `core_top`, and so on."""
    return _OPTION.sub(_as_keyword, text)


def _as_keyword(option: re.Match[str]) -> str:
    name, value = option["name"], option["value"]
    if name is None:
        return option[0]
    after = f" {value}" if value else ""
    if name in _OPPOSITES:
        return f"`{_OPPOSITES[name]}=False`{after}"
    keyword = name.replace("-", "_")
    if name in _FLAGS:
        return f"`{keyword}=True`{after}"
    if iskeyword(keyword):
        keyword += "_"
    if value is None:
        return f"`{keyword}`"
    literal = value if value.isdecimal() else repr(value.strip("'"))
    return f"`{keyword}={literal}`"


def note(text: str) -> None:
    """Tell the user something. Python shows this level even when logging is not set up."""
    logger.warning("%s", in_python(text), extra={"for_command_line": text})


@contextmanager
def held_notes() -> Iterator[list[logging.LogRecord]]:
    """Keep back the notes of an attempt, which may yet be given up."""
    held: list[logging.LogRecord] = []

    def hold(record: logging.LogRecord) -> bool:
        held.append(record)
        return False

    logger.addFilter(hold)
    try:
        yield held
    finally:
        logger.removeFilter(hold)


def joined(names: Sequence[str], conjunction: str) -> str:
    *others, last = names
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@cache
def _bars() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)


@contextmanager
def progress(label: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yield `advance(amount)`. Slow work gets a bar in a terminal, unless notes are silenced."""
    is_watched = sys.stderr.isatty() and logger.isEnabledFor(logging.WARNING)
    due = time.monotonic() + QUIET_SECONDS
    done, bar = 0.0, None

    def advance(amount: float) -> None:
        nonlocal done, bar
        done += amount
        if not is_watched or time.monotonic() < due:
            return
        if bar is None:
            bar = _bars().add_task(label, total=total)
            _bars().start()
        _bars().update(bar, completed=done)

    try:
        yield advance
    finally:
        if bar is not None:
            _bars().remove_task(bar)
            if not _bars().tasks:
                _bars().stop()
