"""An executor whose table tasks run on a Dask cluster."""

from cksmote_cli.execution.dask_cluster import DaskCluster
from cksmote_cli.execution.executor import Executor, Watcher


class DaskExecutor(Executor):
    def __init__(self, address: str, jobs: int, watcher: Watcher | None) -> None:
        super().__init__(jobs, watcher, DaskCluster(address))
