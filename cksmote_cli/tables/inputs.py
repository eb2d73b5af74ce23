"""List the files behind the addresses that the user gave."""

import glob
import os
from collections import Counter
from collections.abc import Hashable

from cksmote_cli.errors import DataError, UsageError
from cksmote_cli.tables.failures import failing_as
from cksmote_cli.tables.folders import STILL_COPYING, partition_of, read_folder
from cksmote_cli.tables.input_file import InputFile
from cksmote_cli.tables.lakes import refuse_lake
from cksmote_cli.tables.location import STANDARD_INPUT, STANDARD_STREAM, Location


def expand_wildcards(address: str) -> list[str]:
    """Return the local paths that `*` and `?` stand for, as the shells of Windows do not.

    A name that exists, or that matches nothing, stays as it is.
    """
    if not ("*" in address or "?" in address) or "://" in address or os.path.lexists(address):
        return [address]
    return sorted(glob.glob(address.replace("[", "[[]"))) or [address]


def list_files(addresses: list[str]) -> tuple[list[InputFile], list[str]]:
    """Return the files that `addresses` stand for, and warnings about those skipped."""
    files: list[InputFile] = []
    warnings: list[str] = []
    for address in addresses:
        if address == STANDARD_STREAM:
            files.append(InputFile(STANDARD_INPUT))
            continue
        location = Location.parse(address)
        with failing_as(f"read {location.name}"):
            if location.is_folder():
                folder = read_folder(location)
                for path in folder.parts:
                    files.append(InputFile(location.child(path), partition_of(path)))
                warnings += folder.warnings
            elif location.path.endswith(STILL_COPYING):
                raise DataError(f"{location.name} is still being copied. Wait, or leave it out.")
            else:
                files.append(InputFile(location))
    _refuse_repeats(files)
    _refuse_parts_of_a_lake(files, addresses)
    return files, warnings


def _refuse_repeats(files: list[InputFile]) -> None:
    first_names: dict[Hashable, str] = {}
    for file in files:
        with failing_as(f"read {file.name}"):
            identity = file.location.identity()
        if (first := first_names.get(identity)) is not None:
            also = "" if first == file.name else f", also as {first}"
            raise UsageError(f"{file.name} is given twice{also}.")
        first_names[identity] = file.name


def _refuse_parts_of_a_lake(files: list[InputFile], addresses: list[str]) -> None:
    """Refuse two or more files of one lake table, as a wildcard or links may pick them."""
    named_paths = {Location.parse(address).path for address in addresses}
    n_files_below: Counter[str] = Counter()
    for file in files:
        # A store has no links, so the search of its folders has already been complete.
        is_from_store_folder = not file.location.is_local and file.location.path not in named_paths
        if is_from_store_folder or file.location.is_stream():
            continue
        for folder in file.location.resolved().parents():
            n_files_below[folder.path] += 1
            if n_files_below[folder.path] == 2:  # one file alone is an ordinary table
                refuse_lake(folder, inside=file.location)
