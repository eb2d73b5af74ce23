"""Read the one table in a zip archive."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, cast

import pyarrow as pa

from cksmote_cli.errors import DataError
from cksmote_cli.messages import quoted
from cksmote_cli.tables.location import Location

ZIP_SIGNATURE = b"PK\x03\x04"

# Office documents are zip archives too, each with a file that gives it away.
_DOCUMENTS = {
    "[Content_Types].xml": "an Excel workbook (xlsx) or another Office document",
    "META-INF/manifest.xml": "an OpenDocument file (ods)",
}
# macOS and Windows add these to the folders that they pack.
_SYSTEM_FILE = re.compile(r"(^|/)(__MACOSX/|\.[^/.]|Thumbs\.db$|desktop\.ini$)")
_DOCUMENTATION = re.compile(
    r"(^|/)(read[ _-]?me|licen[cs]e|copying)(\.txt|\.md)?$|\.(md|pdf|html?|names)$", re.IGNORECASE
)
_TABLE_NAME = re.compile(
    r"\.(csv|[tp]sv|tab|data?|arff|parquet|parq|pq)(\.(gz|gzip|bz2|zstd?|zip))?$", re.IGNORECASE
)
_MAX_LISTED_NAMES = 10
_ENCRYPTED_FLAG = 1


def find_table(archive: Location) -> tuple[str, list[str]]:
    """Return the name of the archive's table, and a note on any other files in it."""
    with archive.open_input() as stored, _zip_failures():
        from zipfile import ZipFile

        entries = ZipFile(cast(BinaryIO, stored)).infolist()
    names = [entry.filename for entry in entries if not entry.is_dir()]
    for name, description in _DOCUMENTS.items():
        if name in names:
            raise DataError(f"{archive.name} is {description}. Save the table as CSV.")
    names = [name for name in names if not _SYSTEM_FILE.search(name)]
    tables = [name for name in names if _TABLE_NAME.search(name)]
    tables = tables or [name for name in names if not _DOCUMENTATION.search(name)]
    if not tables:
        raise DataError(f"{archive.name} is a zip archive with no table in it.")
    if len(tables) > 1:
        raise DataError(
            f"{archive.name} holds {len(tables):,} files that may be tables: {_listed(tables)}. "
            "Unpack it, and name the one to read."
        )
    table = tables[0]
    if any(entry.flag_bits & _ENCRYPTED_FLAG for entry in entries if entry.filename == table):
        raise DataError(f"{archive.name} is protected by a password. Unpack it first.")
    others = [name for name in names if name != table]
    notes = [f"Read {quoted(table)} from {archive.name}, and not {_listed(others)}."]
    return table, notes if others else []


class MemberStream:
    """The unpacked bytes of one file in an archive. Closing it closes `stored`."""

    def __init__(self, stored: pa.NativeFile, member: str) -> None:
        from zipfile import ZipFile

        self._stored = stored
        with _zip_failures():
            archive = ZipFile(cast(BinaryIO, stored))
            self._member = archive.open(member)

    def read(self, n_bytes: int, /) -> bytes:
        with _zip_failures():
            return self._member.read(n_bytes)

    def close(self) -> None:
        self._stored.close()


@contextmanager
def _zip_failures() -> Iterator[None]:
    """Turn the many errors of `zipfile` and its codecs into `OSError`."""
    import lzma
    import zipfile
    import zlib

    try:
        yield
    except NotImplementedError as error:  # such as Deflate64, which Windows uses for large files
        raise OSError("the zip archive is packed in an unusual way. Unpack it first") from error
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError) as error:
        raise OSError("the zip archive or Excel workbook is damaged or cut short") from error


def _listed(names: list[str]) -> str:
    listed = ", ".join(map(quoted, names[:_MAX_LISTED_NAMES]))
    n_more = len(names) - _MAX_LISTED_NAMES
    return f"{listed} and {n_more:,} more" if n_more > 0 else listed
