"""What a split keeps on one side without being asked, and what it leaves alone."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cksmote_cli.pipeline.split.hashing import hash_cells
from cksmote_cli.pipeline.split.stratify import assign_folds, choose_test_rows
from tests.repeats import noise, repeated, visits
from tests.samples import floats, load, mixed, read, save

SPLIT = ["-l", "label", "-o", "train.csv", "--test-size", 0.3, "--test-output", "test.csv"]


def split(cksmote, *arguments):
    """The report, and the real rows of the training and the test table."""
    report = cksmote.report("ck-smote", *arguments, *SPLIT, "--synthetic-column", "new")
    train, test = (load(name, keep_default_na=False) for name in ("train.csv", "test.csv"))
    return report, train[train.new == 0], test


def shared(train, test, *columns):
    return set(map(tuple, train[[*columns]].values)) & set(map(tuple, test[[*columns]].values))


def assert_split_row_by_row(cksmote, table):
    report, _, _ = split(cksmote, save(table))
    by_default = read("train.csv"), read("test.csv")
    split(cksmote, "in.csv", "--no-group")
    assert by_default == (read("train.csv"), read("test.csv"))
    return report["kept_together"]


@pytest.mark.parametrize("name", ["in.csv", "in.parquet"])
@pytest.mark.parametrize(
    "ids",
    [
        {},
        {"n": np.arange(600)},
        {"n": np.random.default_rng(0).permutation(600)},
        {"order_id": np.random.default_rng(0).choice(10**9, 600, replace=False)},
        {"token": [f"t{row * 7919:x}" for row in range(600)]},
    ],
)
def test_copies_stay_on_one_side_although_their_ids_differ(cksmote, name, ids):
    report, train, test = split(cksmote, save(repeated().assign(**ids), name))
    assert not shared(train, test, "f0", "f1")
    assert test.label.value_counts().tolist() == [144, 36]
    assert report["kept_together"] == {
        "columns": [],
        "copies": 600,
        "chance_copies": 0,
        "groups": 200,
        "rows": 600,
        "largest_group": 3,
    }


def test_copies_stay_on_one_side_although_their_labels_differ(cksmote):
    table = repeated().assign(label=noise(600).label)
    _, train, test = split(cksmote, save(table))
    assert not shared(train, test, "f0", "f1")
    assert test.label.value_counts().tolist() == [144, 36]


def test_copies_of_one_measurement_are_no_chance(cksmote):
    _, train, test = split(cksmote, save(repeated()[["f0", "label"]]))
    assert not shared(train, test, "f0")


def test_copied_rows_of_many_categories_are_no_chance(cksmote):
    table = pd.DataFrame(np.random.default_rng(0).choice([*"pqrst"], (200, 6)), columns=[*"abcdef"])
    table = pd.concat([table.assign(label=noise(200).label)] * 3)
    _, train, test = split(cksmote, save(table))
    assert not shared(train, test, *"abcdef")


def test_a_class_that_was_grown_by_copying_is_kept_in_sets(cksmote):
    table = floats((600, 6))
    table = pd.concat([table, *[table[table.label == "c1"]] * 99])
    _, train, test = split(cksmote, save(table))
    assert not shared(train, test, "f0")


@pytest.mark.parametrize(
    "spelled",
    [
        ["7", "7.0", " 7 ", "7e0", "+7", "7,0"],
        ["0", "-0.0"],
        ["1200", "1,200.00", "$1200"],
        ["", "NA", "null", None, "nan"],
        ["café", "cafe\u0301", " Café"],
    ],
)
def test_spellings_of_a_value_hash_alike_whatever_lies_beside_them(spelled):
    alone = {hash_cells(pa.array([cell], pa.string()))[0] for cell in spelled}
    *together, other = hash_cells(pa.array([*spelled, "word"]))
    assert len(alone) == 1
    assert set(together) == alone != {other}


@pytest.mark.parametrize(
    "cells",
    [
        pa.array([[1, 2], [2, 1], None, [1, 2]]),
        pa.array([{"a": [1]}, {"a": [2]}, None, {"a": [1]}]),
        pa.array([{"a": 1}, {"b": 1}, None, {"a": 1}], pa.map_(pa.string(), pa.int8())),
        pa.array([[2**60], [0], None, [2**60]], pa.list_(pa.timestamp("us"))),
    ],
)
def test_nested_cells_hash_by_their_content(cells):
    hashes = hash_cells(cells).tolist()
    assert (hashes[0], len(set(hashes))) == (hashes[3], 3)
    assert hash_cells(cells[1:]).tolist() == hashes[1:]


def test_long_ids_hash_apart():
    ids = [2**60, 2**60 + 1]
    assert len(set(hash_cells(pa.array(ids)))) == 2
    assert len(set(hash_cells(pa.array(map(str, ids))))) == 2


def test_copies_in_other_parts_chunks_and_jobs_give_the_same_bytes(cksmote, tiny_chunks):
    table = pd.concat([visits(), visits()[:40].assign(patient_id=np.arange(40))])
    report, train, test = split(cksmote, save(table), "-j", 1)
    assert not shared(train, test, "f0")
    assert not shared(train, test, "patient_id")
    whole = read("train.csv"), read("test.csv"), report["kept_together"]
    tiny_chunks()
    report, _, _ = split(cksmote, save(table[:500], "a.csv"), save(table[500:], "b.csv"), "-j", 3)
    assert (read("train.csv"), read("test.csv"), report["kept_together"]) == whole


@pytest.mark.parametrize("shape", ["independent", "one-hot", "one column", "whole numbers"])
def test_a_table_of_few_possible_rows_is_split_row_by_row(cksmote, shape):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.choice([*"pqrs"], (600, 2)), columns=["a", "b"])
    table = {
        "independent": table,
        "one-hot": pd.get_dummies(table, dtype=int),
        "one column": table[["a"]],
        "whole numbers": pd.DataFrame({"a": rng.integers(0, 1000, 600)}),
    }[shape]
    kept = assert_split_row_by_row(cksmote, table.assign(label=noise(600).label))
    assert (kept["groups"], kept["chance_copies"] > 200) == (0, True)


def test_a_floor_row_lies_on_both_sides_but_other_copies_do_not(cksmote):
    table = pd.concat([repeated(), noise(300).assign(f0=0.0, f1=0.0)])
    report, train, test = split(cksmote, save(table))
    assert shared(train, test, "f0", "f1") == {(0, 0)}
    assert (len(test), report["kept_together"]["chance_copies"]) == (270, 300)


def test_a_table_without_copies_or_subjects_is_split_as_ever(cksmote):
    assert assert_split_row_by_row(cksmote, mixed().rename(columns={"churn": "label"})) is None
    assert load("test.csv").customer_id[:6].tolist() == [112, 154, 166, 169, 184, 187]


@pytest.mark.parametrize(
    "name", ["patient_id", "PatientID", "patient_nbr", "subject", "device_id", "MRN"]
)
def test_a_subjects_rows_stay_on_one_side(cksmote, name):
    table = visits().rename(columns={"patient_id": name})
    report, _, test = split(cksmote, save(table))
    assert not shared(load("train.csv"), test, name)  # new rows too
    assert test.label.value_counts().tolist() == [144, 36]
    assert report["kept_together"]["columns"] == [name]


def test_a_subject_is_found_when_few_repeat_and_only_late(cksmote):
    table = noise(3000).assign(patient_id=np.arange(3000) % 2900)
    _, train, test = split(cksmote, save(table))
    assert not shared(train, test, "patient_id")


@pytest.mark.parametrize(
    ("name", "n_values"),
    [("admission_type_id", 60), ("ward_id", 8), ("age", 60), ("family_number", 40)],
)
def test_a_code_or_a_measurement_is_no_subject(cksmote, name, n_values):
    table = noise(600).assign(**{name: np.arange(600) % n_values})
    assert assert_split_row_by_row(cksmote, table) is None


def test_the_terminal_says_what_was_kept_and_no_group_ends_it(cksmote):
    message = " ".join(cksmote.ok("ck-smote", save(visits()), *SPLIT).err.split())
    assert "Kept on one side: each patient_id (600 rows in 150 groups" in message
    report, train, test = split(cksmote, "in.csv", "--no-group")
    assert shared(train, test, "patient_id")
    assert report["kept_together"] is None


def test_a_column_that_the_user_calls_a_number_is_no_subject(cksmote):
    report, train, test = split(cksmote, save(visits()), "--numeric", "patient_id")
    assert shared(train, test, "patient_id")
    assert report["kept_together"] is None


def test_ids_that_nest_are_all_kept(cksmote):
    table = visits().assign(household_id=lambda table: table.patient_id // 2)
    report, train, test = split(cksmote, save(table))
    assert not shared(train, test, "household_id")
    assert report["kept_together"]["columns"] == ["patient_id", "household_id"]


@pytest.mark.parametrize(("other", "section"), [("product_id", "notes"), ("driver_id", "warnings")])
def test_ids_that_cross_do_not_make_one_giant_group(cksmote, other, section):
    table = visits().assign(**{other: np.arange(600) % 61})
    report, train, test = split(cksmote, save(table))
    assert not shared(train, test, "patient_id")
    assert len(test) == 180
    assert any(f"{other!r} may lie on both sides" in message for message in report[section])


def test_copies_that_chain_all_subjects_are_warned_of(cksmote):
    table = repeated().assign(patient_id=np.arange(600) % 100)
    report, train, test = split(cksmote, save(table))
    assert not shared(train, test, "patient_id")
    assert len(test) == pytest.approx(180, abs=6)
    assert "differ from another only in 'patient_id'" in report["warnings"][0]


def test_an_id_for_unknown_is_no_subject(cksmote):
    table = pd.concat([visits(), noise(600, seed=1).assign(patient_id=0)])
    report, train, test = split(cksmote, save(table))
    assert shared(train, test, "patient_id") == {(0,)}
    assert "taken to mean 'unknown'" in report["warnings"][0]


@pytest.mark.parametrize(("flags", "parted"), [([], {""}), (["--na", "NA"], {"", "NA"})])
def test_a_group_named_na_is_a_group(cksmote, flags, parted):
    table = noise(600).assign(region=["NA", "EU", "AS", "AF", "null", ""] * 100)
    _, train, test = split(cksmote, save(table), "--group", "region", *flags)
    assert set(train.region) & set(test.region) == parted


@pytest.mark.parametrize("flags", [[], ["--tune", "--classifier", "tree"]])
@pytest.mark.parametrize("make", [repeated, visits])
def test_held_out_values_of_groups_change_no_new_row(cksmote, make, flags):
    table = make()
    _, _, test = split(cksmote, save(table), *flags)
    before = read("train.csv")
    table.loc[table.f0.isin(test.f0), ["f0", "f1"]] += 1000
    split(cksmote, save(table), *flags)
    assert read("train.csv") == before


ROWS = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 25)), min_size=1, max_size=80)


@given(ROWS, st.floats(0.05, 0.95))
def test_any_groups_stay_whole_in_a_test_set_and_in_folds(rows, share):
    classes, groups = np.array([(0, 0), (1, 1), (2, 2), *rows]).T
    rng = np.random.default_rng(0)
    for sides in (
        choose_test_rows(classes, groups, share, rng),
        assign_folds(classes, groups, 3, rng),
    ):
        assert len(set(zip(groups, sides, strict=True))) == len(set(groups))


def test_class_shares_hold_with_many_uneven_groups_of_mixed_classes():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(20_000), rng.geometric(0.2, 20_000))
    classes = rng.choice(3, len(groups), p=[0.7, 0.25, 0.05])
    totals = np.bincount(classes)
    held = choose_test_rows(classes, groups, 0.2, rng)
    assert np.bincount(classes[held]) == pytest.approx(0.2 * totals, abs=1)
    folds = assign_folds(classes, groups, 5, rng)
    for fold in range(5):
        assert np.bincount(classes[folds == fold]) == pytest.approx(0.2 * totals, rel=0.02)
