import re
import uuid

import numpy as np
import pandas as pd
import pytest

from tests.samples import floats, load, mixed, save

AS_TEXT = {"dtype": str, "keep_default_na": False}


def new_cells(cksmote, method, cells, *flags, name="x", **dialect):
    """The text of a column's new cells, in a table of 4 rows to 1."""
    n_rare = len(cells) // 5
    table = floats((len(cells) - n_rare, n_rare)).assign(**{name: cells})
    cksmote.ok(method, save(table, **dialect), "-o", "out.csv", *flags)
    return load("out.csv", **AS_TEXT, **dialect)[name][len(cells) :]


def parents():
    trace = load("p.csv")
    return (
        trace.partner_row.where(trace.gap > 0.5).fillna(trace.seed_row).astype(int).to_numpy() - 1
    )


def test_integers_stay_integers_without_bias(cksmote, method):
    cells = np.random.default_rng(0).choice([0, 1, 2, 9], 10_000, p=[0.4, 0.35, 0.2, 0.05])
    new = new_cells(cksmote, method, cells, "--provenance", "p.csv").map(int)
    trace = load("p.csv")
    ends = pd.concat([trace.seed_row, trace.partner_row.dropna().astype(int)]) - 1
    assert new.mean() == pytest.approx(cells[ends].mean(), abs=0.03)


def test_parents_0_and_1_give_both(cksmote, method):
    new = new_cells(cksmote, method, np.arange(2000) % 2, "--numeric", "x")
    assert new.map(int).mean() == pytest.approx(0.5, abs=0.08)


def test_a_dominant_value_keeps_its_share_and_is_not_smeared(cksmote, method):
    rng = np.random.default_rng(0)
    new = new_cells(
        cksmote, method, np.where(rng.random(4000) < 0.64, -1, rng.integers(100, 400, 4000))
    ).map(int)
    assert (new == -1).mean() == pytest.approx(0.64, abs=0.1)
    assert new[new != -1].between(100, 400).all()


def test_copied_cells_all_come_from_the_nearer_parent(cksmote, method):
    table = mixed().assign(note=[f"note {n}" for n in range(300)])
    cksmote.ok(method, save(table), "-l", "churn", "-o", "out.csv", "--provenance", "p.csv")
    copied = ["plan", "joined", "note"]
    assert (load("out.csv")[copied][300:].to_numpy() == table[copied].to_numpy()[parents()]).all()


def test_a_cell_is_missing_when_its_parents_is_and_spelled_the_same(cksmote, method):
    cells = np.array([f"{n}.5" for n in np.random.default_rng(0).integers(0, 999, 500)], object)
    gaps = ["", "NA", "?", "inf", "-999"]
    cells[::4] = np.resize(gaps, 125)
    new = new_cells(cksmote, method, cells, "--na", "-999", "--provenance", "p.csv").to_numpy()
    was_gap = np.isin(cells[parents()], gaps)
    assert set(new[was_gap]) == set(gaps)
    assert (new[was_gap] == cells[parents()][was_gap]).all()
    assert all(0 < float(cell) < 1000 for cell in new[~was_gap])


@pytest.mark.parametrize(
    ("spell", "pattern", "separator"),
    [
        (lambda n: f"{n / 100:.2f}", r"\d+\.\d\d", ","),
        (lambda n: f"{n / 10:.3f}", r"\d+\.\d00", ","),
        (lambda n: f"{n}.0", r"\d+\.0", ","),
        (lambda n: f"{n / 100:.8g}", r"\d+(\.\d?[1-9])?", ","),
        (lambda n: f"{n / 100}", r"\d+\.(\d|\d[1-9])", ","),
        (lambda n: f"{n * 1e-15:.15f}", r"0\.\d{15}", ","),
        (lambda n: f"{n * 0.01}", r"\d+\.\d\d?", ","),
        (lambda n: f"{n / 10 if n % 31 else n / 3}", r"\d+\.\d|\d+\.\d{9,}", ","),
        (lambda n: f"{n:,}", r"\d{1,3}(,\d{3})*", ","),
        (lambda n: f"${n / 100:,.2f}", r"\$\d{1,3}(,\d{3})*\.\d\d", ","),
        (lambda n: f"{n / 100:.2f}".replace(".", ","), r"\d+,\d\d", ";"),
        (
            lambda n: f"{n / 10:_.1f}".replace(".", ",").replace("_", "."),
            r"\d{1,3}(\.\d{3})*,\d",
            ";",
        ),
        (lambda n: f"-${n / 100:.2f}", r"-\$\d+\.\d\d", ","),
        (lambda n: f"{n + 10**19}", r"1\d{19}", ","),
    ],
)
def test_new_numbers_are_spelled_as_their_column_is(cksmote, method, spell, pattern, separator):
    cells = [spell(n) for n in np.random.default_rng(0).integers(1, 3_000_000, 400).tolist()]
    new = new_cells(cksmote, method, cells, sep=separator)
    assert [cell for cell in new if not re.fullmatch(pattern, cell)] == []
    assert len(set(new) - set(cells)) > 200


@pytest.mark.parametrize(
    ("spell", "pattern"),
    [
        (lambda n: str(n), r"\d+"),
        (lambda n: f"{n:06}", r"\d{6}"),
        (lambda n: str(10**19 + n), r"\d{20}"),
        (lambda n: f"K-{n}", r"synthetic-\d+"),
        (lambda n: f"synthetic-{n}", r"synthetic-\d+"),
        (lambda n: str(uuid.UUID(int=n << 90)), r"[-0-9a-f]{36}"),
    ],
)
def test_ids_are_fresh_and_of_the_columns_kind(cksmote, spell, pattern):
    cells = [spell(n * 7) for n in range(100)]
    new = new_cells(cksmote, "ck-smote", cells, name="id")
    assert len({*cells, *new}) == 160
    assert all(re.fullmatch(pattern, cell) for cell in new)


def test_ids_that_outgrow_their_type_go_below_or_fail(cksmote):
    table = floats((100, 20)).assign(id=np.arange(120, dtype="int8"))
    cksmote.ok("ck-smote", save(table, "in.parquet"), "-o", "out.parquet")
    assert load("out.parquet").id.is_unique
    save(table.assign(id=np.arange(100, 220, dtype="uint8") - 99), "in.parquet")
    assert "--carry" in cksmote.fails("ck-smote", "in.parquet", "--ratio", 2, "-o", "out.parquet")


def test_a_new_zero_has_no_sign(cksmote, method):
    table = floats((400, 100)).assign(x=np.resize([-0.0, -0.1, -0.2, -0.3, -0.4], 500))
    table.to_parquet("in.parquet")
    cksmote.ok(method, "in.parquet", "-o", "out.parquet", "--no-rules")
    new = load("out.parquet").x[500:]
    assert (new == 0).any()
    assert not np.signbit(new[new == 0]).any()
