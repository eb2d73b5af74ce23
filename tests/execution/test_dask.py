"""A real Dask cluster and moto's S3 server, both on 127.0.0.1."""

import gzip
import logging
import os
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from distributed import Client, LocalCluster, WorkerPlugin
from moto.server import ThreadedMotoServer
from pyarrow import fs

from cksmote_cli.tables import replacement
from cksmote_cli.tables.location import StoreLocation
from cksmote_cli.tables.parquet import row_groups
from tests.repeats import repeated
from tests.samples import bookings, floats, mixed, read, save

pytestmark = pytest.mark.xdist_group("cluster")

SECRET = "sEcReT123"
# With these and an endpoint, the S3 client asks no cloud address for anything.
AWS = {
    "AWS_ACCESS_KEY_ID": "testing",
    "AWS_SECRET_ACCESS_KEY": SECRET,
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}


@pytest.fixture(scope="module", autouse=True)
def credentials():
    with pytest.MonkeyPatch.context() as patch:
        for name, value in AWS.items():
            patch.setenv(name, value)
        yield


@contextmanager
def local_cluster(n_workers):
    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "silence_logs": logging.CRITICAL,
    }
    with (
        LocalCluster(n_workers=n_workers, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def client(credentials):
    with local_cluster(2) as started:
        yield started


@pytest.fixture
def on_cluster(client):
    client.wait_for_workers(2)
    return ["--scheduler", client.scheduler.address]


class Bucket:
    def __init__(self, endpoint, name):
        self.name = name
        self.query = f"?endpoint_override={endpoint}&scheme=http&region=us-east-1"
        self.store = fs.FileSystem.from_uri(self.uri("") + "&allow_bucket_creation=true")[0]
        self.store.create_dir(name)

    def uri(self, key):
        return f"s3://testing:{SECRET}@{self.name}/{key}{self.query}"

    def put(self, key, content):
        with self.store.open_output_stream(f"{self.name}/{key}", compression=None) as stream:
            stream.write(content)

    def contents(self):
        listed = self.store.get_file_info(fs.FileSelector(self.name, recursive=True))
        files = [info.path for info in listed if info.is_file]
        return {path.partition("/")[2]: self.store.open_input_file(path).read() for path in files}


@pytest.fixture(scope="module")
def endpoint(credentials):
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield "{}:{}".format(*server.get_host_and_port())
    server.stop()


@pytest.fixture
def bucket(endpoint):
    return Bucket(endpoint, f"bucket-{os.urandom(4).hex()}")


def folder(name):
    return {path.name: path.read_bytes() for path in Path(name).iterdir()}


@pytest.mark.parametrize("source", ["in.csv", "in.csv.gz", "in.parquet"])
def test_threads_and_the_cluster_give_the_same_bytes(cksmote, method, on_cluster, source):
    save(mixed(30_000), source, **{"row_group_size": 4000} if "parquet" in source else {})
    results = []
    for runner in (["-j", 1], ["-j", 3], on_cluster):
        split = ["--test-size", 0.2, "--test-output", "test.parquet", "--provenance", "p.csv"]
        report = cksmote.report(method, source, "-l", "churn", "-o", "out/", *split, *runner)
        del report["run"]  # it records how the run was started
        results.append((report, folder("out"), read("test.parquet"), read("p.csv")))
    assert results[0] == results[1] == results[2]


def test_workers_keep_the_same_rules(cksmote, method, tiny_chunks, on_cluster):
    command = [method, save(bookings()), "-l", "cancelled", "--rule", "room < total", "-o"]
    cksmote.ok(*command, "threads.csv")
    tiny_chunks(8000)
    cksmote.ok(*command, "cluster.csv", *on_cluster)
    assert read("cluster.csv") == read("threads.csv")


def test_workers_find_the_same_copies_and_subjects(cksmote, tiny_chunks, on_cluster):
    table = repeated().assign(patient_id=[f"p{row // 2}" for row in range(600)])[:400]
    split = ["-o", "train.csv", "--test-size", 0.3, "--test-output", "test.csv"]
    command = ["ck-smote", save(table), "-l", "label", *split]
    cksmote.ok(*command)
    on_threads = read("train.csv"), read("test.csv")
    tiny_chunks(4000)
    report = cksmote.report(*command, *on_cluster)
    assert (read("train.csv"), read("test.csv")) == on_threads
    assert report["kept_together"]["copies"] > 0


def test_workers_cut_thin_weigh_and_drop_alike(cksmote, tiny_chunks, on_cluster):
    command = ["ck-smote", save(mixed(600)), "-l", "churn", "--shrink", 0.4, "--drop", "plan"]
    command += ["--weight-column", "w", "--time", "joined"]
    command += ["--test-size", 0.2, "--test-output", "test.csv"]
    on_threads = cksmote.ok(*command).out, read("test.csv")
    tiny_chunks(8000)
    assert (cksmote.ok(*command, *on_cluster).out, read("test.csv")) == on_threads


def test_a_worker_killed_mid_run_changes_no_byte(cksmote, client, on_cluster):
    class DiesOnce(WorkerPlugin):
        """Ends its process when a task finishes after the first part has been started."""

        name, home = "dies-once", Path.cwd()

        def transition(self, key, start, finish, **_):
            if finish == "memory" and any(self.home.glob(".out.*/part-*")):
                try:
                    (self.home / "died").touch(exist_ok=False)
                except FileExistsError:
                    return
                os._exit(1)

    os.mkdir("in")
    for n in range(8):
        save(floats((2000, 200), seed=n), f"in/{n}.parquet")
    cksmote.ok("kmeans-smote", "in", "-o", "expected/")
    client.register_plugin(DiesOnce())
    cksmote.ok("kmeans-smote", "in", "-o", "out/", *on_cluster)
    client.unregister_worker_plugin("dies-once")
    assert Path("died").exists()
    assert folder("out") == folder("expected")


def test_a_hive_set_goes_from_s3_through_the_cluster_and_back(cksmote, bucket, on_cluster):
    table = pa.Table.from_pandas(mixed(3000))
    pq.write_to_dataset(table, f"{bucket.name}/in", ["plan", "churn"], filesystem=bucket.store)
    bucket.put("out/part-00099-cksmote.parquet", b"stale")
    result = cksmote.ok(
        "kmeans-smote",
        bucket.uri("in"),
        "-l",
        "churn",
        "-o",
        bucket.uri("out/"),
        "--report",
        "r.json",
        *on_cluster,
    )
    out = pd.read_parquet(f"{bucket.name}/out", filesystem=bucket.store)
    assert out.churn.value_counts().to_dict() == {"no": 2400, "yes": 2400}
    assert out.customer_id.is_unique
    assert {key.partition("/")[0] for key in bucket.contents()} == {"in", "out"}
    assert "out/_SUCCESS" in bucket.contents()
    assert SECRET not in result.err + Path("r.json").read_text()


def test_a_file_in_a_store_is_whole_or_absent(cksmote, bucket):
    bucket.put("in.csv.gz", read(save(floats(), "in.csv.gz")))
    cksmote.ok("ck-smote", bucket.uri("in.csv.gz"), "-o", bucket.uri("out.csv"))
    before = bucket.contents()
    assert before == {
        "in.csv.gz": read("in.csv.gz"),
        "out.csv": cksmote.ok("ck-smote", "in.csv.gz").out,
    }
    cksmote.fails(
        "ck-smote",
        bucket.uri("in.csv.gz"),
        "-o",
        bucket.uri("out.csv"),
        "--t2",
        1e-9,
        "--preset",
        "paper",
    )
    cksmote.fails("ck-smote", bucket.uri("out.csv"), "-o", bucket.uri("out.csv"), code=2)
    assert bucket.contents() == before


def test_no_secret_reaches_a_message_or_a_suggestion(cksmote, bucket):
    bucket.put("in.csv", read(save(floats())))
    bucket.put("theirs/data.csv", b"")
    told = [
        cksmote.ok("inspect", bucket.uri("in.csv"), "--json").out.decode(),
        cksmote.fails("ck-smote", bucket.uri("gone.csv")),
        cksmote.fails("ck-smote", "in.csv", "-o", bucket.uri("theirs/")),
        cksmote.fails("ck-smote", f"nowhere://key:{SECRET}/x y@bucket/in.csv"),
        cksmote.fails("ck-smote", f"nowhere://bucket/in.csv?token={SECRET}"),
        cksmote.fails("ck-smote", bucket.uri("in.csv") + f"&{SECRET}=1"),
    ]
    assert [text for text in told if SECRET in text or "://" not in text] == []


def test_a_workers_error_reads_like_a_local_one(cksmote, on_cluster):
    Path(save(floats())).write_bytes(read("in.csv") + b"1,2\n")
    assert cksmote.fails("ck-smote", "in.csv", *on_cluster) == cksmote.fails("ck-smote", "in.csv")


@pytest.mark.skipif(
    not os.path.isdir("/proc/self/cwd"), reason="needs a path that differs by process"
)
def test_a_path_that_workers_cannot_see_is_named(cksmote, on_cluster):
    assert "cannot see /proc/self/cwd/in.csv" in cksmote.fails(
        "ck-smote", f"/proc/self/cwd/{save(floats())}", *on_cluster
    )


def test_a_worker_with_another_version_is_named(cksmote, client, on_cluster):
    from cksmote_cli import __version__

    def set_version(version):
        client.run(exec, f"import cksmote_cli; cksmote_cli.__version__ = {version!r}")

    set_version("0.0.1")
    try:
        assert "has cksmote 0.0.1" in cksmote.fails("ck-smote", save(floats()), *on_cluster)
    finally:
        set_version(__version__)


def test_a_key_with_a_space_shows_no_query(cksmote, bucket):
    bucket.put("my data/in put.csv", read(save(floats())))
    source = bucket.uri("my data/in put.csv")
    told = [
        cksmote.ok("inspect", source, "--json").out.decode(),
        str(cksmote.report("ck-smote", source, "-o", bucket.uri("my out.csv"))),
        cksmote.fails("ck-smote", bucket.uri("my data/gone away.csv")),
    ]
    assert [text for text in told if "endpoint_override" in text or "/my " not in text] == []


def test_a_stores_folders_are_judged_like_local_ones(cksmote, bucket):
    table = read(save(floats()))
    for key in ("delta/day=1/0.csv", "delta/_delta_log/0.json", "cut/part-00000-cksmote.csv"):
        bucket.put(key, table)
    bucket.put("theirs/part-00000-cksmote.xlsx", b"mine")
    bucket.put("nested/part-00000-cksmote.csv/mine", b"mine")
    before = bucket.contents()
    assert "Delta table" in cksmote.fails("inspect", bucket.uri("delta"))
    assert "Delta table" in cksmote.fails("inspect", bucket.uri("delta/day=1"))
    assert "no _SUCCESS" in cksmote.fails("inspect", bucket.uri("cut"))
    for target in ("theirs/", "nested/"):
        assert "did not write" in cksmote.fails("ck-smote", "in.csv", "-o", bucket.uri(target))
    assert bucket.contents() == before


def test_a_store_gets_its_old_outputs_back_when_one_copy_fails(cksmote, bucket, monkeypatch):
    flags = [save(floats()), "-o", bucket.uri("out/"), "--provenance", bucket.uri("p.csv")]
    cksmote.ok("ck-smote", *flags)
    before = bucket.contents()
    failures = [OSError("the store is unwell")]

    def copy(source, destination, really_copy=replacement._copy):
        if destination.path.endswith("out/part-00001-cksmote.csv") and failures:
            raise failures.pop()
        really_copy(source, destination)

    monkeypatch.setattr(replacement, "_copy", copy)
    told = cksmote.fails("ck-smote", *flags, "--seed", 1, "--report", bucket.uri("r.json"))
    assert ("unwell" in told, bucket.contents()) == (True, before)


def test_workers_read_a_row_group_in_batches(cksmote, on_cluster):
    n_rows = 3 * row_groups.BATCH_BYTES // 5000
    table = pa.Table.from_pandas(floats((n_rows, 500)))
    notes = pa.array(["a" * 5000, "b" * 5000]).take([at % 2 for at in range(len(table))])
    pq.write_table(table.append_column("note", notes), "in.parquet")
    cksmote.ok("ck-smote", "in.parquet", "-o", "here/")
    cksmote.ok("ck-smote", "in.parquet", "-o", "there/", *on_cluster)
    assert folder("here") == folder("there")


@pytest.mark.parametrize("source", ["in.csv.gz", "in.csv.zip"])
def test_workers_read_a_compressed_file_in_the_same_pieces(cksmote, on_cluster, source):
    table = floats((6000, 300)).assign(note="a" * 1500)  # three pieces
    save(table, source)
    command = ["ck-smote", source, "--output-format", "parquet", "-o"]
    cksmote.ok(*command, "here/")
    cksmote.ok(*command, "there/", *on_cluster)
    assert folder("here") == folder("there")


def test_workers_refuse_parquet_inside_an_archive(cksmote, on_cluster):
    Path("in.gz").write_bytes(gzip.compress(read(save(floats(), "in.parquet"))))
    assert "Unpack it first" in cksmote.fails("inspect", "in.gz", *on_cluster)


@pytest.mark.parametrize("key", ["my data", "données/東京", "hour=10%3A00", "a+b#1 100%"])
def test_a_key_is_taken_as_it_is_spelled(cksmote, bucket, key):
    bucket.put(f"{key}/in/{key}/0.csv", read(save(floats())))
    cksmote.ok("ck-smote", bucket.uri(f"{key}/in/{key}/0.csv"), "-o", bucket.uri(f"{key}/out.csv"))
    assert bucket.contents()[f"{key}/out.csv"] == cksmote.ok("ck-smote", "in.csv").out
    cksmote.ok("ck-smote", bucket.uri(f"{key}/in"), "-o", bucket.uri(f"{key}/parts/"))
    assert f"{key}/parts/_SUCCESS" in bucket.contents()


def test_a_key_may_be_escaped_as_in_a_browser(cksmote, bucket):
    bucket.put("my données.csv", read(save(floats())))
    assert cksmote.inspect(bucket.uri("my%20donn%C3%A9es.csv"))["table"]["rows"] == 240
    bucket.put("my%20donn%C3%A9es.csv", read(save(floats((100, 20)))))
    assert cksmote.inspect(bucket.uri("my%20donn%C3%A9es.csv"))["table"]["rows"] == 120


@pytest.mark.parametrize("lacking", [{"move"}, {"move", "copy_file"}])
def test_a_store_that_cannot_move_a_file_gets_its_output(cksmote, bucket, monkeypatch, lacking):
    class Limited:
        def __getattr__(self, name):
            if name in lacking:
                raise pa.ArrowNotImplementedError(name)
            return getattr(bucket.store, name)

    monkeypatch.setattr(StoreLocation, "store", Limited())
    if "copy_file" in lacking:  # as S3 does for a very large object
        monkeypatch.setattr(replacement, "_MAX_COPY_BYTES", -1)
    bucket.put("out.csv", b"old")
    outputs = ["-o", bucket.uri("out.csv"), "--provenance", bucket.uri("p/")]
    cksmote.ok("ck-smote", save(floats()), *outputs)
    contents = bucket.contents()
    assert contents.pop("out.csv") == cksmote.ok("ck-smote", "in.csv").out
    assert set(contents) == {"p/_SUCCESS", "p/part-00000-cksmote.csv"}


def test_workers_read_and_write_a_compressed_keel_file(cksmote, on_cluster):
    header = "@relation r\n@attribute x real\n@attribute kind {c0, c1}\n@data\n"
    rows = floats(n_features=1).to_csv(index=False, header=False)
    Path("in.dat.gz").write_bytes(gzip.compress((header + rows).encode()))
    here = cksmote.ok("ck-smote", "in.dat.gz").out
    assert cksmote.ok("ck-smote", "in.dat.gz", *on_cluster).out == here
