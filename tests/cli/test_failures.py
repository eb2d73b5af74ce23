"""A clear error, the right exit code, and everything as it was."""

import gzip
import os
import signal
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cksmote_cli.cli import balance
from tests.samples import floats, read, save, write

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, pipes or limits")
GOOD = floats().to_csv(index=False, lineterminator="\n")
LINES = GOOD.splitlines(keepends=True)


def with_line(number, line):
    return "".join([*LINES[: number - 1], line, *LINES[number:]])


@pytest.fixture(autouse=True)
def old_output(in_scratch_folder):
    write("precious", "out.csv")


BAD = {
    "empty": ("", "is empty"),
    "blank": ("\n\n", "is empty"),
    "header only": (LINES[0], "no data rows"),
    "short row": (with_line(200, "1,2\n"), "line 200: 2 cells"),
    "long row": (with_line(2, "1,2,3,c0,5\n"), "line 2: 5 cells"),
    "short first row": (with_line(2, "1,c0\n"), "line 2: 2 cells"),
    "cut short": (GOOD[:-30], "line 241"),
    "ragged after a line break": (with_line(9, '1,2,3,"a\nb"\n1\n'), "line 11"),
    "ragged with crlf": (with_line(200, "1,2\n").replace("\n", "\r\n"), "line 200"),
    "unclosed in the last column": (with_line(100, '1,2,3,"c0\n'), "line 100: a quote"),
    "unclosed on the last line": (GOOD + '1,2,3,"c0', "line 242: a quote"),
    "unclosed up to the next quote": (
        with_line(100, '1,2,3,"c0\n1,2,3,"c0"\n'),
        "line 100: a quote",
    ),
    "closed by inches": (with_line(100, '1,2,3,"c0\n1,2,3,12" pizza\n'), "line 100: a quote"),
    "unclosed in the header": ('f0,f1,f2,"label\n' + "".join(LINES[1:]), "line 1: a quote"),
    "truncated gzip": (gzip.compress(GOOD.encode())[:-200], "Cannot read in.csv"),
    "truncated parquet": (floats().to_parquet()[:-100], "as Parquet"),
    "xlsx": (b"PK\x03\x04" + bytes(100), "Excel"),
    "binary": (bytes(range(256)) * 9, "neither Parquet nor text"),
    "too wide": ("1," * 10_000 + "label\n" + "2," * 10_000 + "a\n", "the limit is 10,000"),
}


@pytest.mark.parametrize("fault", BAD)
@pytest.mark.parametrize("chunked", [False, True])
def test_a_bad_file_is_refused(cksmote, tiny_chunks, fault, chunked):
    content, told = BAD[fault]
    if chunked:
        tiny_chunks()
    assert told in cksmote.fails("ck-smote", write(content), "-l", "label", "-o", "out.csv")


@pytest.mark.parametrize("start", ["", GOOD, GOOD + '1,2,3,"'])
def test_an_endless_record_is_refused(cksmote, start):
    assert "limit of 16 MB" in cksmote.fails("inspect", write(start + "x" * (70 << 20)))


def test_a_wrong_encoding_names_the_line(cksmote):
    write(with_line(50, "1,2,3,é\n").encode("latin-1"))
    assert "line 50: the bytes are not utf-8" in cksmote.fails("inspect", "in.csv", "-e", "utf8")


@pytest.mark.parametrize(
    ("flags", "code", "told"),
    [
        (["--t1", 1, "--t2", 1], 2, "must be above --t2"),
        (["--t2", "nan"], 2, "--t2"),
        (["--ratio", "-1"], 2, "--ratio"),
        (["--classifier", "knn"], 2, "only matter to --tune"),
        (["--test-size", 0.2], 2, "go together"),
        (["--ratio", "1e300"], 2, "limit"),
        (["--seed", -1], 2, "--seed"),
        (["--test-size", 0.2, "--test-output", ""], 2, "name is empty"),
        (["in.csv"], 2, "given twice"),
        (["--classifier", "tree"], 2, "--tune"),
        (["--nonsense"], 2, "--nonsense"),
        (["-e", "klingon"], 2, "klingon"),
        (["-d", "::"], 2, "--delimiter"),
        (["--numeric", "f0", "--carry", "f0"], 2, "both name"),
        (["--synthetic-column", "f0"], 2, "new name"),
        (["--report", "r.pdf"], 2, ".json"),
        (["--provenance", "out.csv"], 2, "Two outputs"),
        (["--provenance", "in.csv"], 2, "is the input"),
        (["-o", "out.xlsx"], 2, ".xlsx"),
        (["--report", "nowhere/r.json"], 1, "Cannot write nowhere/r.json"),
    ],
)
def test_a_bad_option_is_refused(cksmote, flags, code, told):
    assert told in cksmote.fails("ck-smote", write(GOOD), "-o", "out.csv", *flags, code=code)


