import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.samples import floats, load, mixed, read, save

SEEDS = st.integers(0, 2**32 - 1)
SPLIT = ["-l", "churn", "-o", "train.csv", "--test-size", 0.25, "--test-output", "test.csv"]


def test_each_record_goes_to_one_side_with_its_bytes_and_order(cksmote, method):
    cksmote.ok(method, save(mixed(), float_format="%.3f", lineterminator="\r\n"), *SPLIT)
    header, *records = read("in.csv").splitlines(keepends=True)
    test, train = (read(name).splitlines(keepends=True) for name in ("test.csv", "train.csv"))
    assert test == [header, *(record for record in records if record in test)]
    assert train[:226] == [header, *(record for record in records if record not in test)]
    assert load("test.csv").churn.value_counts().to_dict() == {"no": 60, "yes": 15}
    assert load("train.csv").churn.value_counts().to_dict() == {"no": 180, "yes": 180}


@pytest.mark.parametrize("flags", [[], ["--tune", "--classifier", "tree"]])
def test_changing_held_out_values_changes_no_new_row(cksmote, method, flags):
    table = mixed()
    cksmote.ok(method, save(table), *SPLIT, *flags)
    before = read("train.csv")
    held = table.customer_id.isin(load("test.csv").customer_id)
    table.loc[held, ["age", "income", "plan"]] = [-5000, 1e7 + 0.123456, "unheard of"]
    cksmote.ok(method, save(table), *SPLIT, *flags)
    assert read("train.csv") == before


@settings(max_examples=6)
@given(seed=SEEDS)
def test_fresh_ids_miss_both_parts(cksmote, seed):
    cksmote.ok("ck-smote", save(mixed(40)), *SPLIT, "--seed", seed)
    ids = [*load("train.csv").customer_id, *load("test.csv").customer_id]
    assert len(set(ids)) == len(ids)


@settings(max_examples=4)
@given(seed=SEEDS)
def test_a_group_stays_on_one_side(cksmote, method, seed):
    table = mixed(600, seed).assign(patient=np.random.default_rng(seed).integers(0, 150, 600))
    cksmote.ok(method, save(table), *SPLIT, "--group", "patient", "--seed", seed)
    test = load("test.csv")
    assert set(test.patient).isdisjoint(load("train.csv").patient)
    assert test.churn.value_counts().tolist() == pytest.approx([120, 30], abs=4)


def test_a_group_is_one_however_it_is_spelled_and_na_is_none(cksmote):
    table = mixed().assign(
        patient=[["{}", " {}.0", "NA"][n % 3].format(n // 6) for n in range(300)]
    )
    cksmote.ok("ck-smote", save(table), *SPLIT, "--group", "patient")
    train, test = load("train.csv").patient, load("test.csv").patient
    assert set(test.dropna()).isdisjoint(train.dropna())
    assert 10 < test.isna().sum() < 45


def test_groups_too_large_for_the_test_size_are_warned_of(cksmote):
    save(mixed().assign(site=np.arange(300) % 2))
    assert (
        "has 50% of the rows"
        in cksmote.ok("ck-smote", "in.csv", *SPLIT, "--group", "site", "-q").err
    )


def test_a_class_too_small_to_test_is_warned_of(cksmote):
    result = cksmote.ok("ck-smote", save(floats((50, 2))), *SPLIT[2:], "-q")
    assert "no row of 'c1'" in result.err


@settings(max_examples=6)
@given(seed=SEEDS)
def test_both_parts_get_the_same_parquet_types(cksmote, seed):
    table = mixed().astype({"age": object})
    table.loc[7, "age"] = 30.5
    split = ["-o", "a.parquet", "--test-size", 0.5, "--test-output", "b.parquet"]
    cksmote.ok("ck-smote", save(table), "-l", "churn", *split, "--seed", seed)
    assert load("a.parquet").dtypes.equals(load("b.parquet").dtypes)


def test_half_of_a_split_is_refused(cksmote):
    assert "--test-output" in cksmote.fails("ck-smote", save(floats()), "--test-size", 0.2, code=2)
