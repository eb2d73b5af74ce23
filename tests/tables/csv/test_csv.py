"""A file as people really save it gives what the clean file gives."""

import bz2
import csv
import gzip
import io
import json
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cksmote_cli.tables.csv import records
from cksmote_cli.tables.csv.dialect import Dialect
from tests.samples import floats, load, mixed, read, save, write

TABLE = mixed(150).replace({"plus": "très bien", "pro": "señor café"})
CLEAN = TABLE.to_csv(index=False, lineterminator="\n")
HEADER, *LINES = CLEAN.splitlines(keepends=True)
BODY = "".join(LINES)
SUMS = f"{TABLE.age.sum()},{TABLE.income.sum():.2f}"


def spelled(**options):
    return TABLE.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def midway(text):
    return HEADER + "".join(LINES[:70]) + text + "".join(LINES[70:])


def aligned():
    quoted = TABLE.assign(plan='"' + TABLE.plan + '"')
    return quoted.to_string(index=False) + "\n"


SAVED = {
    "semicolons": spelled(sep=";"),
    "tabs": spelled(sep="\t"),
    "pipes": spelled(sep="|"),
    "a space": spelled(sep=" "),
    "runs of spaces": aligned(),
    "space after comma": CLEAN.replace(",", ", "),
    "space before quotes": spelled(quoting=csv.QUOTE_NONNUMERIC).replace(",", ", "),
    "sep line": "sep=;\n" + spelled(sep=";"),
    "all quoted": spelled(quoting=csv.QUOTE_ALL),
    "single quotes": spelled(quoting=csv.QUOTE_ALL, quotechar="'"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed ends": CLEAN.replace("yes\n", "yes\r\n"),
    "no last end": CLEAN.rstrip(),
    "blank lines at the end": CLEAN + "\n \n\n",
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16-be": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "utf-16 without bom": CLEAN.encode("utf-16-le"),
    "latin-1": CLEAN.encode("latin-1"),
    "title": "Churn export\n\n" + CLEAN,
    "padded title": "Churn export,,,,,\n,,,,,\n" + CLEAN,
    "export details": "Exported:,2024-01-31\nRows:,150\n\n" + CLEAN,
    "comments": "# made by hand, with care\n# second line\n" + CLEAN,
    "group row": ",Person,,Contract,,Result\n" + CLEAN,
    "units row": HEADER + ",years,EUR,,,\n" + BODY,
    "blank rows": midway("\n   \n,,,,,\n,,\n"),
    "repeated header": midway(HEADER),
    "totals row": CLEAN + f"Total,{SUMS},,,\n",
    "totals and separators": CLEAN + f"\nGrand total,{SUMS},,,\n,,,,,\n",
    "empty last column": CLEAN.replace("\n", ",\n"),
    "separator after the rows only": HEADER + BODY.replace("\n", ",\n"),
    "decimal comma": spelled(sep=";", decimal=","),
    "quoted decimal comma": spelled(decimal=","),
    "thousands": TABLE.assign(income=TABLE.income.map("{:,}".format)).to_csv(index=False),
    "exponents": spelled(float_format="%.5e"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "zstd": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_saved_file_gives_the_clean_files_rows(cksmote, tiny_chunks, saved):
    cksmote.ok("kmeans-smote", write(CLEAN), "-l", "churn", "-o", "clean.parquet")
    expected = load("clean.parquet")
    for _ in range(2):
        cksmote.ok(
            "kmeans-smote", write(SAVED[saved], "IN.DATA"), "-l", "churn", "-o", "out.parquet"
        )
        pd.testing.assert_frame_equal(load("out.parquet").iloc[:, :6], expected, check_exact=True)
        tiny_chunks()


@pytest.mark.parametrize("saved", [name for name in SAVED if name not in ("gzip", "bzip2", "zstd")])
def test_the_output_starts_with_the_input_and_reads_back(cksmote, saved):
    cksmote.ok("ck-smote", write(SAVED[saved]), "-l", "churn", "-o", "out.csv")
    assert read("out.csv").startswith(read("in.csv").rstrip())
    before, after = (cksmote.inspect(name, "-l", "churn") for name in ("in.csv", "out.csv"))
    assert after["classes"] == {"no": 120, "yes": 120}
    assert after["table"]["dialect"] == before["table"]["dialect"]
    assert after["pinned_roles"] == before["pinned_roles"]


TEXTS = ["plain", "a,b", "c;d|e", 'say "hi"', "two\nlines", "cr\r\nlf", "tab\there", "ünï"]
TEXTS += ["it's", "x y", "NA"]
PANDAS_DIALECTS = st.fixed_dictionaries(
    {
        "sep": st.sampled_from(",;\t|"),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        "decimal": st.sampled_from(".,"),
    }
)


@settings(max_examples=40)
@given(
    options=PANDAS_DIALECTS,
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    piece_bytes=st.integers(200, 2000),
    command=st.sampled_from(["ck-smote", "kmeans-smote"]),
    seed=st.integers(0, 100),
)
def test_pandas_reads_a_generated_dialect_back(
    cksmote, tiny_chunks, options, quoting, line_end, piece_bytes, command, seed
):
    rng = np.random.default_rng(seed)
    table = mixed(80, seed).assign(note=rng.choice(TEXTS, 80), flag=rng.random(80) < 0.5)
    table.loc[rng.integers(0, 80, 5), "income"] = np.nan
    save(table, quoting=quoting, lineterminator=line_end, **options)
    tiny_chunks(piece_bytes)
    cksmote.ok(command, "in.csv", "-l", "churn", "-o", "out.csv", "--synthetic-column", "new")
    before, after = load("in.csv", **options), load("out.csv", **options)
    pd.testing.assert_frame_equal(after[:80].drop(columns="new"), before)
    assert after.new.tolist() == [0] * 80 + [1] * 48
    assert set(after.note.dropna()) == set(before.note.dropna())


@st.composite
def mangled(draw):
    """A clean file in which a few bytes are removed, added or replaced."""
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC]))
    data = bytearray(spelled(quoting=quoting).encode())
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data) - 1))
        stop = start + draw(st.integers(0, 2))
        data[start:stop] = draw(st.lists(st.sampled_from(b'",\n\r\0\xff; 9'), max_size=2))
    return bytes(data)


