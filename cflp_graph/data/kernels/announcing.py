"""Say so when numba compiles, since the first command after installing is otherwise silently slow."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from numba.core import event

from ...messages import note


@cache
def _announce() -> None:
    note("Compiling the fast loops. This takes a few seconds, once for each kind of analysis.")


class _Listener(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("cflp_graph."):
            _announce()

    def on_end(self, _ended: Any) -> None:
        pass


def announcing() -> AbstractContextManager[object]:
    context: AbstractContextManager[object] = event.install_listener("numba:compile", _Listener())
    return context
