"""What Windows does differently, simulated: inode 0 for pipes, and no wildcards in its shells."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from cksmote_cli.errors import UsageError
from cksmote_cli.tables.location import Location
from cksmote_cli.tables.overlap import check_apart
from tests.samples import floats, read, save

WITHOUT_INODES = """
import os, sys
from cksmote_cli.cli.app import main
real = os.fstat
os.fstat = lambda descriptor: os.stat_result((real(descriptor)[0], 0, 0, *real(descriptor)[3:]))
main()
"""


def without_inode(status):
    return os.stat_result((status[0], 0, 0, *status[3:]))


def test_a_table_passes_between_pipes_whose_inodes_are_zero(cksmote):
    command = [sys.executable, "-c", WITHOUT_INODES, "ck-smote", "-"]
    result = subprocess.run(command, input=read(save(floats())), capture_output=True)
    assert result.stdout == cksmote.ok("ck-smote", "in.csv").out, result.stderr
    assert b"c1" in result.stderr  # the report is not held back as if it shared the table's pipe


def test_a_file_whose_inode_is_zero_is_known_by_its_path(monkeypatch):
    source, other = (Location.parse(save(floats(), name)) for name in ("a.csv", "b.csv"))
    real = os.stat
    monkeypatch.setattr(os, "stat", lambda *given, **named: without_inode(real(*given, **named)))
    check_apart(other, [source], [])
    with pytest.raises(UsageError, match="is the input"):
        check_apart(Location.parse("./a.csv"), [source], [])


def test_wildcards_are_expanded_as_a_shell_would(cksmote):
    Path("data [1]").mkdir()
    names = [save(floats(seed=n), f"data [1]/{n}.csv") for n in (1, 2)]
    save(floats(), "data [1]/other.txt")
    expected = cksmote.ok("ck-smote", *names).out
    assert cksmote.ok("ck-smote", "data [1]/*.csv").out == expected
    assert cksmote.ok("ck-smote", "data*/?.csv").out == expected
    assert "is the input" in cksmote.fails("ck-smote", "data*/?.csv", "-o", names[1], code=2)


def test_a_pattern_without_a_match_is_named(cksmote):
    assert "Cannot read *.csv" in cksmote.fails("inspect", "*.csv")


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such name")
def test_a_file_with_a_star_in_its_name_is_only_itself(cksmote):
    save(floats(), "ab.csv")
    assert cksmote.inspect(save(floats(), "a*.csv"))["table"]["rows"] == 240