def is_well_formed(data):
    """Whether Python's strict reader finds UTF-8 records of six cells, and nothing else."""
    try:
        rows = list(csv.reader(io.StringIO(data.decode(), newline=""), strict=True))
    except (csv.Error, UnicodeDecodeError):
        return False
    return {len(row) for row in rows if row} == {6}


def test_mangled_bytes_give_an_error_or_lose_no_row(cksmote):
    files_read = set()

    @settings(max_examples=150)
    @given(mangled())
    def check(data):
        flags = ["-l", "churn", "-o", "out.csv", "--report", "r.json"]
        result = cksmote("ck-smote", write(data), *flags)
        if result.code:
            assert result.err.startswith("Error: ")
            # Damage inside a cell may spoil the label's name or a column, but not the reading.
            assert not (is_well_formed(data) and ", line " in result.err)
        else:
            assert read("out.csv").startswith(data.rstrip())
            assert json.loads(read("r.json"))["table"]["rows"] == 150
            files_read.add(data)

    check()
    assert len(files_read) >= 25  # a tool that refused everything would lose no row either


@given(st.lists(st.sampled_from('""",,\naa'), min_size=100, max_size=300).map("".join))
def test_record_ends_match_pythons_csv_reader(monkeypatch, text):
    monkeypatch.setattr(records, "_TAIL_UNITS", 40)
    lines = io.StringIO(text, newline="").readlines()
    reader = csv.reader(lines)
    expected = [len("".join(lines[: reader.line_num])) for _ in reader]
    dialect = Dialect()
    assert records.record_bounds(dialect.units(text.encode()), dialect)[1].tolist() == expected
    assert records.whole_record_bytes(text.encode(), dialect) == max(expected[:-1], default=0)


def test_new_rows_are_quoted_as_the_old_ones_are(cksmote):
    out = cksmote.ok(
        "ck-smote",
        write(spelled(sep=";", quoting=csv.QUOTE_NONNUMERIC, lineterminator="\r\n")),
        "-l",
        "churn",
    ).out
    assert all(
        re.fullmatch(rb'\d+;\d+;[\d.]+;"[^"]+";"[^"]+";"\w+"\r\n', line)
        for line in out.splitlines(True)[1:]
    )


def test_backslash_escapes_are_kept(cksmote):
    table = floats().assign(note=np.resize(['a "b", c', "d"], 240))
    save(table, doublequote=False, escapechar="\\", quoting=csv.QUOTE_NONNUMERIC)
    cksmote.ok("ck-smote", "in.csv", "-o", "out.csv")
    assert set(load("out.csv", escapechar="\\").note) == set(table.note)


def test_shift_jis_keeps_its_bytes(cksmote):
    table = floats().assign(
        label=lambda t: t.label.map({"c0": "継続しています", "c1": "解約ポイント表示"})
    )
    save(table, sep="|", encoding="shift_jis")
    report = cksmote.report("ck-smote", "in.csv", "-o", "out.csv")
    assert report["table"]["dialect"]["encoding"] in ("cp932", "shift_jis", "shift_jis_2004")
    assert set(load("out.csv", sep="|", encoding="shift_jis").label.value_counts()) == {200}


