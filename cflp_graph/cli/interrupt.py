"""End promptly on Ctrl-C. The store survives any sudden end, so nothing needs to be waited for."""

import os
import signal
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from .output import say

STATUS = 130
SECONDS_TO_UNWIND = 1.0


def leave() -> NoReturn:
    from rich.console import Console

    Console(stderr=True).show_cursor()  # a progress bar may have hidden it
    say("Interrupted. Nothing is left half-changed.")
    os._exit(STATUS)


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
