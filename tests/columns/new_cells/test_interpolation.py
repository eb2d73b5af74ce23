"""The two stages of a new row: interpolated values, then cells and the count of repeats."""

from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from cksmote_cli.columns.column import Column
from cksmote_cli.columns.new_cells.builder import Builder
from cksmote_cli.columns.new_cells.centres import Centres
from cksmote_cli.columns.new_cells.copies import CopiedCells
from cksmote_cli.columns.new_cells.fingerprints import FingerprintSet
from cksmote_cli.columns.new_cells.fresh_ids import FreshIds, IdFormat
from cksmote_cli.columns.new_cells.number_columns import NumberColumns
from cksmote_cli.columns.new_cells.protocol import Steps
from cksmote_cli.columns.numbers.notation import Notation
from cksmote_cli.options.roles import Role

INT64 = st.integers(-(2**63), 2**63 - 1)


def interpolators_of(columns, special_values=(), cluster=None):
    """`columns` has cells of one type, by their position in the table."""
    values = np.array([Notation().read(cells).values for cells in columns.values()])
    return NumberColumns(
        columns=list(columns),
        cells=list(columns.values()),
        values=values,
        notation=Notation(),
        special_values=[np.array(special_values, float)] * len(columns),
        sample_values=values,
        class_rows={0: np.arange(values.shape[1])},
        centres=None if cluster is None else Centres.plan(cluster, use_medians=False),
    ).interpolators()


def builder_of(cells, **options):
    cells = pa.array(cells)
    return Builder.of(pa.record_batch({"x": cells}), interpolators_of({0: cells}, **options))


def steps_of(*rows, rounding_offset=None):
    """Return the steps for some (parent, far end, fraction)."""
    parent, far_end, fraction = map(np.array, zip(*rows, strict=True))
    if rounding_offset is None:
        rounding_offset = np.full(len(parent), 0.5)
    return Steps(0, parent, far_end, fraction, rounding_offset)


def cells_of(builder, steps, values=None):
    values = builder.interpolate(steps) if values is None else [np.array([values])]
    return builder.to_cells(steps, values)[0].column(0).to_pylist()


@pytest.mark.parametrize(
    ("cells", "value", "cell"),
    [
        (["$1.00", "$2.01"], 1.25, "$1.25"),
        ([10, 21], 13, 13),
        ([1.0, 2.1], 1.3, 1.3),
        (pa.array([1.0, 2.1], pa.float32()), 1.3, float(np.float32(1.3))),
        ([Decimal("1.00"), Decimal("2.01")], 1.25, Decimal("1.25")),
    ],
)
def test_a_quarter_step_is_rounded_to_the_columns_precision_in_its_own_unit(cells, value, cell):
    builder, steps = builder_of(cells), steps_of((0, 1, 0.25))
    values = builder.interpolate(steps)[0][0]
    assert values.dtype == np.float64
    assert values.tolist() == [value]
    assert cells_of(builder, steps) == [cell]


def test_a_step_from_or_to_a_special_or_missing_cell_copies_the_parent():
    builder = builder_of(["10", "20", "-1", "N/A"], special_values=[-1])
    steps = steps_of((0, 1, 0.5), (0, 2, 0.5), (2, 0, 0.5), (3, 1, 0.5), (1, 3, 0.5))
    assert_array_equal(builder.interpolate(steps)[0][0], [15, np.nan, np.nan, np.nan, np.nan])
    assert cells_of(builder, steps) == ["15", "10", "-1", "N/A", "20"]


def test_a_step_toward_a_centre_is_rounded_by_its_offset():
    # Row 3 stands for the centre of the first cluster, 1.5. Halfway there from 0 is 0.75.
    builder = builder_of([0, 3, 50], cluster=np.array([0, 0, 1]))
    steps = steps_of((0, 3, 0.5), (0, 3, 0.5), rounding_offset=np.array([0.2, 0.3]))
    assert cells_of(builder, steps) == [0, 1]


def test_a_centre_is_the_mean_of_the_rows_that_have_a_value():
    values = np.array([1, 3, np.nan, np.nan, 1e308, 1e308])
    for use_medians in (False, True):
        centres = Centres.plan(np.array([0, 0, 0, 1, 2, 2]), use_medians=use_medians)
        assert_array_equal(centres.of_floats(values[None]), [[2, np.nan, 1e308]])


def test_values_changed_between_the_stages_become_the_cells():
    builder, steps = builder_of(["1.10", "2.25"]), steps_of(*[(0, 1, 0.5)] * 3)
    assert cells_of(builder, steps, [0.1 + 0.2, 9.996, np.nan]) == ["0.30", "10.00", "1.10"]


