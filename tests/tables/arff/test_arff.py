"""ARFF and KEEL files are read by their header, and written as valid files of the same kind."""

import gzip
import os
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import arff

from benchmarks.keel import find_sets, read_set
from cksmote_cli.options.files import ReadOptions
from cksmote_cli.tables.arff import cells
from cksmote_cli.tables.source import Source
from tests.samples import floats, load, read, save, write
from tests.tables.workers import REMOTE

RNG = np.random.default_rng(0)
TABLE = floats().round(3).assign(grade=RNG.choice([1, 5, 20, 40], 240))
TABLE = TABLE.rename(columns={"label": "kind"})[["f0", "kind", "f1", "f2", "grade"]]
KEEL_HEADER = """\
@relation plants
@attribute f0 real [-9.0, 9.0]
@attribute kind {c0, c1}
@attribute f1 real[-9.0,9.0]
@attribute f2 real [-9.0, 9.0]
@attribute grade{1,5,20,40}
@inputs f0, f1, f2, grade
@outputs kind
@data
"""
ARFF_HEADER = """\
% Plants, with a comment that isn't data: 1,2,3,4,5

@RELATION 'some plants'
@ATTRIBUTE f0\tNUMERIC
@ATTRIBUTE 'kind' { c0, c1}
@ATTRIBUTE f1 real
@ATTRIBUTE f2 real
@ATTRIBUTE grade {1,5,20,40}
@DATA
"""


def lines_of(table, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in table.itertuples(index=False))


def keel(header=KEEL_HEADER, table=TABLE, name="in.dat"):
    return write(header + lines_of(table, ", "), name)


def weka(rows=None, name="in.arff"):
    return write(ARFF_HEADER + (rows or lines_of(TABLE)), name)


def read_by_scipy(name):
    frame = pd.DataFrame(arff.loadarff(name)[0])
    return frame.map(lambda cell: cell.decode() if isinstance(cell, bytes) else cell)


def rows_in(name):
    with Source([name]) as source:
        pieces = source.open(ReadOptions(), REMOTE).pieces
        return [tuple(row.values()) for piece in pieces for row in piece.read().cells.to_pylist()]


def test_keel_keeps_its_bytes_and_new_rows_fit_its_header(cksmote, method, tiny_chunks):
    tiny_chunks()
    cksmote.ok(method, keel(), "-o", "out.dat")
    assert read("out.dat").startswith(read("in.dat"))
    new_lines = read("out.dat").removeprefix(read("in.dat")).decode().splitlines()
    number = r"-?\d(\.\d+)?"
    pattern = re.compile(f"{number}, c1, {number}, {number}, (1|5|20|40)")
    assert (len(new_lines), all(map(pattern.fullmatch, new_lines))) == (160, True)


def test_arff_gives_the_rows_that_csv_gives(cksmote):
    cksmote.ok("ck-smote", weka(), "-l", "kind", "-o", "out.arff")
    cksmote.ok("ck-smote", save(TABLE), "-l", "kind", "--categorical", "grade", "-o", "out.csv")
    expected = load("out.csv", dtype={"grade": str})
    pd.testing.assert_frame_equal(read_by_scipy("out.arff"), expected)
    cksmote.ok("ck-smote", "in.arff", "-l", "kind", "-o", "out.parquet")
    pd.testing.assert_frame_equal(load("out.parquet"), load("out.csv"))


@pytest.mark.parametrize(
    ("lists", "label", "grade_role"),
    [
        ("@inputs f0, f1, f2, grade\n@outputs kind\n", "kind", "category"),
        ("@output KIND\n", "kind", "category"),
        ("@inputs f0,f1,f2,grade\n", "kind", "category"),
        ("@inputs f0, f1, f2\n@outputs kind\n", "kind", "carry"),
        ("@inputs f0, misspelt\n@outputs kind\n", "kind", "category"),
        ("", "grade", "label"),
    ],
)
def test_keels_output_is_the_label(cksmote, lists, label, grade_role):
    roles = cksmote.roles(keel(re.sub("@inputs.*\n@outputs.*\n", lists, KEEL_HEADER)))
    assert (roles[label], roles["grade"], roles["f1"]) == ("label", grade_role, "number")


def test_the_option_outranks_the_declared_label_and_arff_declares_none(cksmote):
    assert cksmote.roles(keel(), "-l", "grade")["grade"] == "label"
    assert "--label" in cksmote.fails("ck-smote", weka(), code=2)


