"""What the module of a role provides, and what it is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import pyarrow as pa

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.columns.column import Column
from cksmote_cli.columns.inference.evidence import Evidence
from cksmote_cli.columns.new_cells.centres import Centres
from cksmote_cli.columns.new_cells.fresh_ids import IdFormat, IdRange
from cksmote_cli.columns.new_cells.protocol import CellMaker, Interpolator
from cksmote_cli.columns.scaling import ScalingOptions
from cksmote_cli.mapper import Mapper


@dataclass(frozen=True)
class EncoderSample:
    """The rows that an encoder is fitted on. `numbers` is (number columns, n)."""

    cells: pa.RecordBatch
    numbers: FloatArray
    scaling: ScalingOptions


class Features(Protocol):
    """Turns all the columns of one role into coordinates."""

    @property
    def n_dimensions(self) -> int:
        """The number of coordinates that these columns take together."""

    def transform(self, cells: pa.RecordBatch, numbers: FloatArray, out: FloatArray) -> None:
        """Write the coordinates of n rows to `out`, which is (n_dimensions, n)."""


@dataclass(frozen=True)
class SourceRows:
    """The real rows that new rows are made from, and what else making them needs.

    `classes` has each row's class, and `class_rows` each class's rows. `centres` finds the
    centres of the clusters, numbered across classes, or is None if no new row heads for one.
    `sample_values` has each number column's values in a sample of all classes, `special_values`
    those of its values that are never interpolated, and `id_ranges` the range of the ids that
    each id column uses in the whole table. New rows are made up to `block_rows` at a time, and
    `mapper` shares out the work of preparing for that.
    """

    cells: pa.RecordBatch
    classes: IntArray
    class_rows: dict[int, IntArray]
    centres: Centres | None
    sample_values: dict[int, FloatArray]
    special_values: dict[int, FloatArray]
    id_formats: dict[int, IdFormat]
    id_ranges: dict[int, IdRange]
    n_new_rows: int
    block_rows: int
    mapper: Mapper


class RoleModule(Protocol):
    """The functions in the module of a role."""

    def why_unfit(self, evidence: Evidence) -> str | None:
        """Return why a column cannot have this role when the user pins it, or None if it can."""

    def reads_numbers(self, evidence: Evidence) -> bool:
        """Return whether cells that look like numbers go by their value, not their spelling."""

    def fit_features(self, columns: list[Column], sample: EncoderSample) -> Features | None:
        """Return what the columns with this role add to distances, or None for nothing."""

    def cell_makers(
        self, columns: list[Column], source: SourceRows
    ) -> Sequence[CellMaker | Interpolator]:
        """Return what makes the new cells of the columns with this role."""
