"""Spread independent work over this machine's cores, or over an executor's workers.

The pieces never depend on the number of workers, and results come in order, so neither does any figure.
"""

import functools
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, ClassVar, TypeVar, cast

from .errors import InputError

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[str, float], AbstractContextManager[Callable[[float], None]]]

TASKS_PER_THREAD = 4
REMOTE_TASKS = 256
MOST_SIDE_BY_SIDE = 3
"""More would take memory, and only wait for the GIL."""


class cached_property(functools.cached_property[Result]):
    """Worked out once for each object. Python 3.11's makes the threads of all objects take turns."""

    _locks: ClassVar[dict[tuple[int, object], threading.Lock]] = {}

    def __get__(self, instance: object, owner: type | None = None) -> Result:  # type: ignore[override]
        if instance is None:
            return self  # type: ignore[return-value]
        key, values = (id(instance), self), vars(instance)
        try:
            with self._locks.setdefault(key, threading.Lock()):
                if self.attrname not in values:
                    values[str(self.attrname)] = self.func(instance)
        finally:
            self._locks.pop(key, None)
        return cast(Result, values[str(self.attrname)])


def _no_progress(_label: str, _total: float) -> AbstractContextManager[Callable[[float], None]]:
    return nullcontext(lambda _: None)


@dataclass(frozen=True)
class _Setting:
    executor: Any = None
    progress: Progress = _no_progress
    abandoned: tuple[threading.Event, ...] = ()
    """In a worker thread, one for each pool that it is within. Its own work stops once any is set, as by Ctrl-C."""
    may_spread: bool = True


_setting = ContextVar("workers", default=_Setting())  # noqa: B039 (it is frozen)


@contextmanager
def using(executor: Any = None, progress: Progress = _no_progress) -> Iterator[None]:
    """Within this, work goes to `executor` (an Executor or a Dask Client), if there is one."""
    token = _setting.set(_Setting(executor, progress))
    try:
        yield
    finally:
        _setting.reset(token)


def thread_count() -> int:
    if given := os.environ.get("CFLP_THREADS"):
        if not given.isdecimal() or int(given) < 1:
            raise InputError(f"CFLP_THREADS must be a whole number from 1, not {given!r}.")
        return int(given)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def each(
    work: Callable[[Shared, Item], Result],
    shared: Shared,
    items: Sequence[Item],
    label: str,
    *,
    threads: bool = True,
    remote: bool = True,
    nested: bool = False,
) -> Iterator[Result]:
    """`work(shared, item)` for each item. Unless it is `nested`, calls within it do not spread their own items."""
    setting = _setting.get()
    results: Iterator[Result]
    may_spread = setting.may_spread and len(items) > 1
    if may_spread and setting.executor is not None and remote:
        results = _remotely(setting.executor, work, shared, items)
    elif may_spread and threads:
        results = _in_threads(partial(work, shared), items, nested)
    else:
        results = map(partial(work, shared), items)
    with setting.progress(label, len(items)) as advance:
        for result in results:
            if any(event.is_set() for event in setting.abandoned):
                raise CancelledError
            advance(1)
            yield result


def side_by_side(calls: Sequence[Callable[[], Any]], *, threads: bool = True) -> list[Any]:
    """Their results. Each still spreads its own work, so no core idles while the longest goes on."""
    threads = threads and _setting.get().executor is None
    return list(each(lambda _, call: call(), None, calls, "Learning", threads=threads, nested=True, remote=False))


def fills_cores(jobs: int) -> bool:
    """Whether whole jobs keep the cores busy. If not, it is better to spread the blocks inside each."""
    return jobs >= TASKS_PER_THREAD * thread_count()


@cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401 (loaded now, so that its BLAS is found as well as numpy's)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


class _OneBlasThread:
    """The limit is the whole process's, so of the threads that want it, the first sets it and the last lifts it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._limit: AbstractContextManager[object] = nullcontext()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit = _blas().limit(limits=1)
                # From 3.8, threadpoolctl lets no other thread lift it until this one has left a `with`.
                with _blas().limit():
                    pass
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                with self._limit:  # lifted on leaving
                    pass


_one_blas_thread = _OneBlasThread()


def one_blas_thread() -> AbstractContextManager[None]:
    """Our products are small, so BLAS's own threads would only spin: between them, or against our threads."""
    return _one_blas_thread


def _in_threads(work: Callable[[Item], Result], items: Sequence[Item], nested: bool) -> Iterator[Result]:
    abandoned = threading.Event()
    count = min(thread_count(), MOST_SIDE_BY_SIDE) if nested else thread_count()
    setting = _Setting(abandoned=(*_setting.get().abandoned, abandoned), may_spread=nested)
    pool = ThreadPoolExecutor(count, initializer=_setting.set, initargs=(setting,))
    try:
        with one_blas_thread():
            yield from in_order(lambda item: pool.submit(work, item), items, TASKS_PER_THREAD * count)
    finally:
        abandoned.set()
        pool.shutdown(wait=False, cancel_futures=True)


def _remotely(
    executor: Any, work: Callable[[Any, Item], Result], shared: Any, items: Sequence[Item]
) -> Iterator[Result]:
    client = getattr(executor, "_client", executor)  # Dask's Executor wraps its Client
    if hasattr(client, "scatter"):
        # As a task's result, not scattered: it reaches each worker once, and is remade if its holders die.
        shared = client.submit(_Parcel.open, _Parcel(shared), pure=False)
        return in_order(lambda item: client.submit(work, shared, item, pure=False), items, REMOTE_TASKS)
    return in_order(partial(executor.submit, work, shared), items, REMOTE_TASKS)


class _Parcel:
    """Keeps Dask from searching through what it holds."""

    def __init__(self, content: Any) -> None:
        self.content = content

    def open(self) -> Any:
        return self.content


def in_order(submit: Callable[[Item], Any], items: Iterable[Item], in_flight: int) -> Iterator[Any]:
    """The result of the future `submit(item)` for each item, in order.

    At most `in_flight` are submitted ahead, so that results do not fill the memory. Those not yet begun are
    cancelled when one fails or the caller stops.
    """
    waiting: deque[Any] = deque()
    try:
        for item in items:
            waiting.append(submit(item))
            if len(waiting) >= in_flight:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()