@pytest.mark.parametrize(
    ("declaration", "values", "role"),
    [
        ("patient_id integer", range(240), "id"),
        ("patient_id integer [0, 239]", range(240), "carry"),
        ("x string", RNG.integers(100, 105, 240), "category"),
        ("x date yyyy", RNG.integers(1900, 2000, 240), "carry"),
        ("x integer", RNG.integers(1900, 2000, 240), "number"),
    ],
)
def test_a_declared_type_decides_the_role(cksmote, declaration, values, role):
    header = ARFF_HEADER.replace("@DATA", f"@attribute {declaration}\n@DATA")
    name = write(header + lines_of(TABLE.assign(x=values)), "in.arff")
    assert cksmote.roles(name, "-l", "kind")[declaration.split()[0]] == role


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_comments_and_blank_lines_are_counted_and_kept(cksmote, tiny_chunks, line_end):
    tiny_chunks()
    rows = lines_of(TABLE[:99]) + "% it's 1,c1,3,4,5\n\n" + lines_of(TABLE[99:]) + "%"
    name = write((ARFF_HEADER + rows).replace("\n", line_end), "in.arff")
    table = cksmote.report("ck-smote", name, "-l", "kind", "-o", "out.arff")["table"]
    assert (table["rows"], table["skipped"]) == (240, {"comment lines": 3, "blank rows": 2})
    assert read("out.arff").startswith(read(name) + line_end.encode())
    assert read("out.arff").count(line_end.encode()) == read(name).count(line_end.encode()) + 161


@pytest.mark.parametrize(
    ("line", "row"),
    [
        ("1 , 'a b' ,x", ("1", "a b", "x")),
        ("""1,"it's, so",'x' % a comment, 'here""", ("1", "it's, so", "x")),
        (r"'1','5\' \\ \n\t\101 \%',x", ("1", "5' \\ \n\tA %", "x")),
        ("?,'?',?", (None, "?", None)),
        ("<null>,'',x", (None, "", "x")),
        ("1\t'a b'  x", ("1", "a b", "x")),
        ("1,O'Brien 5%,x", ("1", "O'Brien 5%", "x")),
        ("1,a,x,", ("1", "a", "x")),
    ],
)
def test_a_row_has_these_values(line, row):
    header = "@relation r\n@attribute n real\n@attribute 's t' string\n@attribute c {x}\n@data\n"
    assert rows_in(write(f"{header}0,a,x\n{line}\n0,b,x")) == [
        ("0", "a", "x"),
        row,
        ("0", "b", "x"),
    ]


@settings(max_examples=60)
@given(st.lists(st.text(" \t\n\r,'\"\\%?{}a7é", max_size=5), min_size=2, max_size=2), st.booleans())
def test_any_value_reads_back(values, is_double_quoted):
    tokens = [cells.token_for(value, '"' if is_double_quoted else "'") for value in values]
    header = f"@relation r\n@attribute {tokens[0]} string\n@attribute b {{{tokens[1]}}}\n@data\n"
    assert rows_in(write(header + ",".join(tokens))) == [tuple(values)]


def test_new_rows_are_quoted_like_the_real_ones(cksmote):
    notes = RNG.choice(['"a"', '"b, \\"c\\""', "?"], 240)
    header = ARFF_HEADER.replace("@DATA", "@attribute note string\n@DATA")
    table = TABLE.assign(kind="'" + TABLE.kind + "'", note=notes)
    out = cksmote.ok("ck-smote", write(header + lines_of(table), "in.arff"), "-l", "kind").out
    new_rows = [line.split(",", 5) for line in out.decode().splitlines()[-160:]]
    assert {row[1] for row in new_rows} == {"'c1'"}
    assert {row[5] for row in new_rows} == set(notes)


def test_an_added_column_is_declared_but_is_no_input_and_both_halves_are_whole(cksmote):
    split = ["--test-size", 0.25, "--test-output", "test.dat", "--synthetic-column", "new"]
    cksmote.ok("ck-smote", keel(), "-o", "out.dat", *split)
    header = KEEL_HEADER.replace("@inputs", "@attribute new integer\n@inputs").encode()
    assert read("out.dat").startswith(header)
    assert read("test.dat").startswith(header)
    real = [row[:-1] for row in rows_in("out.dat") + rows_in("test.dat") if row[-1] == "0"]
    assert sorted(real) == sorted(rows_in("in.dat"))


def test_a_last_column_that_was_the_output_stays_so(cksmote):
    name = keel(re.sub("@inputs.*\n@outputs.*\n", "", KEEL_HEADER))
    out = cksmote.ok("ck-smote", name, "--synthetic-column", "new").out
    assert b"new integer\n@inputs f0, kind, f1, f2\n@outputs grade\n@data\n" in out


