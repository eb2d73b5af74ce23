"""Rules as a user meets them: found by default, listed, declared and switched off."""

import numpy as np
import pandas as pd
import pytest

from cksmote_cli import CKSMOTE, KMeansSMOTE
from tests.samples import bookings, floats, load, read, save

LABEL = ["-l", "cancelled"]
SUM = "total = room + extras"
# The paper's own threshold keeps no cluster of classes that overlap.
PAPER = ["--preset", "paper", "--threshold", 0.1]


def broken_rules(rows):
    arrive, leave = pd.to_datetime(rows.arrive), pd.to_datetime(rows.leave)
    obeyed = {
        "sum": np.isclose(rows.total, rows.room + rows.extras, rtol=0, atol=1e-6),
        "step": rows.deposit % 25 == 0,
        "known values": rows.agent.isin(bookings().agent),
        "range by key": rows.age // 10 == rows.band.str[0].astype(int),
        "nights": (leave - arrive).dt.days == rows.nights,
        "month": arrive.dt.month == rows.month,
    }
    return [name for name, holds in obeyed.items() if not holds.all()]


def new_rows(cksmote, method, table, *options, suffix="csv"):
    cksmote.ok(method, save(table, f"in.{suffix}"), "-o", f"out.{suffix}", *options)
    return load(f"out.{suffix}")[len(table) :]


def descriptions(report):
    return [rule["description"] for rule in report["table"]["rules"]]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_new_rows_obey_the_rules_by_default_and_are_no_copies(cksmote, method, suffix):
    table = bookings()
    new = new_rows(cksmote, method, table, *LABEL, suffix=suffix)
    assert len(new) == 360
    assert broken_rules(new) == []
    assert new.total.isin(table.total).mean() < 0.05


@pytest.mark.parametrize(
    ("method", "options"),
    [("kmeans-smote", ["--no-rules"]), ("ck-smote", ["--no-rules"]), ("kmeans-smote", PAPER)],
)
def test_the_search_can_be_switched_off(cksmote, method, options):
    report = cksmote.report(method, save(bookings()), *LABEL, "-o", "out.csv", *options)
    assert report["table"]["rules"] == []
    assert {"step", "known values"} <= set(broken_rules(load("out.csv")[600:]))


def test_inspect_and_both_reports_list_the_same_rules_in_the_tables_words(cksmote, method):
    source = save(bookings())
    report = cksmote.report(method, source, *LABEL, "-o", "out.csv")
    assert report["table"]["rules"] == cksmote.inspect(source, *LABEL)["table"]["rules"]
    assert {
        "kind": "step",
        "description": "deposit is a multiple of 25",
        "columns": ["deposit"],
    } in (report["table"]["rules"])
    assert {SUM, "nights = leave - arrive"} <= set(descriptions(report))
    assert SUM in cksmote.ok("inspect", source, *LABEL).out.decode()
    assert descriptions(report)[0] in cksmote.ok(method, source, *LABEL, "-o", "out.csv").err


def test_a_name_that_looks_like_markup_stays_text(cksmote):
    source = save(bookings().rename(columns={"deposit": "[bold]x[/bold]"}))
    assert b"[bold]x[/bold] is a multiple of 25" in cksmote.ok("inspect", source, *LABEL).out


def test_independent_columns_have_no_rules_and_get_the_same_rows_either_way(cksmote, method):
    command = [method, save(floats((900, 200), n_features=12)), "-l", "label", "-o"]
    assert cksmote.report(*command, "with.csv")["table"]["rules"] == []
    cksmote.ok(*command, "without.csv", "--no-rules")
    assert read("with.csv") == read("without.csv")


def test_the_bytes_do_not_depend_on_threads_or_chunks(cksmote, method, tiny_chunks):
    command = [method, save(bookings()), *LABEL, "-o"]
    cksmote.ok(*command, "whole.csv", "-j", 1)
    tiny_chunks()
    cksmote.ok(*command, "chunks.csv", "-j", 3)
    assert read("chunks.csv") == read("whole.csv")


def test_held_out_rows_have_no_say_in_the_rules(cksmote, method):
    table = bookings()
    split = [*LABEL, "-o", "train.csv", "--test-size", 0.3, "--test-output", "test.csv"]
    before = cksmote.report(method, save(table), *split), read("train.csv")
    is_held_out = table.room.isin(load("test.csv").room) & table.score.isin(load("test.csv").score)
    assert is_held_out.sum() == 180
    table.loc[is_held_out, ["total", "deposit", "agent"]] += 7
    after = cksmote.report(method, save(table), *split), read("train.csv")
    assert SUM in descriptions(after[0])
    assert descriptions(after[0]) == descriptions(before[0])
    assert after[1] == before[1]


@pytest.mark.parametrize("spelling", ["%d/%m/%Y", "%m/%d/%y", "%d %b %Y", "%Y-%m-%d %H:%M:%S"])
def test_dates_count_in_any_spelling(cksmote, method, spelling):
    table = bookings()
    dates = ["arrive", "leave"]
    spelled = table.assign(
        **{name: pd.to_datetime(table[name]).dt.strftime(spelling) for name in dates}
    )
    new = new_rows(cksmote, method, spelled, *LABEL)
    parsed = new.assign(**{name: pd.to_datetime(new[name], format=spelling) for name in dates})
    assert broken_rules(parsed) == []


