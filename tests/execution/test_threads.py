import threading

import pytest

from cksmote_cli.execution.executor import Executor


def test_results_come_in_order_although_the_first_task_ends_last():
    second_is_done = threading.Event()

    def task(number):
        if number == 0:
            assert second_is_done.wait(timeout=30)
        second_is_done.set()
        return number

    with Executor(jobs=2) as executor:
        assert list(executor.map(task, range(20))) == list(range(20))


@pytest.mark.parametrize(("jobs", "item_bytes", "n_started"), [(1, 0, 1), (3, 0, 7), (3, 2**30, 2)])
def test_only_a_few_items_are_started_ahead_and_fewer_large_ones(jobs, item_bytes, n_started):
    items = iter(range(100))
    with Executor(jobs) as executor:
        next(executor.map(abs, items, item_bytes))
    assert next(items) == n_started


def test_the_error_of_a_task_reaches_the_caller():
    with Executor(jobs=2) as executor, pytest.raises(ValueError, match="'x'"):
        list(executor.map(int, ["1", "x", "3"]))