@pytest.mark.parametrize(
    ("odd", "kind"), [("2.5", pa.float64()), ("n.d.", pa.string()), ("007", pa.string())]
)
def test_one_odd_cell_far_down_sets_the_type(cksmote, odd, kind):
    table = floats((60_000, 500), 1).assign(count=np.arange(60_500) % 977).astype({"count": str})
    table.loc[60_400, "count"] = odd
    report = cksmote.report("ck-smote", save(table), "--ratio", 0.01, "-o", "out.parquet")
    out = pq.read_table("out.parquet")["count"]
    assert (out.type, str(out[60_400].as_py())) == (kind, odd)
    assert report["table"]["columns"][2]["role"] == "number"


def test_a_legacy_byte_far_down_sets_the_encoding(cksmote):
    table = floats((60_000, 500), 1).assign(town="Koeln")
    table.loc[60_400, "town"] = "São José é ótimo"
    cksmote.ok("ck-smote", save(table, encoding="latin-1"), "--ratio", 0.01, "-o", "out.parquet")
    assert load("out.parquet").town[60_400] == "São José é ótimo"


def test_csv_to_parquet_gives_sensible_types(cksmote):
    cells = {
        "code": ("007", pa.string()),
        "phone": ("+4412", pa.string()),
        "hex": ("0x10", pa.string()),
        "long": ("1" * 25, pa.string()),
        "big": (str(2**53 + 1), pa.int64()),
        "unsigned": (str(2**63 + 1), pa.uint64()),
        "whole": ("12.0", pa.float64()),
        "flag": ("TRUE", pa.bool_()),
        "day": ("2024-01-31", pa.date32()),
        "moment": ("2024-01-31 10:00:00", pa.timestamp("us")),
        "sku": ("853E7", pa.string()),
        "price": ("$41", pa.string()),
        "country": ("NA", pa.string()),
    }
    table = floats().assign(**{name: cell for name, (cell, _) in cells.items()})
    cksmote.ok("ck-smote", save(table), "-o", "out.parquet")
    out = pq.read_table("out.parquet")
    assert {name: out[name].type for name in cells} == {
        name: kind for name, (_, kind) in cells.items()
    }
    assert (out["big"][0].as_py(), out["country"][0].as_py()) == (2**53 + 1, "NA")


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (False, ["column1", "column2", "column3", "column4"]),
        (["0", "1", "2", "3"], ["0", "1", "2", "3"]),
        (["400.5", "410", "425", "kind"], ["400.5", "410", "425", "kind"]),
        (["a", "", "a", "b"], ["a", "column2", "a.1", "b"]),
        (["", "column1", "a", "b"], ["column1.1", "column1", "a", "b"]),
    ],
)
def test_the_header_is_found(cksmote, names, expected):
    table = cksmote.inspect(save(floats(), header=names))["table"]
    assert ([column["name"] for column in table["columns"]], table["rows"]) == (expected, 240)


def rows_of(pattern, n_rows=40):
    return "".join(
        pattern.format(n=n, y=["yes", "no", "no"][n % 3], x=n * n % 23) + "\n"
        for n in range(n_rows)
    )


@pytest.mark.parametrize(
    ("text", "label", "n_rows", "n_columns"),
    [
        ("name,age,y\nBob,unknown,yes\n" + rows_of("n{n},{x},{y}"), "y", 41, 3),
        ("age,y\nunknown,1\n" + rows_of("{x},{x}"), "y", 41, 2),
        ("age,y\n" + rows_of("{x},{y[0]}"), "y", 40, 2),
        ("ward no\tage\ty\n" + rows_of("Ward {x}\t{n}.5\t{y}"), "y", 40, 3),
        (rows_of("2020-01-22 10:00\tWard {x}\t{y}"), "column3", 40, 3),
        (rows_of("user{n},u{n}@example.org,{y}"), "column3", 40, 3),
        ("unknown,red,yes\n" + rows_of("{x},red,{y}"), "column3", 41, 3),
        ("Bob,,,,yes\n" + rows_of("n{n},{x},{x},{x},{y}"), "column5", 41, 5),
        ("Survey results,\na,y\n" + rows_of("v{x},{y}"), "y", 40, 2),
        ("# export, v2\n# made today\na,y\n" + rows_of("{x},{y}"), None, 40, 2),
        ("# source: x, y\n# today\na,b,y\n" + rows_of("{x},{n},{y}"), "y", 40, 3),
        ("#,a,y\n" + rows_of("{n},{x},{y}"), "y", 40, 3),
        ("Group,Result\na,y\n" + rows_of("v{x},{y}"), "y", 40, 2),
        ("Report,2024,,\na,b,c,y\n" + rows_of("{x},{n},{x},{y}"), None, 40, 4),
        ("2021,2020,2019,y\n" + rows_of("{x},{n},{x},{y}"), None, 40, 4),
        ("a,y\n---,---\n" + rows_of("{x},{y}"), None, 40, 2),
        ("# a b y\n" + rows_of("{x} {n},5 {y}"), None, 40, 3),
        ('"a","y"\n' + rows_of('"s.{n}",{x},"{y}"'), None, 40, 3),
        ("firm,a,y\n" + rows_of("f{n},{x},{x}") + "Total SA,3,1\n", "y", 41, 3),
    ],
)
def test_no_data_row_is_taken_for_a_header_or_a_note(cksmote, text, label, n_rows, n_columns):
    table = cksmote.inspect(write(text), *["-l", label] * bool(label))["table"]
    assert (table["rows"], len(table["columns"]), table["label"]) == (
        n_rows,
        n_columns,
        label or "y",
    )


