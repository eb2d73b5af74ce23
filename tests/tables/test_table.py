import pytest
from hypothesis import given
from hypothesis import strategies as st

from cksmote_cli.tables.table import PIECE_BYTES, piece_bytes, unique_names


def test_empty_and_repeated_names_are_numbered():
    names = unique_names(["x", "x", " ", "x.1", "x"])
    assert names == ["x", "x.2", "column3", "x.1", "x.3"]


@given(st.lists(st.sampled_from(["x", "x.1", "x.2", "", "column1", "column2.1"])))
def test_names_become_distinct_and_a_repeated_one_is_kept_the_first_time(names):
    unique = unique_names(names)
    assert len(set(unique)) == len(names)
    assert all(unique[names.index(name)] == name for name in names if name.startswith("x"))


@pytest.mark.parametrize(("n_columns", "factor"), [(1, 1), (200, 1), (400, 2), (10_000, 8)])
def test_a_wide_table_gets_larger_pieces_up_to_a_limit(n_columns, factor):
    assert piece_bytes(n_columns) == factor * PIECE_BYTES
