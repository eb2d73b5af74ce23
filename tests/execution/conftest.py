from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_limits

import cksmote_cli.execution.blas  # noqa: F401  (loads the libraries)


@pytest.fixture
def threaded_blas():
    """Give BLAS three threads, as its default would on a machine with three cores."""

    def on_a_passing_thread(call, *arguments):
        # A thread that has set a limit keeps others from changing it for as long as it lives.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(call, *arguments).result()

    limits = on_a_passing_thread(threadpool_limits, 3, "blas")
    yield 3
    on_a_passing_thread(limits.restore_original_limits)
