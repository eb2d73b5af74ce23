import numpy as np
import pandas as pd
import pytest

from tests.samples import floats, load, mixed, read, save


def labelled(**counts):
    return with_labels([name for name, count in counts.items() for _ in range(count)])


def with_labels(labels):
    return save(floats((len(labels),)).assign(label=labels))


def sizes(name="out.csv"):
    return load(name).label.value_counts().to_dict()


def test_the_only_possible_label_needs_no_flag(cksmote):
    assert (
        cksmote.inspect(save(floats().rename(columns={"label": "kind"})))["table"]["label"]
        == "kind"
    )


def test_a_doubtful_label_is_never_guessed(cksmote):
    message = cksmote.fails("ck-smote", save(mixed()), code=2)
    assert "'churn' ('no' 240, 'yes' 60)" in message
    assert "'plan'" in message


def test_a_label_is_matched_loosely_unless_that_is_ambiguous(cksmote):
    assert cksmote.inspect(save(mixed()), "-l", " CHURN")["table"]["label"] == "churn"
    save(mixed().rename(columns={"plan": "Churn"}))
    assert cksmote.inspect("in.csv", "-l", "Churn")["table"]["label"] == "Churn"
    assert "column4 or column6" in cksmote.fails("inspect", "in.csv", "-l", "CHURN", code=2)


def test_an_unknown_column_gives_the_nearest_names(cksmote):
    assert "Did you mean 'churn'?" in cksmote.fails(
        "ck-smote", save(mixed()), "-l", "chrun", code=2
    )


@pytest.mark.parametrize(
    ("spellings", "n_classes"),
    [
        (["Yes", " yes "], 2),
        (["1", "1.0"], 2),
        ([">50K", ">50K."], 2),
        (["caf\u00e9", "cafe\u0301"], 2),
        (["a", "A"], 3),
        (["01", "1"], 3),
    ],
)
def test_spellings_of_one_class_merge(cksmote, spellings, n_classes):
    with_labels(["other"] * 40 + [spellings[0]] * 8 + [spellings[1]] * 4)
    report = cksmote.inspect("in.csv")
    assert len(report["classes"]) == n_classes
    assert any("one class" in note for note in report["notes"]) == (n_classes == 2)
    assert len(cksmote.inspect("in.csv", "--exact-labels")["classes"]) == 3


def test_new_rows_take_the_commonest_spelling(cksmote, method):
    cksmote.ok(method, labelled(no=40, YES=3, yes=9), "-o", "out.csv")
    assert sizes() == {"no": 40, "yes": 37, "YES": 3}


def test_unlabelled_rows_pass_through_and_take_no_part(cksmote, method):
    with_labels(["a"] * 30 + ["NA"] * 10 + ["", "?", "NULL", "NaN", "n/a", "unknown"] * 2)
    report = cksmote.report(method, "in.csv", "--na", "unknown", "-o", "out.csv")
    assert [(c["name"], c["after"]) for c in report["classes"]] == [("a", 30), ("NA", 30)]
    assert report["table"]["unlabelled_rows"] == 12
    assert read("out.csv").startswith(read("in.csv"))


def test_na_among_numbers_is_no_class(cksmote):
    assert cksmote.inspect(with_labels(["0"] * 30 + ["1"] * 9 + ["NA"] * 4))["classes"] == {
        "0": 30,
        "1": 9,
    }


@pytest.mark.parametrize("gap", ["NA", "#N/A", "\\N", "#DIV/0!"])
def test_a_gap_among_yes_and_no_is_no_class(cksmote, gap):
    assert cksmote.inspect(with_labels(["no"] * 30 + ["yes"] * 9 + [gap] * 4))["classes"] == {
        "no": 30,
        "yes": 9,
    }


def test_count_can_name_a_missing_label(cksmote):
    cksmote.ok(
        "ck-smote", with_labels(["1"] * 30 + ["?"] * 9), "--count", "?=20", "-o", "out.parquet"
    )
    assert sizes("out.parquet") == {"1": 30, "?": 20}


def test_count_alone_grows_only_what_it_names(cksmote, method):
    with_labels(["a"] * 50 + ["<=5"] * 10 + ["c"] * 10)
    cksmote.ok(method, "in.csv", "--count", "<=5=33", "-o", "out.csv")
    assert sizes() == {"a": 50, "<=5": 33, "c": 10}
    cksmote.ok(method, "in.csv", "--count", "<=5=33", "--ratio", 0.5, "-o", "out.csv")
    assert sizes() == {"a": 50, "<=5": 33, "c": 25}


@pytest.mark.parametrize(
    ("count", "code", "told"),
    [
        ("b=3", 1, "only --shrink removes rows"),
        ("c=5", 1, "one row"),
        ("z=5", 2, "no class 'z'"),
        ("b", 2, "CLASS=N"),
    ],
)
def test_a_count_that_cannot_be_met_fails(cksmote, count, code, told):
    assert told in cksmote.fails("ck-smote", labelled(a=20, b=5, c=1), "--count", count, code=code)


