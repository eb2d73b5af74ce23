"""Closed pipes, closed descriptors and terminals, each with a process of its own."""

import os
import re
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.samples import floats, read, save

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and terminals")
COLOUR = re.compile(rb"\x1b\[(\d+;)*(3\d|9[0-7])(;\d+)*m")


@pytest.fixture(autouse=True)
def table(in_scratch_folder):
    save(floats())


@pytest.fixture
def unread_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def shell(command, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run(f"exec cksmote {command}", shell=True, **streams)


@pytest.mark.parametrize(
    "command",
    [
        "--help",
        "--version",
        "ck-smote -h",
        "ck-smote in.csv",
        "ck-smote in.csv --output-format parquet",
        "inspect in.csv",
        "inspect in.csv --json",
        "evaluate in.csv --classifier tree --folds 2 --repeats 1",
    ],
)
def test_a_closed_pipe_exits_141_in_silence(unread_pipe, command):
    result = shell(command, stdout=unread_pipe)
    assert (result.returncode, result.stderr) == (141, b"")


def test_a_reader_that_leaves_midway_gives_141():
    command = ["cksmote", "ck-smote", "in.csv", "--ratio", "500"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"f0,f1,f2,label\n"
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (141, b"")


@pytest.mark.parametrize("closing", [">&-", "2>&-", "<&- >&- 2>&-", "-q >&- 2>&-"])
def test_closed_streams_do_not_touch_a_run_with_an_output(cksmote, closing):
    save(floats((200, 40, 1)))  # so that there is a warning to print
    expected = cksmote.ok("ck-smote", "in.csv")
    assert "of one row" in " ".join(expected.err.split())
    assert shell(f"ck-smote in.csv -o out.csv {closing}").returncode == 0
    assert read("out.csv") == expected.out


@pytest.mark.parametrize(("flags", "code"), [("-o out.csv", 0), ("", 141), ("--nonsense", 2)])
def test_the_exit_code_when_nobody_reads_the_report(unread_pipe, flags, code):
    assert shell(f"ck-smote in.csv {flags}", stderr=unread_pipe).returncode == code


@pytest.mark.parametrize("flags", ["2>&-", "-q 2>&-"])
def test_without_standard_error_no_message_lands_in_the_table(cksmote, flags):
    save(floats((200, 40, 1)))
    result = shell(f"ck-smote in.csv {flags}")
    assert (result.returncode, result.stdout) == (0, cksmote.ok("ck-smote", "in.csv").out)
    failed = shell(f"ck-smote gone.csv {flags}")
    assert (failed.returncode, failed.stdout) == (1, b"")


def test_with_both_streams_joined_no_message_lands_in_the_table(cksmote):
    assert shell("ck-smote in.csv 2>&1").stdout == cksmote.ok("ck-smote", "in.csv").out
    save(floats((200, 40, 1)))
    result = shell("ck-smote in.csv 2>&1")
    assert (result.returncode, b"f0,f1" in result.stdout) == (2, False)
    assert b"of one row" in result.stdout


@pytest.mark.parametrize(
    "command", ["ck-smote in.csv", "ck-smote in.csv -o /dev/stdout", "inspect in.csv"]
)
def test_a_result_for_a_closed_standard_output_is_an_error(command):
    result = shell(f"{command} >&-")
    assert (result.returncode, result.stderr.startswith(b"Error: Cannot write")) == (1, True)


def slow_run(*flags, on_terminal, **environment):
    """What a run prints on standard error when every step counts as slow."""
    script = (
        "from cksmote_cli.cli import app, progress; from cksmote_cli.tables import table;"
        "progress._QUIET_SECONDS = -1; table.PIECE_BYTES = 2000; app.main()"
    )
    ours, theirs = os.openpty() if on_terminal else os.pipe()
    inherited = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    with subprocess.Popen(
        [sys.executable, "-c", script, "ck-smote", "in.csv", "-o", "out.csv", *flags],
        stderr=theirs,
        env=inherited | {"TERM": "xterm"} | environment,
    ) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how Linux tells that a terminal's other end is closed
            while block := os.read(ours, 4096):
                shown += block
    os.close(ours)
    assert process.returncode == 0
    return shown


def test_progress_bars_appear_only_on_a_terminal_and_not_when_quiet():
    assert b"Reading" in slow_run(on_terminal=True)
    assert slow_run("-q", on_terminal=True) == b""
    piped = slow_run(on_terminal=False)
    assert (b"c1" in piped, b"Reading" in piped, b"\x1b" in piped) == (True, False, False)


def test_no_color_removes_the_colours_and_keeps_the_text():
    assert COLOUR.search(slow_run(on_terminal=True))
    plain = slow_run(on_terminal=True, NO_COLOR="1")
    assert (b"Reading" in plain, b"c1" in plain, COLOUR.search(plain)) == (True, True, None)
