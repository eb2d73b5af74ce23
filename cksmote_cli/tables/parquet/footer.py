"""Read what one Parquet file says of itself, and check it."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from cksmote_cli.arrow_types import Array
from cksmote_cli.errors import DataError
from cksmote_cli.tables.failures import failing_as
from cksmote_cli.tables.input_file import InputFile
from cksmote_cli.tables.other_formats import ENCRYPTED_PARQUET
from cksmote_cli.tables.parquet.piece import open_by_page, open_whole
from cksmote_cli.tables.parquet.row_groups import GroupSize, leaves_of, measure_groups
from cksmote_cli.tables.table import check_width
from cksmote_cli.tables.text_size import child_arrays

# INT96 timestamps hold any year to the nanosecond. Arrow holds one or the other, and wraps round
# in silence, so the values decide the unit. These are each unit's reach from 1970.
_NANOSECOND_RANGE_MS = (2**63 - 1) // 10**6
_MICROSECOND_RANGE_MS = 1000 * _NANOSECOND_RANGE_MS
# Only in an encrypted file, a nonce and a tag follow the metadata.
_FOOTER_SIGNATURE_BYTES = 28
# Codecs that pyarrow reports under one name and writes under another.
_WRITTEN_CODECS = {"UNCOMPRESSED": "NONE", "UNKNOWN": "LZ4"}


@dataclass(frozen=True)
class Footer:
    """A file's metadata.

    Attributes:
        schemas: Its schema for each unit in which INT96 timestamps may be read.
        fits_nanoseconds: Whether all such timestamps can be read in nanoseconds.
        writer_options: With these, pyarrow stores values the way this file does.
    """

    schemas: dict[str, pa.Schema]
    groups: list[GroupSize]
    fits_nanoseconds: bool
    writer_options: dict[str, Any]


def read_footer(file: InputFile) -> Footer:
    """Return the file's metadata, or raise `DataError` if it is damaged or too wide."""
    action = f"read {file.name} as Parquet (is it whole?)"
    with failing_as(action), open_whole(file, "ms") as reader:
        metadata = reader.metadata
        _refuse_encrypted(file, metadata)
        check_width(file.name, len(reader.schema_arrow))
        _check_row_counts(file, metadata)
        int96_columns = [leaf.path for leaf in leaves_of(metadata) if leaf.physical_type == "INT96"]
        batches = reader.iter_batches(columns=int96_columns) if int96_columns else []
        reach_ms = max((_reach_ms(batch.to_struct_array()) for batch in batches), default=0)
        # Values too far out even for microseconds do not go back into INT96.
        keeps_int96 = bool(int96_columns) and reach_ms < _MICROSECOND_RANGE_MS

        def opener(dictionary_columns: list[str]) -> pq.ParquetFile:
            return open_by_page(file, "ms", metadata=metadata, read_dictionary=dictionary_columns)

        return Footer(
            schemas={unit: open_whole(file, unit).schema_arrow for unit in ("ns", "us")},
            groups=measure_groups(metadata, opener),
            fits_nanoseconds=reach_ms < _NANOSECOND_RANGE_MS,
            writer_options=_writer_options(metadata, keeps_int96=keeps_int96),
        )


def _refuse_encrypted(file: InputFile, metadata: pq.FileMetaData) -> None:
    """Refuse a readable footer over encrypted columns: asking about one aborts the process."""
    footer_bytes = int.from_bytes(file.read(file.size - 8, file.size - 4), "little")
    if footer_bytes - metadata.serialized_size == _FOOTER_SIGNATURE_BYTES:
        raise DataError(f"{file.name} is {ENCRYPTED_PARQUET}.")


def _check_row_counts(file: InputFile, metadata: pq.FileMetaData) -> None:
    counts = [metadata.row_group(index).num_rows for index in range(metadata.num_row_groups)]
    if sum(counts) != metadata.num_rows or min(counts, default=0) < 0:
        raise DataError(f"Cannot read {file.name}: it is damaged, and its row counts disagree.")


def _writer_options(metadata: pq.FileMetaData, *, keeps_int96: bool) -> dict[str, Any]:
    leaves = leaves_of(metadata)
    codec = "SNAPPY"
    if metadata.num_row_groups and leaves:
        first_group = metadata.row_group(0)
        codecs = Counter(first_group.column(index).compression for index in range(len(leaves)))
        codec = codecs.most_common(1)[0][0]
    has_modern_timestamps = any(leaf.logical_type.type == "TIMESTAMP" for leaf in leaves)
    has_integer_decimals = any(
        leaf.logical_type.type == "DECIMAL" and leaf.physical_type.startswith("INT")
        for leaf in leaves
    )
    return {
        "compression": _WRITTEN_CODECS.get(codec, codec).lower(),
        "use_deprecated_int96_timestamps": keeps_int96 and not has_modern_timestamps,
        "store_decimal_as_integer": has_integer_decimals,
    }


def _reach_ms(cells: Array) -> int:
    """Return how far from 1970 the timestamps in an array lie at most, at any depth."""
    if pa.types.is_nested(cells.type):
        return max(map(_reach_ms, child_arrays(cells)), default=0)
    if not pa.types.is_timestamp(cells.type):
        return 0
    milliseconds = cells.cast(pa.timestamp("ms", cells.type.tz), safe=False).cast(pa.int64())
    return int(pc.max(pc.abs(milliseconds)).as_py() or 0)