def test_keel_becomes_plain_arff(cksmote):
    table = TABLE.astype({"f1": object}).replace("c1", "very rare")
    table.loc[0, "f1"] = "<null>"
    cksmote.ok("ck-smote", keel(KEEL_HEADER.replace("c1", "very rare"), table), "-o", "out.arff")
    text = read("out.arff").decode()
    assert text.startswith("@relation plants\n@attribute f0 numeric\n@attribute kind {c0,'very r")
    assert re.findall("@inputs|@outputs|<null>", text) == []
    assert rows_in("out.arff")[:240] == rows_in("in.dat")


def test_parts_archives_and_folders_give_the_same_file(cksmote):
    expected = cksmote.ok("ck-smote", keel()).out
    names = [keel(table=TABLE[:100], name="a.dat"), keel(table=TABLE[100:], name="b.dat")]
    with zipfile.ZipFile("in.zip", "w") as archive:
        archive.write("in.dat")
    assert cksmote.ok("ck-smote", *names).out == cksmote.ok("ck-smote", "in.zip").out == expected
    cksmote.ok("ck-smote", "in.dat", "-o", "out.dat.gz")
    assert gzip.decompress(read("out.dat.gz")) == expected
    cksmote.ok("ck-smote", "in.dat", "-o", "out/")
    assert rows_in("out") == rows_in("out.dat.gz")
    keel(KEEL_HEADER.replace(",40", ",40,50"), name="b.dat")
    assert "from 'grade' on" in cksmote.fails("ck-smote", *names)


def test_a_folders_key_becomes_a_nominal_attribute(cksmote):
    for site, rows in (("north", TABLE[:100]), ("south", TABLE[100:])):
        os.makedirs(f"in/site={site}")
        weka(lines_of(rows), f"in/site={site}/0.arff")
    cksmote.ok("ck-smote", "in", "-l", "kind", "-o", "out.arff")
    assert read_by_scipy("out.arff").site[:240].tolist() == ["north"] * 100 + ["south"] * 140


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{0 1.5, 1 c1}", "sparse ARFF"),
        ("1,c1,2,3,5,{0.5}", "line 250: the row has a weight"),
        ("1,c1,2,3", "line 250: 4 cells for 5 attributes"),
        ("1,'c1,2,3,5", "line 250: a quote is never closed"),
        ("1,c2,2,3,5", "line 250: 'c2' is not among the values"),
    ],
)
def test_a_bad_row_is_named(cksmote, tiny_chunks, line, message):
    tiny_chunks()
    assert message in cksmote.fails("ck-smote", weka(lines_of(TABLE) + line), "-l", "kind")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("f1 real", "f1 relational", "line 6: 'f1' is a relational attribute"),
        ("f1 real", "f1 float", "line 6: 'f1 float' is not a name and a type"),
        ("@DATA", "Some words\n@DATA", "line 9: 'Some words' is no declaration"),
        ("@DATA", "", "no @data line"),
        ("@ATTRIBUTE", "%", "declares no @attribute"),
    ],
)
def test_a_bad_header_is_named(cksmote, old, new, message):
    name = write(ARFF_HEADER.replace(old, new) + lines_of(TABLE), "in.arff")
    assert message in cksmote.fails("inspect", name)


def test_an_output_that_would_not_be_valid_is_refused(cksmote):
    flags = ["--numeric", "grade", "--no-rules", "-o", "out.dat"]
    assert "header does not declare" in cksmote.fails("ck-smote", keel(), *flags)
    assert "takes its header" in cksmote.fails("ck-smote", save(floats()), "-o", "a.arff", code=2)


def test_other_dat_files_stay_csv(cksmote):
    cksmote.ok("ck-smote", save(floats(), "in.dat"), "-o", "out.dat")
    assert len(load("out.dat")) == 400


def test_a_dropped_column_leaves_the_header(cksmote):
    cksmote.ok("ck-smote", keel(), "--drop", "f1", "--weight-column", "w", "-o", "out.dat")
    header = KEEL_HEADER.replace("@attribute f1 real[-9.0,9.0]\n", "").replace("f1, ", "")
    assert read("out.dat").decode().startswith(header.replace("@in", "@attribute w real\n@in"))
    kept = [row[:2] + row[3:] for row in rows_in("in.dat")]
    assert [row[:-1] for row in rows_in("out.dat")[:240]] == kept


def test_the_example_and_the_benchmark_read_a_keel_set():
    write(read(keel(name="plants.dat")) + b"<null>, c1, 1, 2, 5\n", "plants.dat")
    features, classes = read_set(find_sets(Path())["plants"])
    pd.testing.assert_frame_equal(features, TABLE.drop(columns="kind").astype({"grade": str}))
    assert classes.tolist() == TABLE.kind.tolist()