def test_a_ragged_row_does_not_change_the_delimiter(cksmote):
    write("full name,age,y\n" + rows_of("Jo Smith{n},{x},{y}") + "Al Bo,1,2,no\n")
    assert "line 42: 4 cells" in cksmote.fails("inspect", "in.csv")


@pytest.mark.parametrize(("header", "end"), [("a,y", ","), ("a,y,", ""), ("a,y,", ",")])
def test_an_added_column_lines_up_with_a_trailing_separator(cksmote, header, end):
    cksmote.ok(
        "ck-smote",
        write(f"{header}\n" + rows_of("{x},{y}" + end)),
        "--synthetic-column",
        "new",
        "-o",
        "out.csv",
    )
    assert load("out.csv").new.tolist() == [0] * 40 + [1] * 12


def test_an_added_column_widens_a_group_row(cksmote):
    cksmote.ok(
        "ck-smote",
        write(SAVED["group row"]),
        "-l",
        "churn",
        "--synthetic-column",
        "new",
        "-o",
        "out.csv",
    )
    assert load("out.csv", header=[0, 1]).iloc[:, -1].sum() == 90


def test_points_between_thousands_are_proved_or_asked_about(cksmote):
    text = "v;y\n" + rows_of("1{n};{y}") + rows_of("1{x}.416;{y}")
    assert "--decimal" in cksmote.fails("inspect", write(text))
    cksmote.ok("ck-smote", write(text + "1.623.960;no\n"), "-o", "out.parquet")
    assert load("out.parquet").v[[40, 80]].tolist() == [10416, 1623960]


def test_a_totals_row_becomes_no_class(cksmote):
    inspected = cksmote.inspect(write(CLEAN + f"Total,{SUMS},,,150\n"), "-l", "churn")
    assert inspected["classes"] == {"no": 120, "yes": 30}
    assert inspected["table"]["skipped"] == {"totals rows": 1}


@pytest.mark.parametrize("word", ["Größe", "it’s", "£5", "25°C", "Não", "5 €"])
def test_a_lone_western_word_is_not_misread(cksmote, word):
    save(floats().assign(note=word), encoding="cp1252")
    assert (
        word.encode("cp1252").decode(cksmote.inspect("in.csv")["table"]["dialect"]["encoding"])
        == word
    )


def test_a_class_called_total_is_data(cksmote):
    table = floats()[["label", "f0"]].replace({"c1": "Total"}).sort_values("label", ascending=False)
    assert cksmote.inspect(save(table))["classes"] == {"c0": 200, "Total": 40}


def test_an_ambiguous_comma_names_the_flag(cksmote):
    table = floats()[["label"]].assign(amount=[f"{1 + n % 9},{100 + n}" for n in range(240)])
    assert "--decimal" in cksmote.fails("inspect", save(table, sep=";"))
    for mark, most in ((",", 9.339), (".", 9339)):
        cksmote.ok("ck-smote", "in.csv", "--decimal", mark, "-o", "out.parquet")
        assert load("out.parquet").amount.max() == pytest.approx(most, rel=0.01)


@pytest.mark.parametrize(("extension", "codec"), [("gz", "gzip"), ("BZ2", "bz2"), ("zst", "zstd")])
def test_the_extension_compresses_the_output(cksmote, tiny_chunks, extension, codec):
    tiny_chunks()
    cksmote.ok("ck-smote", save(floats()), "-o", f"out.csv.{extension}")
    assert (
        pa.input_stream(f"out.csv.{extension}", codec).read()
        == cksmote.ok("ck-smote", "in.csv").out
    )