def test_a_date_in_three_columns_exists(cksmote, method):
    table = bookings(3000)
    dates = pd.to_datetime(table.pop("arrive")).dt
    table = table[["score", "cancelled"]].assign(year=dates.year, month=dates.month, day=dates.day)
    new = new_rows(cksmote, method, table, *LABEL)
    assert pd.to_datetime(new[["year", "month", "day"]], errors="coerce").notna().all()


@pytest.mark.parametrize("sampler", [KMeansSMOTE, CKSMOTE])
def test_the_python_classes_find_declare_and_skip_rules(sampler):
    table = bookings()
    y = table.pop("cancelled")
    finding = sampler()
    assert broken_rules(finding.fit_resample(table, y)[0]) == []
    assert SUM in finding.rules_
    declaring = sampler(rules=[SUM], no_rules=True)
    broken = broken_rules(declaring.fit_resample(table, y)[0])
    assert declaring.rules_ == [SUM]
    assert "sum" not in broken
    assert "step" in broken
    with pytest.raises(ValueError, match="total = room - extras"):
        sampler(rules=["total = room - extras"]).fit_resample(table, y)


def loans(n_rows=800):
    """The payment is rounded up to a cent, as lenders do."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "amount": rng.integers(40, 1600, n_rows) * 25,
            "rate (%)": rng.uniform(5, 30, n_rows).round(2),
            "term": rng.choice([36, 60], n_rows),
            "late": np.where(rng.random(n_rows) < 0.15, "yes", "no"),
        }
    )
    return table.assign(payment=np.ceil(payment_of(table) * 100) / 100)


def payment_of(rows):
    monthly = rows["rate (%)"] / 1200
    return rows.amount * monthly / (1 - (1 + monthly) ** -rows.term)


@pytest.mark.parametrize(
    ("method", "options"),
    [("kmeans-smote", []), ("ck-smote", []), ("ck-smote", ["--no-rules"]), ("kmeans-smote", PAPER)],
)
def test_a_declared_formula_computes_its_column(cksmote, method, options):
    rule = "payment = amount * `rate (%)` / 1200 / (1 - (1 + `rate (%)` / 1200) ** -term)"
    table = loans()
    new = new_rows(cksmote, method, table, "-l", "late", "--rule", rule, *options)
    assert (new.payment - payment_of(new)).abs().max() <= 0.0101
    assert new.payment.isin(table.payment).mean() < 0.2


def test_a_declared_condition_holds_where_interpolation_would_break_it(cksmote, method):
    rng = np.random.default_rng(0)
    angle, radius = rng.uniform(0, 2 * np.pi, 400), rng.uniform(1, 1.02, 400)
    ring = pd.DataFrame({"x": radius * np.cos(angle), "y": radius * np.sin(angle)})
    ring["label"] = np.where(np.arange(400) % 8, "no", "yes")
    for options, always_holds in (([], False), (["--rule", "x ** 2 + y ** 2 >= 1"], True)):
        new = new_rows(cksmote, method, ring, "-l", "label", *options)
        assert (new.x**2 + new.y**2 >= 1).all() == always_holds


@pytest.mark.parametrize(
    ("rule", "code", "words"),
    [
        ("total = room - extras", 1, "in 600 of 600 rows checked.\nIn row 1, 'total' is"),
        ("room < extras", 1, "breaks --rule 'room < extras'"),
        ("totl = room + extras", 2, "'total'"),
        ("total = room + band", 2, "'band', which holds no numbers"),
        ("cancelled > 0", 2, "'cancelled', which is the label"),
        ("total + room", 2, "compares nothing"),
        ("total = open('made', 'w')", 2, "is not arithmetic"),
    ],
)
@pytest.mark.parametrize("command", [["kmeans-smote", "-o", "out.csv"], ["inspect"]])
def test_a_bad_rule_is_a_clear_error(cksmote, command, rule, code, words):
    assert words in cksmote.fails(*command, save(bookings()), *LABEL, "--rule", rule, code=code)


def test_a_false_rule_about_large_numbers_is_refused(cksmote):
    start = 1_700_000_000 + np.random.default_rng(0).integers(10**7, size=240)
    table = floats().assign(x1=start, x2=start + 60 + start % 3000)
    assert "breaks --rule" in cksmote.fails("ck-smote", save(table), "--rule", "x2 = x1")


def test_a_rule_on_numbers_too_long_for_a_float_is_refused(cksmote):
    amount = np.random.default_rng(0).integers(10**17, 10**18, size=240)
    table = floats().assign(amount=amount, total=amount + 7)
    message = cksmote.fails("ck-smote", save(table), "--rule", "total = amount + 7", code=2)
    assert "over 15 digits" in message


def test_a_rule_that_is_declared_and_would_be_found_is_listed_once():
    low, high = np.sort(np.random.default_rng(0).uniform(0, 100, (2, 300)), axis=0).round(2)
    X, y = pd.DataFrame({"paid": low, "loan": high}), np.arange(300) < 60
    assert KMeansSMOTE().fit(X, y).rules_ == ["paid <= loan"]
    assert KMeansSMOTE(rules=["paid<=loan"]).fit(X, y).rules_ == ["paid<=loan"]
