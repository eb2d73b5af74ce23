"""A file's format comes from the registry, by its first bytes or by its name."""

import gzip
import subprocess
import sys

import pytest

from cksmote_cli.errors import DataError, UsageError
from cksmote_cli.tables.file_types import OutputType, recognise
from cksmote_cli.tables.input_file import InputFile
from cksmote_cli.tables.location import Location
from cksmote_cli.tables.registry import FORMATS
from tests.samples import floats, save, write


def recognised(content):
    return recognise(InputFile(Location.parse(write(content, "in.dat"))))


@pytest.mark.parametrize(
    ("content", "name"), [(b"PAR1\x15\x04", "Parquet"), (b"PAR1,b\n1,2\n", "CSV"), (b"a", "CSV")]
)
def test_the_first_bytes_tell_the_format(content, name):
    assert recognised(content).format.name == name


def test_the_first_bytes_tell_the_compression():
    file = recognised(gzip.compress(b"a,b\n1,2\n")).file
    assert (file.compression.codec, file.read(4, 7)) == ("gzip", b"1,2")


def test_a_well_known_other_format_is_named():
    with pytest.raises(DataError, match="SQLite database"):
        recognised(b"SQLite format 3\0")


@pytest.mark.parametrize(
    ("name", "option", "expected"),
    [
        ("out.PQ", None, "Parquet"),
        ("out.parquet/", None, "Parquet"),
        ("v1.2.tsv.gzip", None, "CSV"),
        ("out.gz", None, None),
        ("out.dat", None, None),
        ("out.arff.gz", None, "ARFF"),
        ("out.csv", "parquet", "Parquet"),
        ("out.json", "csv", "CSV"),
        ("a.parquet/out", None, None),
    ],
)
def test_the_name_or_the_option_tells_an_outputs_format(name, option, expected):
    requested = OutputType.of(name, option).requested_format
    assert (requested and requested.name) == expected


@pytest.mark.parametrize(
    ("name", "option", "message"),
    [
        ("out.xlsx", None, "Cannot write .xlsx"),
        ("out.json.gz", None, "Cannot write .json"),
        ("out.parquet.zstd", None, "Drop .zstd"),
        ("out.csv", "excel", "not 'excel'"),
    ],
)
def test_an_output_that_cannot_be_written_is_refused(name, option, message):
    with pytest.raises(UsageError, match=message):
        OutputType.of(name, option)


def test_no_extension_belongs_to_two_formats():
    extensions = [extension for each in FORMATS for extension in each.extensions]
    assert len(extensions) == len(set(extensions))


@pytest.mark.parametrize("names", [("a.csv", "b.parquet"), ("b.parquet", "a.csv")])
def test_parts_in_two_formats_are_refused(cksmote, names):
    inputs = [save(floats(), name) for name in names]
    assert "b.parquet is Parquet and a.csv is not" in cksmote.fails("inspect", *inputs)


def test_balancing_a_local_csv_file_imports_neither_parquet_nor_stores():
    program = (
        "import sys; from cksmote_cli.cli.app import run; assert run(sys.argv[1:]) == 0;"
        "print(*sys.modules)"
    )
    command = [sys.executable, "-c", program, "ck-smote", save(floats()), "-o", "out.csv"]
    modules = set(subprocess.check_output(command, text=True).split())
    assert modules & {"pyarrow.csv", "pyarrow.parquet", "pyarrow.fs"} == {"pyarrow.csv"}
