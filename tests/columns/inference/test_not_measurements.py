"""Codes, ids, weights and dates are not measurements, however much they look like numbers."""

from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from cksmote_cli.columns.inference.evidence import TableHints
from cksmote_cli.columns.inference.infer import infer_roles
from cksmote_cli.options.roles import Role
from cksmote_cli.options.settings import Settings
from tests.samples import floats, load, read, save

N = 240
RNG = np.random.default_rng(0)
FEW = [str(value) for value in RNG.choice([250.83, 276, 401, 414, 428, 786], N)]
MANY = [str(value) for value in RNG.permutation(9000)[:N] / 10 + 100]


def inferred(name, cells, **pinned):
    hints = TableHints(np.arange(len(cells)), untyped=True, comma_delimited=True, **pinned)
    return infer_roles(pa.record_batch({name: cells}), hints, Settings())[0][0]


@pytest.mark.parametrize(
    ("name", "strays"),
    [
        ("finding", ["V57", "E888", "V45.81", "?", "other"]),
        ("dx", ["V57"]),
        ("stock", ["85123A", "84029G", "84029E"]),
    ],
)
def test_numbers_beside_codes_with_letters_are_codes(name, strays):
    assert inferred(name, FEW + strays).role is Role.CATEGORY
    many = inferred(name, MANY + strays)
    assert (many.role, many.notation) == (Role.CARRY, None)
    assert inferred(name, MANY + strays, pinned={0: Role.NUMBER}).role is Role.NUMBER


@pytest.mark.parametrize(
    ("name", "strays"),
    [
        ("reading", ["tall", "<0.5", "12kg", "n.d."]),
        ("reading", ["1500W", "2000W", "2400W", "10K", "5M"]),
        ("reading", ["O50", "ca120", "ca130", "ca140"]),
        ("price", ["R100", "R250", "R300"]),
        ("age_at_diagnosis", ["V57"]),
    ],
)
def test_a_measurement_with_stray_text_is_a_number(name, strays):
    assert inferred(name, FEW + strays).role is Role.NUMBER


def test_only_an_unmistakable_name_makes_codes_of_numbers_alone():
    for name in ("diag_1", "ICD9", "primary_diagnosis", "DRG"):
        assert inferred(name, FEW).role is Role.CATEGORY
        assert inferred(name, MANY).role is Role.NUMBER
    for name in ("dx", "diag", "number_diagnoses", "drg_weight"):
        assert inferred(name, FEW).role is Role.NUMBER


def test_new_rows_have_real_codes(cksmote, method):
    table = floats((180, 60), 2).assign(finding=[*MANY[:-3], "V57", "E888", "V45"])
    result = cksmote.ok(method, save(table), "-o", "out.csv")
    assert set(load("out.csv").finding) == set(table.finding)
    assert "V57" not in result.err


