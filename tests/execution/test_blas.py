from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from threadpoolctl import threadpool_info

from cksmote_cli.execution.blas import guest_executor, one_blas_thread


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_the_limit_lasts_until_the_last_of_overlapping_threads_leaves(threaded_blas):
    first_block, second_block = ExitStack(), ExitStack()
    with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
        first.submit(first_block.enter_context, one_blas_thread()).result()
        second.submit(second_block.enter_context, one_blas_thread()).result()
        first.submit(first_block.close).result()
        assert second.submit(blas_threads).result() == {1}
        second.submit(second_block.close).result()
        assert blas_threads() == {threaded_blas}


def test_the_limit_is_lifted_after_an_error(threaded_blas):
    with pytest.raises(KeyError), one_blas_thread():
        raise KeyError
    assert blas_threads() == {threaded_blas}


def test_an_executors_threads_are_limited_and_the_callers_limit_comes_back(threaded_blas):
    with guest_executor(2) as executor:
        assert list(executor.map(lambda _: blas_threads(), range(4))) == [{1}] * 4
    assert blas_threads() == {threaded_blas}
