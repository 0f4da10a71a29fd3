"""Notes and progress bars. Both go to standard error, never among the results."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

QUIET_SECONDS = 1.0
SECONDS_BETWEEN_LINES = 10.0

logger = logging.getLogger("cflp_graph")


def note(text: str) -> None:
    """Tell the user something. Python shows this level even when logging is not set up."""
    logger.warning("%s", text)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@cache
def _bars() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)


@contextmanager
def progress(label: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yield `advance(amount)`. Slow work gets a bar in a terminal, and an occasional line elsewhere."""
    terminal = sys.stderr.isatty()
    due = time.monotonic() + (QUIET_SECONDS if terminal else SECONDS_BETWEEN_LINES)
    done, bar = 0.0, None

    def advance(amount: float) -> None:
        nonlocal done, due, bar
        done += amount
        if time.monotonic() < due:
            return
        if not terminal:
            note(f"{label}: {min(done / max(total, 1), 1):.0%}")
            due = time.monotonic() + SECONDS_BETWEEN_LINES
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
