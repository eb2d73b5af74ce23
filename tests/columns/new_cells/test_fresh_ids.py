"""Fresh ids go on from the real ones, in their style and type."""

from decimal import Decimal
from uuid import UUID

import numpy as np
import pyarrow as pa
import pytest

from cksmote_cli.columns.column import Column
from cksmote_cli.columns.new_cells.fresh_ids import FreshIds, IdFormat
from cksmote_cli.columns.new_cells.protocol import Steps
from cksmote_cli.columns.numbers.notation import Notation
from cksmote_cli.errors import DataError
from cksmote_cli.options.roles import Role

FRESH_UUIDS = ["00000000-0000-4000-8000-000000000001", "00000000-0000-4000-8000-000000000002"]


def two_fresh_ids(cells, first_new_row=0):
    notation = Notation() if Notation().read(cells.cast(pa.string())).strays.size == 0 else None
    id_format = IdFormat.learn(Column(0, "id", Role.ID, "", notation), cells)
    ids = FreshIds.avoiding(
        id_format.used_range(cells),
        id_format=id_format,
        data_type=cells.type,
        n_new_rows=first_new_row + 2,
    )
    rows = np.zeros(2, int)
    fresh = ids.make(Steps(0, rows, rows, np.zeros(2), np.zeros(2), first_new_row=first_new_row))
    assert fresh.type == cells.type
    return fresh.to_pylist()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (pa.array([3, 41, None]), [42, 43]),
        (pa.array([3.0, 41.0]), [42.0, 43.0]),
        (pa.array([Decimal("41.0")]), [Decimal(42), Decimal(43)]),
        (pa.array(["007", "098"]), ["099", "100"]),
        (pa.array(["9007199254740993"]), ["9007199254740994", "9007199254740995"]),
        (pa.array([2**63 - 1], pa.uint64()), [2**63, 2**63 + 1]),
        (pa.array(["A-1", "B-2"]), ["synthetic-1", "synthetic-2"]),
        (pa.array(["A-1", "synthetic-8"]), ["synthetic-9", "synthetic-10"]),
        (pa.array([str(UUID(int=2**127))]), FRESH_UUIDS),
    ],
)
def test_ids_go_on_from_the_highest(cells, expected):
    assert two_fresh_ids(cells) == expected


def test_a_later_block_goes_on_from_the_earlier_ones():
    assert two_fresh_ids(pa.array([41]), first_new_row=100) == [142, 143]


def test_ids_go_below_the_lowest_when_the_type_has_no_room_above():
    assert two_fresh_ids(pa.array([5, 126], pa.int8())) == [3, 4]


def test_a_type_without_room_is_an_error():
    with pytest.raises(DataError, match="no room for 2 fresh ids"):
        two_fresh_ids(pa.array([1, 254], pa.uint8()))
