import pytest
from hypothesis import given
from hypothesis import strategies as st

from cksmote_cli.tables.csv.dialect import Dialect
from cksmote_cli.tables.csv.dropping import without_columns

CELLS = ["", "007", " 1.50", '"a,b"', '"two\nlines, ""quoted"""', "5'8\"", "é"]


@given(
    st.lists(st.lists(st.sampled_from(CELLS), min_size=4, max_size=4), min_size=1, max_size=4),
    st.sets(st.integers(0, 3), max_size=3),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-16-be", "cp1252"]),
)
def test_the_other_cells_keep_their_bytes(rows, dropped, line_end, encoding):
    def spelled(columns):
        lines = [",".join(row[column] for column in columns) + line_end for row in rows]
        return "".join(lines).encode(encoding)

    cut = without_columns(spelled(range(4)), Dialect(encoding=encoding), dropped)
    assert cut == spelled(sorted({0, 1, 2, 3} - dropped))


@pytest.mark.parametrize(
    ("raw", "dialect", "dropped", "expected"),
    [
        ("\ufeffa,b,c", Dialect(), {0}, "\ufeffb,c"),
        ("1,2,3\n\n \n4,5,6\n", Dialect(), {0, 2}, "2\n\n \n5\n"),
        ('1, "x, y", 3\n', Dialect(padded=True), {0}, '"x, y", 3\n'),
        ('1, "x, y", 3\n', Dialect(padded=True), {1}, "1, 3\n"),
        (' 1  "x y"\t3 \n', Dialect(delimiter=" ", whitespace_delimited=True), {1}, " 1\t3 \n"),
        ('1,"a\\",b",3\n', Dialect(backslash_escapes=True), {1}, "1,3\n"),
    ],
)
def test_each_dialect_is_cut_at_its_own_separators(raw, dialect, dropped, expected):
    assert without_columns(raw.encode(), dialect, dropped) == expected.encode()