def test_making_cells_leaves_the_values_as_they_were():
    values = np.array([np.nan, 0.5])
    builder_of([1 / 3, 2 / 3]).to_cells(steps_of((0, 1, 0.5), (0, 1, 0.5)), [values[None]])
    assert_array_equal(values, [np.nan, 0.5])


def test_long_integers_keep_every_digit_unless_their_value_is_changed():
    builder, steps = builder_of([2**60 + 1, 2**60 + 9]), steps_of((0, 1, 0.25), (0, 1, 0.25))
    values = builder.interpolate(steps)[0][0]
    assert values.tolist() == [2.0**60, 2.0**60]
    values[1] = 12
    assert cells_of(builder, steps, values) == [2**60 + 3, 12]


@given(st.integers(-(10**14), 10**14), st.integers(0, 6))
def test_a_real_value_passes_through_both_stages_unchanged(units, decimals):
    cells = [f"{Decimal(each).scaleb(-decimals):f}" for each in (units, units + 1)]
    assert cells_of(builder_of(cells), steps_of((0, 1, 0.0), (1, 0, 0.0))) == cells


@pytest.mark.parametrize(
    ("step", "n_repeats"),
    [
        ((0, 1, 0.0), 1),  # 10, red is its parent
        ((0, 2, 0.5), 1),  # 20, red is another real row
        ((0, 1, 0.5), 0),  # 15, red is new
        ((2, 0, 0.5), 0),  # 20, blue is a new combination of real cells
        ((3, 0, 0.5), 1),  # the missing cell is copied
    ],
)
def test_a_repeat_equals_a_real_row_in_all_but_its_id(step, n_repeats):
    real = pa.record_batch(
        {"id": [1, 2, 3, 4], "x": [10, 20, 30, None], "colour": ["red", "red", "blue", "red"]}
    )
    ids = FreshIds(IdFormat(Column(0, "id", Role.ID, "")), pa.int64(), first_serial=5)
    numbers = interpolators_of({1: real["x"]})
    builder = Builder.of(real, [ids, *numbers, CopiedCells(2, real["colour"])])
    steps = steps_of(step)
    assert builder.to_cells(steps, builder.interpolate(steps))[1] == n_repeats


def test_swapping_the_values_of_two_columns_is_no_repeat():
    real = pa.record_batch({"x": [1, 3], "y": [2, 4]})
    builder = Builder.of(real, interpolators_of(dict(enumerate(real.columns))))
    steps = steps_of((0, 1, 0.5))
    assert builder.to_cells(steps, [np.array([[1.0], [2.0]])])[1] == 1
    assert builder.to_cells(steps, [np.array([[2.0], [1.0]])])[1] == 0


@pytest.mark.parametrize("cluster", [None, np.array([0, 0, 1, 1])])
def test_columns_that_are_interpolated_together_give_the_cells_that_each_gives_alone(cluster):
    real = pa.record_batch(
        {
            "price": ["$1.50", "$2.25", "$9.00", "$4.75"],
            "count": ["1", "-1", "30", None],
            "third": [repr(each / 3) for each in (1, 2, 4, 5)],
            "long": [str(10**20 + each) for each in (1, 50, 700, 9)],
            "empty": ["N/A"] * 4,
        }
    )
    columns, options = dict(enumerate(real.columns)), {"special_values": [-1], "cluster": cluster}
    together = interpolators_of(columns, **options)
    alone = [interpolators_of({index: cells}, **options)[0] for index, cells in columns.items()]
    assert [each.columns for each in together] == [[3], [0, 1, 2, 4]]

    far_ends = (2, 0, 3) if cluster is None else (4, 4, 5)
    steps = steps_of(*zip((0, 1, 2), far_ends, (0.3, 0.4, 0.1), strict=True))
    first, second = (
        builder.to_cells(steps, builder.interpolate(steps))
        for builder in (Builder.of(real, together), Builder.of(real, alone))
    )
    assert first == second
    assert first[0]["price"][0].as_py() == ("$3.75" if cluster is None else "$1.61")


@given(st.lists(INT64, min_size=1), st.lists(INT64))
def test_a_fingerprint_set_counts_as_a_python_set_does(members, others):
    queries = others + members[::2] + [member ^ 1 for member in members]
    count = FingerprintSet.of(np.array(members)).count_members(np.array(queries))
    assert count == sum(query in set(members) for query in queries)
