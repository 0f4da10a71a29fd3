from concurrent.futures import ThreadPoolExecutor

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
