"""If any output cannot be put in place, none is."""

import errno
import os
from pathlib import Path

import pytest

from tests.samples import floats, read, save

FLAGS = ["--provenance", "p.csv", "--test-size", 0.2, "--test-output", "test/", "--report", "r.txt"]


def fail_once_at(monkeypatch, name, error):
    errors = [error]

    def move(source, destination, really_move=os.replace):
        if Path(destination).name == name.rstrip("/") and errors:
            raise errors.pop()
        really_move(source, destination)

    monkeypatch.setattr(os, "replace", move)
    monkeypatch.setattr(os, "rename", move)


@pytest.mark.parametrize("has_old_files", [True, False])
@pytest.mark.parametrize(
    ("main", "failing"), [("out.csv", "out.csv"), ("out/", "out/"), ("out/", "p.csv")]
)
def test_one_failed_rename_undoes_the_others(cksmote, monkeypatch, main, failing, has_old_files):
    command = ["ck-smote", save(floats()), "-o", main, *FLAGS]
    if has_old_files:
        cksmote.ok(*command)
    fail_once_at(monkeypatch, failing, PermissionError(errno.EPERM, ""))
    assert f"Cannot write {failing}" in cksmote.fails(*command, "--seed", 1)


def test_an_interrupt_among_the_renames_undoes_them(cksmote, monkeypatch):
    command = ["ck-smote", save(floats()), "-o", "out.csv", *FLAGS]
    cksmote.ok(*command)
    fail_once_at(monkeypatch, "out.csv", KeyboardInterrupt())
    cksmote.fails(*command, "--seed", 1, code=130)


def test_a_disk_without_hard_links_is_replaced_and_restored_too(cksmote, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, "")

    monkeypatch.setattr(os, "link", refuse)
    command = ["ck-smote", save(floats()), "-o", "out.csv", "--provenance", "p.csv"]
    cksmote.ok(*command)
    first = read("out.csv")
    cksmote.ok(*command, "--seed", 1)
    assert (read("out.csv") != first, sorted(os.listdir())) == (
        True,
        ["in.csv", "out.csv", "p.csv"],
    )
    fail_once_at(monkeypatch, "out.csv", PermissionError(errno.EPERM, ""))
    cksmote.fails(*command, "--seed", 2)
