"""The write pass, through every format in the registry."""

import os
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

from cksmote_cli.pipeline.write import column_types, disk_space
from cksmote_cli.tables.registry import FORMATS
from tests.samples import floats, load, mixed, read, save

# ARFF and KEEL are written only from an input with such a header, and have tests of their own.
EXTENSIONS = sorted({table_format.extensions[0] for table_format in FORMATS} - {".arff", ".dat"})


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("slash", ["", "/"])
def test_every_format_reads_back_what_it_wrote(cksmote, method, tiny_chunks, extension, slash):
    tiny_chunks()
    written = f"out{extension}{slash}"
    cksmote.ok(
        method, save(mixed()), "-o", "direct.csv", "-l", "churn", "--synthetic-column", "new"
    )
    cksmote.ok(method, "in.csv", "-o", written, "-l", "churn", "--synthetic-column", "new")
    cksmote.ok(method, written, "-l", "churn", "-o", "back.csv")
    pd.testing.assert_frame_equal(load("back.csv"), load("direct.csv"))


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_folder_follows_the_inputs_format(cksmote, extension):
    cksmote.ok("ck-smote", save(floats()), "--ratio", 0.5, "-o", f"half{extension}")
    cksmote.ok("ck-smote", f"half{extension}", "-o", "out/")
    parts = [f"part-0000{number}-cksmote{extension}" for number in (0, 1)]
    assert sorted(os.listdir("out")) == ["_SUCCESS", *parts]


def test_the_provenance_follows_neither_the_input_nor_the_format_option(cksmote):
    flags = ["-o", "out", "--output-format", "parquet", "--provenance", "origins"]
    cksmote.ok("ck-smote", save(floats(), "in.parquet"), *flags)
    assert read("out").startswith(b"PAR1")
    assert load("origins").row.tolist() == list(range(241, 401))


def test_a_provenance_folder_without_new_rows_still_shows_its_columns(cksmote):
    cksmote.ok("ck-smote", save(floats((50, 50))), "-o", "out.csv", "--provenance", "origins/")
    assert read("origins/part-00000-cksmote.csv") == b"row,class,seed_row,partner_row,cluster,gap\n"


def test_each_output_of_a_split_has_its_own_format(cksmote):
    flags = ["-o", "train.csv", "--test-size", 0.2, "--test-output", "test.parquet"]
    cksmote.ok("ck-smote", save(mixed()), *flags, "-l", "churn", "--synthetic-column", "new")
    assert pq.read_schema("test.parquet").field("income").type == "double"
    train, test = load("train.csv").query("new == 0"), load("test.parquet")
    assert test.new.tolist() == [0] * 60
    assert sorted([*train.customer_id, *test.customer_id]) == mixed().customer_id.tolist()


@pytest.mark.parametrize(("source", "output"), [("in.csv", "o.csv"), ("in.parquet", "o.parquet")])
def test_types_are_chosen_only_when_text_goes_to_a_typed_format(
    cksmote, monkeypatch, source, output
):
    monkeypatch.delattr(column_types, "_best_types")
    cksmote.ok("ck-smote", save(floats(), source), "-o", output)


def test_the_rows_of_two_input_files_never_share_a_part(cksmote):
    table = floats()
    cksmote.ok("ck-smote", save(table[:100], "a.csv"), save(table[100:], "b.csv"), "-o", "out/")
    assert [len(load(str(part))) for part in sorted(Path("out").glob("part*"))] == [100, 140, 160]


@pytest.mark.parametrize("output", ["out.csv", "out.csv.gz", "out.parquet"])
def test_the_size_that_the_disk_check_expects_is_a_close_lower_bound(cksmote, monkeypatch, output):
    bounds = {}

    def recording(plan, destinations, minimum_bytes=disk_space.minimum_bytes):
        sizes = minimum_bytes(plan, destinations)
        bounds.update({each.target.name: size for each, size in sizes.items()})
        return sizes

    monkeypatch.setattr(disk_space, "ample_bytes", lambda _: 10**20)
    monkeypatch.setattr(disk_space, "minimum_bytes", recording)
    cksmote.ok(
        "ck-smote", save(floats()), "--count", "c1=20000", "-o", output, "--provenance", "p.csv"
    )
    for name in (output, "p.csv"):
        assert 0.5 * len(read(name)) < bounds[name] < len(read(name))
