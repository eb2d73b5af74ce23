"""Recognise Delta, Iceberg and Hudi tables, whose folders keep rows that were deleted."""

import re
from contextlib import suppress

from cksmote_cli.errors import DataError
from cksmote_cli.tables.location import Location

# The subfolder in which each format keeps its log.
LOG_FOLDERS = {"_delta_log": "Delta", ".hoodie": "Hudi", "metadata": "Iceberg"}
# Anyone may have a folder named `metadata`, so Iceberg is known by the files in it.
_ICEBERG_FILE = re.compile(
    r"(v\d+|\d+-[\w-]+)(\.gz)?\.metadata\.json(\.gz)?|version-hint\.text|snap-\d.*\.avro"
)


def lake_format(folder: Location) -> str | None:
    """Return the name of the table format whose root is `folder`, if it is one."""
    for subfolder, name in LOG_FOLDERS.items():
        log = folder.child(subfolder)
        with suppress(OSError):  # the folders above an input are often not ours to read
            if not log.is_folder():
                continue
            if name != "Iceberg" or any(map(_ICEBERG_FILE.fullmatch, log.entry_sizes())):
                return name
    return None


def refuse_lake(root: Location, inside: Location | None = None) -> None:
    """Fail if `root` is a lake table. `inside` is the part of it that the user named."""
    name = lake_format(root)
    if name is None:
        return
    article = "an" if name == "Iceberg" else "a"
    subject = f"{inside.name} lies in {root.name}, which" if inside else root.name
    raise DataError(
        f"{subject} is {article} {name} table. Its files include deleted and overwritten rows. "
        f"Export the current rows to Parquet with Spark or another {name} reader, "
        "and give cksmote that export."
    )
