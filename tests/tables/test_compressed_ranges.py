"""A cluster's workers read a compressed file piece by piece, without a temporary copy."""

import gzip
import tracemalloc

import numpy as np
import pytest

from cksmote_cli.options.files import ReadOptions
from cksmote_cli.tables import compressed_ranges
from cksmote_cli.tables.file_types import recognise
from cksmote_cli.tables.input_file import InputFile
from cksmote_cli.tables.location import Location
from cksmote_cli.tables.source import Source
from tests.samples import write
from tests.tables.workers import REMOTE

CONTENT = np.random.default_rng(0).integers(97, 123, 50_000, np.uint8).tobytes()


@pytest.fixture
def file(monkeypatch):
    monkeypatch.setattr(compressed_ranges, "_LOOK_BACK_BYTES", 300)
    monkeypatch.setattr(compressed_ranges, "_SKIP_BYTES", 700)
    return recognise(InputFile(Location.parse(write(gzip.compress(CONTENT))))).file


def test_ranges_in_any_order_have_the_right_bytes(file):
    for start, length in np.random.default_rng(0).integers(0, [52_000, 3000], (400, 2)).tolist():
        assert file.read(start, start + length) == CONTENT[start : start + length]


def test_a_pass_unpacks_the_file_once_although_it_reads_each_piece_twice(file, monkeypatch):
    opened = []
    really_open = InputFile._open
    monkeypatch.setattr(InputFile, "_open", lambda self: opened.append(1) or really_open(self))
    for start in range(1000, 50_000, 1000):
        assert file.read(start, start + 1000) == file.read(start, start + 1000)
    assert len(opened) == 1


def test_a_later_run_does_not_go_on_with_an_old_stream(file):
    file.read(1000, 2000)
    again = recognise(InputFile(Location.parse(write(gzip.compress(CONTENT.upper()))))).file
    assert again.read(1500, 2500) == CONTENT[1500:2500].upper()


def test_a_compressed_part_is_never_held_whole(tiny_chunks):
    tiny_chunks(1 << 19)
    megabyte = gzip.compress((b"1.5," + b"a" * 1017 + b",1\n") * 1024)
    write(gzip.compress(b"x,text,label\n") + 32 * megabyte, "in.csv.gz")
    tracemalloc.start()
    try:
        with Source(["in.csv.gz"]) as source:
            pieces = source.open(ReadOptions(), REMOTE).pieces
            n_rows = sum(len(piece.read().cells) for piece in pieces)
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert n_rows == 32 * 1024
    assert peak_bytes < 16 << 20
