import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import scipy.linalg  # noqa: F401 (so that its BLAS is loaded before the limits are set)
from threadpoolctl import threadpool_info, threadpool_limits

from cflp_graph import workers


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_fits_that_overlap_keep_blas_to_one_thread_until_the_last_ends():
    with threadpool_limits(2, user_api="blas"):
        before = blas_threads()
        earlier = workers.one_blas_thread()
        earlier.__enter__()
        with workers.one_blas_thread():
            earlier.__exit__(None, None, None)
            assert blas_threads() <= {1}
        assert blas_threads() == before


def test_the_limit_is_lifted_by_another_thread_than_the_one_that_set_it():
    before = blas_threads()
    with ThreadPoolExecutor(1) as other:
        for _ in range(2):
            other.submit(workers.one_blas_thread().__enter__).result()
            with workers.one_blas_thread():
                other.submit(workers.one_blas_thread().__exit__).result()
                assert blas_threads() <= {1}
            assert blas_threads() == before


def test_a_cached_property_is_worked_out_once_and_holds_up_no_other_object():
    both_inside, calls = threading.Barrier(2, timeout=30), []

    class Slow:
        @workers.cached_property
        def value(self):
            calls.append(self)
            both_inside.wait()
            return self

    one, other = Slow(), Slow()
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda each: each.value, [one, one, other, other])) == [one, one, other, other]
    assert len(calls) == 2


def test_work_that_runs_side_by_side_still_spreads_its_own(monkeypatch):
    monkeypatch.setenv("CFLP_THREADS", "2")
    all_inside = threading.Barrier(4, timeout=30)

    def spread():
        return list(workers.each(lambda _, item: (all_inside.wait(), item)[1], None, "ab", "Waiting"))

    assert workers.side_by_side([spread, spread]) == [["a", "b"]] * 2


def test_work_within_nested_pools_stops_once_the_caller_has_left(monkeypatch):
    monkeypatch.setenv("CFLP_THREADS", "2")
    begun, left, ended, steps = threading.Event(), threading.Event(), threading.Semaphore(0), []

    def step(_, number):
        begun.set()
        left.wait(30)
        steps.append(number)

    def fold(*_):
        try:
            list(workers.each(step, None, range(100), "Stepping"))
        finally:
            ended.release()

    def interrupted():
        begun.wait(30)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        workers.side_by_side([interrupted, lambda: list(workers.each(fold, None, "ab", "Folding"))])
    left.set()
    assert ended.acquire(timeout=30) and set(steps) == {0}
