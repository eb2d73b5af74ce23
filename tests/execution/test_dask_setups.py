"""Clusters that are shared, adaptive, encrypted or absent. Each runs here, on 127.0.0.1."""

import logging
import pickle
import socket

import dask
import pytest
from distributed import LocalCluster, Security
from threadpoolctl import threadpool_info

from cksmote_cli.errors import DataError
from cksmote_cli.execution import dask_cluster, dask_connection
from cksmote_cli.execution.dask_cluster import DaskCluster
from cksmote_cli.execution.executor import Executor
from tests.samples import floats, save


def local_cluster(n_workers, protocol="tcp://", **options):
    return LocalCluster(
        n_workers=n_workers,
        threads_per_worker=2,
        processes=False,
        protocol=protocol,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        silence_logs=logging.CRITICAL,
        **options,
    )


def blas_threads(_=None):
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


@pytest.fixture
def command():
    return ["ck-smote", save(floats())]


def test_a_shared_worker_keeps_its_thread_limits(threaded_blas):
    with (
        local_cluster(1) as cluster,
        Executor(1, cluster=DaskCluster(cluster.scheduler_address)) as executor,
    ):
        assert list(executor.map(blas_threads, range(20))) == [{1}] * 20
        assert blas_threads() == {threaded_blas}


def test_an_adaptive_cluster_starts_its_first_worker_for_the_run(cksmote, command):
    with local_cluster(0) as cluster:
        cluster.adapt(minimum=0, maximum=1, interval="20ms", wait_count=1)
        on_cluster = cksmote.ok(*command, "--scheduler", cluster.scheduler_address)
    assert on_cluster.out == cksmote.ok(*command).out


def test_an_adaptive_cluster_keeps_a_worker_between_passes():
    with local_cluster(0) as cluster:
        adaptive = cluster.adapt(minimum=0, maximum=1, interval="20ms", wait_count=1)
        with Executor(1, cluster=DaskCluster(cluster.scheduler_address)):
            assert cluster.sync(adaptive.target) == 1


def test_workers_that_join_during_a_pass_get_tasks(monkeypatch):
    monkeypatch.setattr(dask_cluster, "_POLL_SECONDS", 0.01)
    items = iter(range(100))
    with (
        local_cluster(1) as cluster,
        Executor(1, cluster=DaskCluster(cluster.scheduler_address)) as executor,
    ):
        results = executor.map(abs, items)
        assert (next(results), next(items)) == (0, 6)
        cluster.scale(2)
        cluster.wait_for_workers(2)
        assert (next(results), next(items)) == (1, 14)


def test_every_task_checks_its_workers_version_since_workers_may_join_late():
    with pytest.raises(DataError, match=r"Install version 0\.0\.1"):
        dask_cluster._run_on_worker("0.0.1", abs, pickle.dumps(1))


def test_a_cluster_that_never_gets_a_worker_fails(cksmote, command):
    with (
        local_cluster(0) as cluster,
        dask.config.set({"distributed.scheduler.no-workers-timeout": "200ms"}),
    ):
        told = cksmote.fails(*command, "--scheduler", cluster.scheduler_address)
    assert "no workers for 0.2 s" in told


def test_a_scheduler_that_gives_up_on_workers_first_is_explained(cksmote, command):
    with dask.config.set({"distributed.scheduler.no-workers-timeout": "100ms"}):
        cluster = local_cluster(0)
    with cluster:
        told = cksmote.fails(*command, "--scheduler", cluster.scheduler_address)
    assert "no workers for 0.1 s" in told


def test_an_unreachable_scheduler_fails(cksmote, command, monkeypatch):
    monkeypatch.setattr(dask_connection, "CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        assert "No Dask scheduler" in cksmote.fails(*command, "--scheduler", address)


@pytest.fixture(scope="module")
def encrypted():
    with local_cluster(1, "tls://", security=Security.temporary()) as cluster:
        yield cluster


def tls_settings(security):
    return {
        "distributed.comm.tls.ca-file": security.tls_ca_file,
        "distributed.comm.tls.client.cert": security.tls_client_cert,
        "distributed.comm.tls.client.key": security.tls_client_key,
    }


def test_tls_comes_from_dasks_configuration(cksmote, command, encrypted):
    with dask.config.set(tls_settings(encrypted.security)):
        on_cluster = cksmote.ok(*command, "--scheduler", encrypted.scheduler_address)
    assert on_cluster.out == cksmote.ok(*command).out


def test_tls_without_certificates_names_the_settings(cksmote, command, encrypted):
    told = cksmote.fails(*command, "--scheduler", encrypted.scheduler_address, code=2)
    assert "needs TLS certificates" in told
    assert "distributed.comm.tls.ca-file" in told


def test_a_certificate_file_that_is_gone_is_not_blamed_on_the_scheduler(
    cksmote, command, encrypted
):
    settings = tls_settings(encrypted.security) | {"distributed.comm.tls.ca-file": "gone.pem"}
    with dask.config.set(settings):
        told = cksmote.fails(*command, "--scheduler", encrypted.scheduler_address, code=2)
    assert "Cannot load the TLS files in Dask's configuration: No such file" in told


def test_another_clusters_certificates_are_named_as_the_cause(cksmote, command, encrypted):
    with dask.config.set(tls_settings(Security.temporary())):
        told = cksmote.fails(*command, "--scheduler", encrypted.scheduler_address)
    assert "are those of its cluster" in told


@pytest.mark.parametrize(("is_required", "code"), [(False, 1), (True, 2)])
def test_a_plain_address_for_an_encrypted_cluster_suggests_tls(
    cksmote, command, encrypted, is_required, code
):
    address = encrypted.scheduler_address.replace("tls", "tcp")
    with dask.config.set({"distributed.comm.require-encryption": is_required}):
        assert "address with tls://" in cksmote.fails(*command, "--scheduler", address, code=code)