def test_a_class_of_one_row_stays_with_a_warning(cksmote, method):
    result = cksmote.ok(method, labelled(a=20, b=5, c=1), "-q", "-o", "out.csv")
    assert sizes() == {"a": 20, "b": 20, "c": 1}
    assert result.err.startswith("Warning: Classes of one row")
    assert "--strict" in cksmote.fails(method, "in.csv", "--strict", "-o", "out.csv")
    assert cksmote(method, "in.csv", "--strict").out == b""


def test_a_run_that_could_make_nothing_fails(cksmote, method):
    assert "Nothing can be made" in cksmote.fails(method, labelled(a=20, b=1), "-o", "out.csv")


def test_a_tiny_class_that_grows_a_hundredfold_is_warned_of(cksmote):
    assert "from 3 rows to 300" in cksmote.ok("ck-smote", labelled(a=300, b=3), "-q").err
    assert cksmote.ok("ck-smote", labelled(a=299, b=3), "-q").err == ""


def test_a_balanced_table_passes_through_and_says_so(cksmote, method):
    result = cksmote.ok(method, labelled(a=20, b=20))
    assert result.out == read("in.csv")
    assert "already balanced" in result.err


@pytest.mark.parametrize(
    ("labels", "told"),
    [
        (["a"] * 30, "one class"),
        (np.arange(60) % 30 / 7, "continuous"),
        (np.arange(50), "continuous"),
        (np.arange(3003) // 3, "limit"),
    ],
)
def test_a_label_without_classes_is_refused(cksmote, labels, told):
    assert told in cksmote.fails("kmeans-smote", with_labels(labels))


@pytest.mark.parametrize("dtype", ["Int8", "boolean", "category", "float32", "string"])
def test_a_nullable_label_keeps_its_type(cksmote, method, dtype):
    labels = pd.Series([0] * 40 + [1] * 9 + [None], dtype="Int64").astype(dtype)
    cksmote.ok(method, save(floats((50,)).assign(label=labels), "in.parquet"), "-o", "out.parquet")
    out = load("out.parquet").label
    assert out.dtype == load("in.parquet").label.dtype
    assert (out.value_counts().tolist(), out.isna().sum()) == ([40, 40], 1)


@pytest.mark.parametrize("error", ["#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#WERT!", "Err:502"])
def test_a_spreadsheet_error_is_no_class(cksmote, error):
    report = cksmote.inspect(with_labels(["cat"] * 30 + ["dog"] * 9 + [error] * 4))
    assert (report["classes"], report["warnings"]) == ({"cat": 30, "dog": 9}, [])


@pytest.mark.parametrize("spellings", [["Yes", "YES"], ["AA", "Aa", "aa"], ["x2", "x²"]])
def test_merging_labels_by_case_is_warned_of(cksmote, spellings):
    with_labels(["other"] * 40 + spellings * 5)
    assert "--exact-labels" in cksmote.ok("ck-smote", "in.csv", "-q").err
    assert cksmote.ok("ck-smote", "in.csv", "-q", "--exact-labels").err == ""
    merged = cksmote.inspect("in.csv", "--no-exact-labels")
    assert (len(merged["classes"]), merged["warnings"]) == (2, [])
    assert "--no-exact-labels" in merged["command"]


@pytest.mark.parametrize("spellings", [["yes", " yes "], ["1", "1.0"]])
def test_merging_labels_by_spaces_or_number_form_needs_no_warning(cksmote, spellings):
    assert cksmote.inspect(with_labels(["other"] * 40 + spellings * 5))["warnings"] == []


def test_a_label_that_merges_into_one_class_names_the_flag(cksmote):
    assert "--exact-labels" in cksmote.fails("ck-smote", labelled(AA=30, Aa=9, aa=5))


@pytest.mark.parametrize(
    ("classes", "word"), [(["up", "down"], "null"), (["1", "2"], "None"), (["no", "yes"], "-")]
)
def test_passing_over_a_possible_class_is_warned_of(cksmote, classes, word):
    with_labels([classes[0]] * 30 + [classes[1]] * 9 + [word] * 5)
    (warning,) = cksmote.inspect("in.csv")["warnings"]
    for flag, size, n_classes in ((f"--na={word}", "", 2), (f"--count={word}=", "30", 3)):
        assert flag in warning
        report = cksmote.inspect("in.csv", flag + size)
        assert (len(report["classes"]), report["warnings"]) == (n_classes, [])


def test_none_among_words_is_a_class_and_null_among_numbers_is_none(cksmote):
    report = cksmote.inspect(labelled(Mild=30, Severe=9, **{"None": 5}))
    assert (len(report["classes"]), report["warnings"]) == (3, [])
    report = cksmote.inspect(with_labels(["0"] * 30 + ["1"] * 9 + ["NULL", "NA", "nan"]))
    assert (len(report["classes"]), report["warnings"]) == (2, [])