def test_a_missing_input_is_named(cksmote):
    assert "Cannot read gone.csv: No such file" in cksmote.fails(
        "ck-smote", "gone.csv", "-o", "out.csv"
    )


def test_an_unwritable_target_is_found_before_the_input_is_parsed(cksmote):
    assert "Cannot write" in cksmote.fails(
        "ck-smote", write(BAD["short row"][0]), "-o", "no/out.csv"
    )


@posix
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_the_input_is_not_overwritten_through_a_link(cksmote, link):
    link(write(GOOD), "link.csv")
    assert "is the input" in cksmote.fails("ck-smote", "in.csv", "-o", "link.csv", code=2)


@posix
@pytest.mark.parametrize(
    "command", ["cksmote ck-smote - -o in.csv < in.csv", "cksmote ck-smote in.csv >> in.csv"]
)
def test_the_input_is_not_overwritten_through_the_shell(command):
    write(GOOD)
    assert subprocess.run(command, shell=True, capture_output=True).returncode == 2
    assert read("in.csv") == GOOD.encode()


def test_an_input_that_changes_during_the_run_is_noticed(cksmote, monkeypatch):
    def append_first(*arguments, write_tables=balance.write_tables):
        write(GOOD + LINES[1])
        return write_tables(*arguments)

    monkeypatch.setattr(balance, "write_tables", append_first)
    result = cksmote("ck-smote", write(GOOD), "-o", "out.csv")
    assert (result.code, read("out.csv")) == (1, b"precious")
    assert "changed while" in result.err


@posix
@pytest.mark.parametrize("target", ["out.csv", "out.parquet", "parts/"])
def test_a_full_disk_leaves_the_old_output(target):
    write(GOOD)
    result = subprocess.run(
        f"ulimit -f 8; cksmote ck-smote in.csv -o {target}", shell=True, capture_output=True
    )
    assert (result.returncode, result.stderr) == (
        1,
        f"Error: Cannot write {target}: File too large.\n".encode(),
    )
    assert (sorted(os.listdir()), read("out.csv")) == (["in.csv", "out.csv"], b"precious")


@posix
@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_leaves_no_litter(number, code):
    os.mkdir("spool")
    command = [sys.executable, "-m", "cksmote_cli", "ck-smote", write(gzip.compress(GOOD.encode()))]
    with subprocess.Popen(
        [*command, "--ratio", "5e4", "-o", "out.csv"],
        stderr=subprocess.PIPE,
        env=os.environ | {"TMPDIR": os.path.abspath("spool")},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not any(
            p.stat().st_size for p in Path().glob(".out.csv*")
        ):
            time.sleep(0.01)
        process.send_signal(number)
        assert (process.wait(), process.stderr.read()) == (code, b"")
    assert (sorted(os.listdir()), os.listdir("spool")) == (["in.csv", "out.csv", "spool"], [])
    assert read("out.csv") == b"precious"


@posix
def test_devices_and_pipes_are_written_to_and_never_replaced(cksmote):
    expected = cksmote.ok("ck-smote", write(GOOD)).out
    cksmote.ok("ck-smote", "in.csv", "-o", os.devnull)
    os.mkfifo("pipe")
    with ThreadPoolExecutor() as pool:
        received = pool.submit(read, "pipe")
        cksmote.ok("ck-smote", "in.csv", "-o", "pipe")
    assert received.result() == expected
    assert stat.S_ISFIFO(os.stat("pipe").st_mode)
    assert stat.S_ISCHR(os.stat(os.devnull).st_mode)


@posix
def test_permissions_follow_the_umask_and_never_widen(cksmote):
    os.chmod("out.csv", 0o600)
    cksmote.process(
        "ck-smote", save(floats()), "-o", "out.csv", "--provenance", "p.csv", umask=0o027
    )
    assert [stat.S_IMODE(os.stat(name).st_mode) for name in ("out.csv", "p.csv")] == [0o600, 0o640]
    assert read("out.csv").startswith(read("in.csv"))
