"""End promptly on Ctrl-C. The store survives any sudden end, so nothing needs to be waited for."""

import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from .output import Status, complain

SECONDS_TO_UNWIND = 1.0

_leaving = threading.Lock()


def leave() -> NoReturn:
    from rich.console import Console

    _leaving.acquire()  # the watcher may come here too
    Console(stderr=True).show_cursor()  # a progress bar may have hidden it
    complain("Interrupted. Nothing is left half-changed.")
    os._exit(Status.INTERRUPTED)


@contextmanager
def ending_quietly() -> Iterator[None]:
    """Ctrl-C may strike anywhere, as inside a lock or the driver, so the errors that follow it mean nothing."""
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        if not interrupted:  # a second would cut the tidying short
            interrupted = True
            sys.unraisablehook = lambda _: None
            threading.excepthook = lambda _: None
            raise KeyboardInterrupt

    before = signal.getsignal(signal.SIGINT)
    if before is not signal.SIG_IGN:  # as it is in a script's background job
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        if interrupted:
            leave()
        signal.signal(signal.SIGINT, before)


@contextmanager
def watching() -> Iterator[None]:
    """Python acts on a signal only between calls, and one sort or eigensolver can take a minute."""
    receiver, sender = socket.socketpair()

    def watch() -> None:
        with receiver:
            while number := receiver.recv(1):
                if number[0] == signal.SIGINT:
                    time.sleep(SECONDS_TO_UNWIND)
                    leave()

    with sender:
        sender.setblocking(False)
        before = signal.set_wakeup_fd(sender.fileno())
        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            signal.set_wakeup_fd(before)
