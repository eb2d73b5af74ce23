import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(scope="module", autouse=True)
def one_thread_in_numeric_libraries():
    """Limit them as the command's own process does. On small folds, more threads only spin."""
    with threadpool_limits(1):
        yield
