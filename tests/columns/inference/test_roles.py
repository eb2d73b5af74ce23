import shlex

import numpy as np
import pytest

from tests.samples import floats, load, mixed, read, save

N = 240
RNG = np.random.default_rng(0)
SCATTERED = RNG.permutation(50_000)[:N]
SMALL = RNG.integers(0, 9, N)


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("weight", SCATTERED / 7, "number"),
        ("salary", SCATTERED, "number"),
        ("paid", SCATTERED, "number"),
        ("education-num", SMALL, "number"),
        ("charges", [" ", "?", "NA", "#DIV/0!", *SCATTERED[4:]], "number"),
        ("height", ["tall", *SCATTERED[1:]], "number"),
        ("price", [f"${value:,}" for value in SCATTERED], "number"),
        ("flag", SMALL % 2, "category"),
        ("country", np.array(["NA", "None", "DE"])[SMALL % 3], "category"),
        ("branch", [f"{value:03}" for value in SMALL], "category"),
        ("doors", np.array(["2", "4", "5more"])[SMALL % 3], "category"),
        ("customerID", [f"C-{value}" for value in SCATTERED], "id"),
        ("EmployeeNumber", SCATTERED, "id"),
        ("userid", SCATTERED, "id"),
        ("", SCATTERED, "id"),
        ("UDI", np.arange(N) + 1, "id"),
        ("genotype", np.array(["AA", "Aa", "aa"])[SMALL % 3], "category"),
        ("seconds_on_phone", SCATTERED, "number"),
        ("screen_phone", SCATTERED, "number"),
        ("revenue_per_sku", SCATTERED + 10**7, "number"),
        ("visits_per_user_id", SCATTERED, "number"),
        ("linked_ids", SCATTERED, "number"),
        ("id_length", SCATTERED, "number"),
        ("total_order_num", SCATTERED, "number"),
        ("Reynolds number", np.sort(SCATTERED), "number"),
        ("year", np.arange(N) + 1780, "number"),
        ("AGE", np.arange(N) + 1, "number"),
        ("day", np.arange(N) + 1, "number"),
        ("wavelength", np.arange(N) + 400, "carry"),
        ("YOB", np.arange(N) + 1780, "carry"),
        ("obs", np.arange(N) + 1, "id"),
        ("S.No", np.arange(N) + 1, "id"),
        ("unique_id", SCATTERED, "id"),
        ("id_area", SCATTERED, "id"),
        ("SalesOrderNumber", SCATTERED, "id"),
        ("level_0", np.arange(N), "id"),
        ("price_id", SCATTERED, "id"),
        ("created_by_id", SCATTERED, "id"),
        ("spouse_phone", SCATTERED + 5_550_000_000, "id"),
        ("Clothing ID", SMALL * 11, "carry"),
        ("account_number", SMALL + 10**7, "carry"),
        ("Platelet number", SCATTERED, "number"),
        ("billing_zip5", SCATTERED, "carry"),
        ("icd", np.array(["008", "250.01", "38"])[SMALL % 3], "category"),
        ("order date", SMALL + 950315, "carry"),
        ("zip", SMALL + 90210, "carry"),
        ("review", [f"text {value}" for value in SCATTERED], "carry"),
        ("same", ["x"] * N, "carry"),
        ("nothing", [""] * N, "carry"),
        ("day", SMALL + 20240121, "carry"),
        ("day", [f"{value + 1}.01.2024" for value in SMALL], "carry"),
        ("day", [f"Jan {value + 1}, 2024" for value in SMALL], "carry"),
        ("clock", [f"{value}:30" for value in SMALL], "carry"),
        ("created_at", SCATTERED + 1_700_000_000, "carry"),
    ],
)
def test_a_role_is_recognised(cksmote, name, cells, role):
    table = floats()
    table.insert(0, name, cells)
    assert cksmote.roles(save(table))[name or "column1"] == role


def test_pinned_roles_repeat_the_run_and_fail_when_the_data_changes(cksmote, method):
    flags = shlex.split(cksmote.inspect(save(mixed()), "-l", "churn")["pinned_roles"])
    command = [method, "in.csv", "-l", "churn"]
    assert len(flags) == 10
    assert cksmote.ok(*command, *flags).out == cksmote.ok(*command).out
    save(mixed().assign(income="unknown"))
    assert "--numeric does not fit column 'income'" in cksmote.fails(*command, *flags)
    save(mixed().assign(customer_id=1))
    assert "--id does not fit" in cksmote.fails(*command, *flags)


def test_an_id_takes_no_part_in_distances(cksmote, method):
    table = mixed()
    cksmote.ok(method, save(table), "-l", "churn", "--provenance", "with.csv")
    cksmote.ok(
        method,
        save(table.drop(columns="customer_id")),
        "-l",
        "churn",
        "--provenance",
        "without.csv",
    )
    assert read("with.csv") == read("without.csv")


def test_a_table_without_numbers_is_balanced(cksmote, method):
    table = mixed()[["plan", "churn"]].assign(colour=np.resize(list("rgbyc"), 300))
    cksmote.ok(method, save(table), "-l", "churn", "-o", "out.csv")
    out = load("out.csv")
    assert set(out.churn.value_counts()) == {240}
    assert len(out.drop_duplicates()) == len(table.drop_duplicates())


def test_90_000_levels_need_no_one_hot(cksmote):
    table = floats((89_000, 1000), 1).assign(sku=[f"s{n}" for n in range(90_000)])
    cksmote.ok(
        "kmeans-smote", save(table), "--categorical", "sku", "--ratio", 0.02, "-o", "out.csv"
    )
    assert set(load("out.csv").sku[90_000:]) <= set(table.sku[table.label == "c1"])
