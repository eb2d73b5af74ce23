"""Put finished drafts in the place of their targets: all of them, or none."""

import errno
import os
import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from cksmote_cli.errors import DataError, UsageError
from cksmote_cli.tables.location import Location, failing_as
from cksmote_cli.tables.output_folder import PART_NAME, SUCCESS, files_to_replace

_NAME_CHARACTERS = 40  # leaves a hidden name within the 255 bytes that file systems allow


def hidden_beside(target: Location) -> Location:
    """Return an unused hidden place next to `target`, which messages call by the same name."""
    folder, name = os.path.split(target.path)
    if target.uri is not None and not folder:
        raise UsageError(f"{target.name} is a whole bucket. Name a file or folder in it.")
    hidden = f".{name[:_NAME_CHARACTERS]}.{secrets.token_hex(4)}.tmp"
    return Location(target.name, f"{folder}/{hidden}", target.uri)


class Replacement:
    """Replaces one target, and keeps its old content under a hidden name until `finish`.

    Each step's reverse is noted before the step, so that a signal at any moment can be undone.
    """

    def __init__(self, draft: Location, target: Location, *, is_folder: bool) -> None:
        self._draft, self._target, self._is_folder = draft, target, is_folder
        self._backup = hidden_beside(target)
        self._backed_up: list[Location] = []
        self._reverse_steps: list[Callable[[], None]] = []

    def apply(self) -> None:
        with failing_as(f"write {self._target.name}"):
            if not self._is_folder and self._target.is_folder():
                raise IsADirectoryError(errno.EISDIR, "")
            if self._target.uri is not None:
                self._apply_in_store()
            elif self._is_folder:
                self._apply_to_local_folder()
            else:
                self._apply_to_local_file()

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
                if self._backup.uri is None:
                    os.rmdir(self._backup.path)
                else:
                    self._backup.store.delete_dir(self._backup.path)

    def _apply_to_local_file(self) -> None:
        target, backup = self._target.path, self._backup.path
        if not os.path.lexists(target):
            self._rename(self._draft.path, target)
            return
        self._backed_up = [self._backup]
        self._reverse_steps.append(partial(os.replace, backup, target))
        if not _add_name(target, backup):
            os.rename(target, backup)
        os.replace(self._draft.path, target)

    def _apply_to_local_folder(self) -> None:
        if self._target.is_folder():
            self._rename(self._target.path, self._backup.path)
            self._backed_up = [self._backup.child(name) for name in files_to_replace(self._backup)]
        self._draft.child(SUCCESS).open_output().close()
        self._rename(self._draft.path, self._target.path)

    def _rename(self, source: str, destination: str) -> None:
        def reverse() -> None:
            if not os.path.lexists(source):
                os.rename(destination, source)

        self._reverse_steps.append(reverse)
        os.replace(source, destination)

    def _apply_in_store(self) -> None:
        """A store copies one object at a time, so `_SUCCESS` goes first and comes back last."""
        draft, target, backup = self._draft, self._target, self._backup
        if not self._is_folder:
            if target.store.get_file_info(target.path).is_file:
                self._back_up(target, backup)
            else:
                self._reverse_steps.append(target.delete_file)
            _copy(draft, target)
            return
        old_names = files_to_replace(target) if target.is_folder() else []
        for name in sorted(old_names, key=lambda name: name != SUCCESS):
            self._back_up(target.child(name), backup.child(name))
            target.child(name).delete_file()
        for name in sorted(filter(PART_NAME.fullmatch, draft.names())):
            self._reverse_steps.append(target.child(name).delete_file)
            _copy(draft.child(name), target.child(name))
        self._reverse_steps.append(target.child(SUCCESS).delete_file)
        target.child(SUCCESS).open_output().close()

    def _back_up(self, file: Location, backup: Location) -> None:
        self._backed_up.append(backup)
        _copy(file, backup)
        self._reverse_steps.append(partial(_copy, backup, file))


def replace_all(replacements: list[Replacement]) -> None:
    """Apply the replacements in order. After a failure or a signal, undo those applied."""
    try:
        for replacement in replacements:
            replacement.apply()
    except BaseException as error:
        troubles = [trouble for each in reversed(replacements) if (trouble := each.undo())]
        if troubles:
            raise DataError(" ".join([str(error), *troubles])) from error
        raise
    for replacement in replacements:
        replacement.finish()


def _add_name(path: str, name: str) -> bool:
    """Make a hard link if possible, so that readers never find `path` missing."""
    if hasattr(os, "geteuid") and os.lstat(path).st_uid != os.geteuid():
        return False  # in a folder such as /tmp, we could make the link and not remove it
    try:
        os.link(path, name)
    except OSError:
        return False
    return True


def _copy(source: Location, destination: Location) -> None:
    source.store.copy_file(source.path, destination.path)