@pytest.mark.parametrize("n_rows", [20, 2000])
def test_a_repeating_id_with_three_mangled_cells_is_carried(n_rows):
    cells = [str(29872499824296 + 7919 * (row // 3)) for row in range(n_rows)]
    column = inferred("PatientId", [*cells, "9377952927E-5", "3921784439E-5", "4374175652E-5"])
    assert (column.role, column.reason) == (Role.CARRY, "id or code that repeats")


@pytest.mark.parametrize("name", ["sample_weight", "SampleWeights", "instance weight", "fnlwgt"])
def test_sample_weights_are_carried(name):
    assert inferred(name, MANY).role is Role.CARRY
    assert inferred(name, ["0.5", "4"] * 50).role is Role.CARRY


@pytest.mark.parametrize("name", ["weight", "wt", "body_weight", "final_weight", "sample_weight_g"])
def test_other_weights_are_numbers(name):
    assert inferred(name, MANY).role is Role.NUMBER


def test_sample_weights_are_copied_and_take_no_part_in_distances(cksmote, method):
    table = floats((180, 60), 2)
    weights = ["1", "1.50", *MANY[2:]]
    cksmote.ok(method, save(table), "--provenance", "without.csv")
    save(table.assign(sample_weight=weights))
    cksmote.ok(method, "in.csv", "--provenance", "with.csv", "-o", "out.parquet")
    assert read("with.csv") == read("without.csv")
    assert set(pq.read_table("out.parquet")["sample_weight"].to_pylist()) == set(
        map(float, weights)
    )


@pytest.mark.parametrize(
    "cells",
    [
        ["31.01.2024", "01.02.2024"],
        ["31.01.2024"],
        ["20240131", "20240201"],
        ["1706659200", "1706745600"],
        [datetime(2024, 1, 31), datetime(2024, 2, 1)],
    ],
)
def test_a_carried_column_of_dates_can_be_read(cells):
    column = inferred("created_at", cells * 20)
    assert column.role is Role.CARRY
    assert column.date_format.parse(pa.array(cells))[0].as_py() == datetime(2024, 1, 31)
    assert inferred("created_at", cells * 20, pinned={0: Role.CATEGORY}).date_format is None


@pytest.mark.parametrize(
    "cells",
    [
        ["03/04/2024", "05/06/2024", "07/08/2024"],
        ["Jan-18", "Feb-18", "Mar-18"],
        ["10:30", "11:45", "12:00"],
        ["202401", "202402", "202403"],
        ["20240100", "20240215", "20240300"],
    ],
)
def test_dates_that_cannot_be_read_are_carried_all_the_same(cells):
    column = inferred("period", cells * 20)
    assert (column.role, column.reason, column.date_format) == (Role.CARRY, "date or time", None)


@pytest.mark.parametrize("day", ["03", "13"])
def test_dictionary_encoded_dates_are_carried(day):
    cells = pa.array([f"{day}/04/2024", "05/06/2024", "07/08/2024"] * 20).dictionary_encode()
    assert inferred("when", cells).role is Role.CARRY


@pytest.mark.parametrize("name", ["joined", "created_at", "date_of_sale", "signupDt", "last_login"])
@pytest.mark.parametrize(
    "cells",
    [
        ["45003", "45333", "36900"],
        ["45003.25", "45333.5", "36900.75"],
        ["1679097600", "1707609600", "1658361600"],
        ["202303", "202402", "202207"],
        ["230318", "240211", "220721"],
        ["18032023", "11022024", "21072022"],
        ["2023.03", "2024.1", "2022.07"],
        ["03.2023", "10.2020", "07.2022"],
    ],
)
def test_numbers_that_say_when_are_carried(name, cells):
    assert inferred(name, cells * 20).reason == "date or time"


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("salary", ["45003", "45333", "36900"]),
        ("cases_closed", ["45003", "45333", "36900"]),
        ("amount_closed", ["45003", "45333", "36900"]),
        ("run_time", ["45003", "45333", "36900"]),
        ("staff_hired", ["45003", "45333", "36900"]),
        ("mileage_last_visit", ["45003", "45333", "36900"]),
        ("odometer_at", ["45003", "45333", "36900"]),
        ("date_diff", ["45003", "45333", "36900"]),
        ("capital_closed", ["1679097600", "1707609600", "1658361600"]),
        ("enrolled", ["12003", "45333", "66900"]),
        ("lap_time", ["1.2", "2.21", "3.19"]),
        ("joined", ["2019", "2020", "2021"]),
        ("registered", ["45003", "145333", "936900"]),
    ],
)
def test_numbers_that_say_how_much_are_no_dates(name, cells):
    assert inferred(name, cells * 20).role is Role.NUMBER


def role_of_w(cksmote, name):
    columns = cksmote.report("kmeans-smote", name)["table"]["columns"]
    return next((each["role"], each["reason"]) for each in columns if each["name"] == "w")


@pytest.mark.parametrize(
    "flags", [[], ["--ratio", 0, "--shrink", 300], ["--shrink", 300, "--synthetic-column", "new"]]
)
def test_a_runs_own_weights_are_known_under_any_name(cksmote, flags):
    table = save(floats((900, 70)))
    cksmote.ok("kmeans-smote", table, *flags, "--weight-column", "w", "-o", "weighted.csv")
    assert role_of_w(cksmote, "weighted.csv") == ("carry", "sample weights")


def test_a_last_column_whose_values_occur_in_both_classes_is_a_number(cksmote):
    table = floats((900, 70)).assign(w=np.resize([0.5, 1.5, 2.5, 4], 970))
    assert role_of_w(cksmote, save(table)) == ("number", "numbers")


def test_round_weights_are_known_too(cksmote):
    cksmote.ok("kmeans-smote", save(floats((400, 100))), "--weight-column", "w", "-o", "made.csv")
    assert role_of_w(cksmote, "made.csv") == ("carry", "sample weights")


@pytest.mark.parametrize(
    ("in_large_class", "in_small_class"),
    [
        (np.arange(40, 65) / 10, np.arange(65, 80) / 10),
        ([0.5, 1.5, 2.5], [7.5]),
        ([1] * 99 + [1.25], [1] * 20 + [2.37]),
        (np.arange(1, 5) / 7, np.arange(5, 9) / 7),
    ],
    ids=["label cut from it", "doses", "mostly 1", "computed"],
)
def test_a_measurement_that_parts_the_classes_is_no_weight(cksmote, in_large_class, in_small_class):
    table = floats((900, 70))
    cells = np.resize(in_small_class, 970), np.resize(in_large_class, 970)
    table["w"] = np.where(table.label == "c1", *cells)
    assert role_of_w(cksmote, save(table)) == ("number", "numbers")


@pytest.mark.parametrize("cells", [(27, 3), (0, 1), ("stayed", "left")])
def test_a_last_column_with_one_value_for_each_class_is_no_feature(cksmote, cells):
    table = floats().assign(w=lambda rows: np.where(rows.label == "c0", *cells))
    assert role_of_w(cksmote, save(table)) == ("carry", "repeats the label")
    table.loc[0, "w"] = table.w[table.w != table.w[0]].iloc[0]
    assert role_of_w(cksmote, save(table)) == ("category", "two values")
