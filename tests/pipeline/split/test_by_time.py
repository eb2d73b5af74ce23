import numpy as np
import pandas as pd
import pytest

from tests.samples import floats, load, save

DAYS = pd.date_range("2023-11-20", periods=240)
MONTHS = pd.period_range("2005-01", periods=240, freq="M")


def with_times(times):
    """A shuffled table in which `rank` says how late each row is."""
    table = floats().assign(when=times, rank=np.arange(240))
    return table.sample(frac=1, random_state=0)


def split(cksmote, source, *flags, share=0.25):
    outputs = ["-o", "train.csv", "--test-size", share, "--test-output", "test.csv"]
    result = cksmote.ok("ck-smote", source, "--time", "when", "--ratio", 0, *outputs, *flags)
    return load("train.csv"), load("test.csv"), " ".join(result.err.split())


def in_two_zones(times):
    """Every other time is written for a zone that is nine and a half hours behind."""
    zones = ["UTC", "Pacific/Marquesas"]
    return [time.tz_convert(zones[at % 2]).isoformat() for at, time in enumerate(times)]


@pytest.mark.parametrize(
    ("times", "source"),
    [
        (DAYS.strftime("%Y-%m-%d"), "in.csv"),
        (DAYS.strftime("%d/%m/%Y %I:%M %p"), "in.csv"),
        (DAYS.strftime("%m-%d-%Y"), "in.csv"),
        (DAYS.strftime("%b %d, %Y"), "in.csv"),
        (DAYS.strftime("%Y%m%d"), "in.csv"),
        (MONTHS.strftime("%Y-%m"), "in.csv"),
        (MONTHS.strftime("%m/%Y"), "in.csv"),
        (MONTHS.strftime("%m.%Y"), "in.csv"),
        (MONTHS.strftime("%Y%m"), "in.csv"),
        (MONTHS.strftime("%b-%Y"), "in.csv"),
        (pd.period_range("1960Q1", periods=240, freq="Q").astype(str), "in.csv"),
        (in_two_zones(pd.date_range("2024-01-01", periods=240, freq="h", tz="UTC")), "in.csv"),
        (np.arange(240) * 0.5 - 7, "in.csv"),
        (np.arange(240) + 1_700_000_000, "in.parquet"),
        (DAYS.date, "in.parquet"),
        (pd.Categorical(DAYS.strftime("%d.%m.%Y")), "in.parquet"),
        # The clocks go back an hour at the cut.
        (
            pd.date_range(end="2024-10-27 01:59Z", periods=240, freq="min").tz_convert("CET"),
            "in.parquet",
        ),
    ],
)
def test_the_latest_rows_are_held_out_however_time_is_written(cksmote, times, source):
    train, test, _ = split(cksmote, save(with_times(times), source))
    assert (sorted(train["rank"]), sorted(test["rank"])) == ([*range(180)], [*range(180, 240)])


@pytest.mark.parametrize(("share", "n_test_rows"), [(0.2, 40), (0.3, 80), (0.01, 40), (0.99, 200)])
def test_the_cut_falls_between_the_two_instants_nearest_to_the_share(cksmote, share, n_test_rows):
    train, test, _ = split(cksmote, save(with_times(np.arange(240) // 40)), share=share)
    assert (len(test), train.when.max() < test.when.min()) == (n_test_rows, True)


def test_the_order_of_day_and_month_is_settled_beyond_the_first_rows(cksmote):
    days = pd.date_range("2024-01-01", periods=40).repeat(100)
    table = floats((3500, 500)).assign(when=days.strftime("%d/%m/%Y"))
    assert split(cksmote, save(table))[1].when.iloc[0] == "31/01/2024"


def test_new_rows_are_no_later_than_the_training_rows(cksmote):
    flags = ["--time", "when", "--test-size", 0.25, "--test-output", "test.csv", "-o", "out.csv"]
    report = cksmote.report("kmeans-smote", save(with_times(np.arange(240) * 1.5)), *flags)
    assert report["table"]["columns"][4]["role"] == "carry"
    assert set(load("out.csv").when) == set(np.arange(180) * 1.5)


def test_rows_without_a_time_train_with_a_warning(cksmote):
    times = [*DAYS.strftime("%Y-%m-%d")[:-3], None, "NaT", "9999-12-31"]
    train, test, said = split(cksmote, save(with_times(times)), "--na", "9999-12-31")
    assert (sorted(test["rank"]), len(train)) == ([*range(177, 237)], 180)
    assert "3 rows have no time" in said


def test_time_alone_decides_and_says_so_of_returning_customers(cksmote):
    customers = [*range(170), *range(10), *range(10), *range(1000, 1050)]
    _, test, said = split(
        cksmote, save(with_times(DAYS).assign(customer_id=lambda t: np.take(customers, t["rank"])))
    )
    assert sorted(test["rank"]) == [*range(180, 240)]
    assert "a 'customer_id' that recurs may be on both sides" in said


def test_a_group_with_a_late_row_is_held_out_whole(cksmote):
    table = with_times(DAYS).assign(who=lambda t: (t["rank"] % 230) // 5)
    train, test, _ = split(cksmote, save(table), "--group", "who", "--drop", "when")
    assert set(train.who).isdisjoint(test.who)
    assert sorted(test["rank"]) == [*range(10), *range(190, 240)]


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (["soon", "later"] * 120, "needs dates, or numbers"),
        (["01/02/2024", "03/04/2024"] * 120, "cannot tell the day from the month"),
        ([*DAYS.strftime("%Y-%m-%d")[:-1], "last week"], "cannot read 'last week'"),
        (DAYS.strftime("%d%m%Y"), "numbers that rise with time"),
        (["2024-01-01"] * 240, "every row has the same time"),
        ([None] * 240, "needs dates, or numbers"),
        ((floats().label == "c1").astype(int), "No row of 'c1' is left for training"),
    ],
)
def test_times_that_cannot_split_the_table_are_refused(cksmote, times, message):
    flags = ["--time", "when", "--test-size", 0.2, "--test-output", "test.csv"]
    assert message in cksmote.fails("ck-smote", save(with_times(times)), *flags)


def test_time_needs_a_split(cksmote):
    assert "only matters to a split" in cksmote.fails("ck-smote", "in.csv", "--time", "t", code=2)
