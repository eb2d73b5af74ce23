"""An id adds nothing to distances, and each new row gets a fresh one."""

import pyarrow as pa

from cksmote_cli.arrays import is_numeric, is_text
from cksmote_cli.columns.column import Column
from cksmote_cli.columns.inference.evidence import Evidence
from cksmote_cli.columns.new_cells.fresh_ids import FreshIds
from cksmote_cli.columns.roles.protocol import EncoderSample, SourceRows


def why_unfit(evidence: Evidence) -> str | None:
    data_type = evidence.cells.type
    if not (is_text(data_type) or is_numeric(data_type) or data_type == pa.uuid()):
        return f"its type is {data_type}"
    if not evidence.is_distinct:
        return f"its values repeat ({evidence.n_values:,} in {evidence.n_filled:,} rows)"
    return None


def reads_numbers(evidence: Evidence) -> bool:
    return evidence.n_values > 0


def fit_features(columns: list[Column], sample: EncoderSample) -> None:
    return None


def cell_makers(columns: list[Column], source: SourceRows) -> list[FreshIds]:
    return [
        FreshIds.avoiding(
            source.id_ranges[column.index],
            id_format=source.id_formats[column.index],
            data_type=source.cells.field(column.index).type,
            n_new_rows=source.n_new_rows,
        )
        for column in columns
    ]
