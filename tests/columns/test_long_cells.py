"""A very long cell of digits is data like any other."""

import pytest

from tests.samples import load, mixed, save

DIGITS = "7" * 40_000
CELLS = {
    "whole": DIGITS,
    "fraction": f"0.{DIGITS}",
    "padded": "0" * 40_000 + "1",
    "zeros": "1." + "0" * 40_000,
    "word": f"{DIGITS}x",
    "exponent": f"1e{DIGITS}",
    "spaces": "1" + " " * 40_000 + "x",
    "sixty digits": DIGITS[:60],
    "ninety digits": DIGITS[:90],
}


@pytest.mark.parametrize("output", ["out.csv", "out.parquet"])
@pytest.mark.parametrize("cell", CELLS)
def test_a_long_cell_in_every_column_is_kept(cksmote, cell, output):
    table = mixed(100).astype(str)
    table["flag"] = ["0", "1"] * 50
    table["churn"] = table.churn.map({"no": "0", "yes": "1"})
    row = table.index[table.churn == "1"][0]
    table.loc[row, table.columns != "churn"] = CELLS[cell]
    table.loc[table.index[table.churn == "0"][:2], "churn"] = CELLS[cell]
    cksmote.ok("ck-smote", save(table), "-l", "churn", "-o", output)
    out = load(output, dtype=str)
    assert out.plan[row] == CELLS[cell]
    assert out.notna().all(axis=None)
    assert out.customer_id.is_unique
    for name in ("customer_id", "income"):
        assert out[name][100:].map(str).map(len).median() < 100
