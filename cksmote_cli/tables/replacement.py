"""Put finished drafts in the place of their targets: all of them, or none."""

import errno
import os
import secrets
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Generic, TypeVar

from cksmote_cli.errors import DataError, UsageError
from cksmote_cli.tables.failures import failing_as
from cksmote_cli.tables.location import LocalLocation, Location, StoreLocation
from cksmote_cli.tables.output_folder import PART_NAME, SUCCESS, files_to_replace

_NAME_CHARACTERS = 40  # leaves a hidden name within the 255 bytes that file systems allow
_RANDOM_NAME_BYTES = 4
# S3 refuses to copy a larger object itself, so that passes through this machine.
_MAX_COPY_BYTES = 5 * 10**9
_TRANSFER_BYTES = 32 << 20

Place = TypeVar("Place", bound=Location)


def hidden_beside(target: Place) -> Place:
    """Return an unused hidden place next to `target`, which messages call by the same name."""
    folder, name = os.path.split(target.path)
    if not target.is_local and not folder:
        raise UsageError(f"{target.name} is a whole bucket. Name a file or folder in it.")
    hidden = f".{name[:_NAME_CHARACTERS]}.{secrets.token_hex(_RANDOM_NAME_BYTES)}.tmp"
    return replace(target, path=f"{folder}/{hidden}")


class Replacement(ABC, Generic[Place]):
    """Replaces one target, and keeps its old content under a hidden name until `finish`.

    Each step's reverse is noted before the step, so that a signal at any moment can be undone.
    """

    def __init__(self, draft: Place, target: Place, *, is_folder: bool) -> None:
        self._draft = draft
        self._target = target
        self._is_folder = is_folder
        self._backup = hidden_beside(target)
        self._backed_up: list[Place] = []
        self._reverse_steps: list[Callable[[], None]] = []

    def apply(self) -> None:
        """Put the draft in the target's place."""
        with failing_as(f"write {self._target.name}"):
            if self._is_folder:
                self._replace_folder()
            elif self._target.is_folder():
                raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
            else:
                self._replace_file()

    def undo(self) -> str | None:
        """Put the old content back. If that fails, return a sentence that says where it is."""
        try:
            for step in reversed(self._reverse_steps):
                with suppress(FileNotFoundError):  # the step to reverse did not happen
                    step()
        except OSError:
            return (
                f"{self._target.name} could not be put back; "
                f"any old content is in {os.path.basename(self._backup.path)} beside it."
            )
        self.finish()
        return None

    def finish(self) -> None:
        """Delete the old content, file by file, so that nothing else can go with it."""
        for file in self._backed_up:
            with suppress(OSError):
                file.delete_file()
        if self._is_folder:
            with suppress(OSError):
                self._delete_backup_folder()

    @abstractmethod
    def _replace_file(self) -> None: ...

    @abstractmethod
    def _replace_folder(self) -> None: ...

    @abstractmethod
    def _delete_backup_folder(self) -> None: ...


class _LocalReplacement(Replacement[LocalLocation]):
    """Replaces by renaming, which is atomic."""

    def _replace_file(self) -> None:
        target, backup = self._target.path, self._backup.path
        if not os.path.lexists(target):
            self._rename(self._draft.path, target)
            return
        self._backed_up = [self._backup]
        self._reverse_steps.append(partial(os.replace, backup, target))
        if not _try_hard_link(target, backup):
            os.rename(target, backup)
        os.replace(self._draft.path, target)

    def _replace_folder(self) -> None:
        if self._target.is_folder():
            self._rename(self._target.path, self._backup.path)
            self._backed_up = [self._backup.child(name) for name in files_to_replace(self._backup)]
        self._draft.child(SUCCESS).open_output().close()
        self._rename(self._draft.path, self._target.path)

    def _delete_backup_folder(self) -> None:
        os.rmdir(self._backup.path)  # fails if another program has put a file there

    def _rename(self, source: str, destination: str) -> None:
        def reverse() -> None:
            if not os.path.lexists(source):
                os.rename(destination, source)

        self._reverse_steps.append(reverse)
        os.replace(source, destination)


class _StoreReplacement(Replacement[StoreLocation]):
    """Replaces by copying one object at a time, as a store cannot rename."""

    def _replace_file(self) -> None:
        if self._target.is_file():
            self._back_up(self._target, self._backup)
        else:
            self._reverse_steps.append(self._target.delete_file)
        _copy(self._draft, self._target)

    def _replace_folder(self) -> None:
        """Swap the parts. `_SUCCESS` is deleted first and written last, so no mix looks whole."""
        draft, target = self._draft, self._target
        old_names = files_to_replace(target) if target.is_folder() else []
        for name in sorted(old_names, key=lambda name: name != SUCCESS):
            self._back_up(target.child(name), self._backup.child(name))
            target.child(name).delete_file()
        for name in sorted(filter(PART_NAME.fullmatch, draft.entry_sizes())):
            self._reverse_steps.append(target.child(name).delete_file)
            _copy(draft.child(name), target.child(name))
        self._reverse_steps.append(target.child(SUCCESS).delete_file)
        target.child(SUCCESS).open_output().close()

    def _delete_backup_folder(self) -> None:
        self._backup.delete_folder()

    def _back_up(self, file: StoreLocation, backup: StoreLocation) -> None:
        self._backed_up.append(backup)
        _copy(file, backup)
        self._reverse_steps.append(partial(_copy, backup, file))


def replacement_for(draft: Location, target: Location, *, is_folder: bool) -> Replacement[Any]:
    """Return what puts `draft`, which lies beside `target`, in its place."""
    if isinstance(draft, StoreLocation) and isinstance(target, StoreLocation):
        return _StoreReplacement(draft, target, is_folder=is_folder)
    assert isinstance(draft, LocalLocation)
    assert isinstance(target, LocalLocation)
    return _LocalReplacement(draft, target, is_folder=is_folder)


def replace_all(replacements: list[Replacement[Any]]) -> None:
    """Apply the replacements in order. After a failure or a signal, undo those applied."""
    try:
        for replacement in replacements:
            replacement.apply()
    except BaseException as error:
        outcomes = [replacement.undo() for replacement in reversed(replacements)]
        troubles = [outcome for outcome in outcomes if outcome]
        if troubles:
            raise DataError(" ".join([str(error), *troubles])) from error
        raise
    for replacement in replacements:
        replacement.finish()


def _try_hard_link(path: str, name: str) -> bool:
    """Try to make a hard link, so that readers never find `path` missing. Return if it worked."""
    if hasattr(os, "geteuid") and os.lstat(path).st_uid != os.geteuid():
        return False  # in a folder such as /tmp, we could make the link and not remove it
    try:
        os.link(path, name)
    except OSError:
        return False
    return True


def _copy(source: StoreLocation, destination: StoreLocation) -> None:
    store = source.store
    if (store.get_file_info(source.path).size or 0) <= _MAX_COPY_BYTES:
        store.copy_file(source.path, destination.path)
        return
    with source.open_input() as stored, destination.open_output() as copy:
        shutil.copyfileobj(stored, copy, _TRANSFER_BYTES)
