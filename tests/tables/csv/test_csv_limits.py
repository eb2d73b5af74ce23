"""Huge runs of blank lines, huge records and huge rows take little memory, or are refused."""

import tracemalloc

import pytest

from tests.samples import load, write
from tests.tables.csv.test_csv_rows import HEADER, body

N_BLANK = 6_000_000
MEGABYTE = 1 << 20
PLACES = {
    "top": lambda blank: blank + HEADER + body(),
    "under the header": lambda blank: HEADER + blank + body(),
    "middle": lambda blank: HEADER + body(30) + blank + body(30, "B"),
    "after each row": lambda blank: HEADER + body().replace("\n", "\n" + blank[: N_BLANK // 60]),
    "end": lambda blank: HEADER + body() + blank,
}


def peak_megabytes(action):
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1] / MEGABYTE
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("place", PLACES)
def test_blank_lines_are_counted_in_little_memory(cksmote, place):
    write(PLACES[place]("\n" * N_BLANK))
    table = cksmote.report("ck-smote", "in.csv", "-o", "out.parquet")["table"]
    assert (table["rows"], table["skipped"]) == (60, {"blank rows": N_BLANK})
    split = ["--test-size", 0.2, "--test-output", "test.csv", "--jobs", 1, "-o", "out.csv"]
    assert peak_megabytes(lambda: cksmote.ok("ck-smote", "in.csv", *split)) < 80
    assert len(load("test.csv")) == 12


@pytest.mark.parametrize("delimiter", [",", "\t", " "])
def test_millions_of_columns_are_refused_before_any_line_is_split(cksmote, monkeypatch, delimiter):
    monkeypatch.delattr("cksmote_cli.tables.csv.dialect.Dialect.split_lines")
    write((f"1{delimiter}" * 2_000_000 + "a\n") * 3)
    assert "2,000,001 columns" in cksmote.fails("inspect", "in.csv")


@pytest.mark.parametrize("n_above", [0, 1, 5000])
@pytest.mark.parametrize("n_below", [0, 60])
@pytest.mark.parametrize("filling", ["x" * 64, "x" * 63 + "\n"], ids=["one line", "many lines"])
def test_a_record_just_over_the_limit_is_refused_anywhere(cksmote, n_above, n_below, filling):
    record = '"' + filling * (17 * MEGABYTE // 64) + '",1.5,no\n'
    write(HEADER + body(n_above) + record + body(n_below))
    assert f"line {n_above + 2}: a record is over the limit" in cksmote.fails("inspect", "in.csv")


def test_a_record_under_the_limit_is_read(cksmote):
    write(HEADER + body(5000) + "x" * (15 * MEGABYTE) + ",1.5,no\n" + body())
    assert cksmote.inspect("in.csv", "-l", "label")["table"]["rows"] == 5061


@pytest.mark.parametrize("place", [0, 59])
def test_a_long_cell_of_digits_is_read(cksmote, place):
    """A pattern that takes quadratic time would need many minutes for this cell."""
    lines = body().splitlines(keepends=True)
    lines[place] = "1" * 400_000 + "x,1.5,no\n"
    assert cksmote.inspect(write(HEADER + "".join(lines)), "-l", "label")["table"]["rows"] == 60
