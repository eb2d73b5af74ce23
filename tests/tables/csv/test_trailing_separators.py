"""Separators at the ends of lines make no Parquet column, unless some row has a value there."""

import pytest

from tests.samples import floats, load, read, save, write


def with_line_endings(header_end, row_end, n_rows=200):
    header, *rows = read(save(floats((n_rows, 40)))).decode().splitlines()
    return [header + header_end, *(row + row_end for row in rows)]


@pytest.mark.parametrize(
    ("header_end", "row_end"), [(",", ","), ("", ","), (",,,\r", ",,,\r"), (",", ", ")]
)
def test_a_trailing_separator_makes_no_parquet_column(cksmote, header_end, row_end):
    write("\n".join(with_line_endings(header_end, row_end)) + "\n", "odd.csv")
    flags = ["--synthetic-column", "new", "--output-format", "parquet"]
    expected = cksmote.ok("ck-smote", "in.csv", *flags).out
    assert cksmote.ok("ck-smote", "odd.csv", *flags).out == expected


def test_one_late_value_keeps_its_column(cksmote, tiny_chunks):
    tiny_chunks(30_000)
    lines = with_line_endings(",,", ",,", n_rows=2000)
    lines[-3] = lines[-3].removesuffix(",") + "note,"
    cksmote.ok("ck-smote", write("\n".join(lines)), "-o", "out.parquet")
    out = load("out.parquet")
    assert (out.columns[-1], out.column5[2037]) == ("column5", "note")


def test_an_empty_column_with_a_name_is_kept(cksmote):
    cksmote.ok("ck-smote", write("\n".join(with_line_endings(",note", ","))), "-o", "out.parquet")
    assert load("out.parquet").columns[-1] == "note"
