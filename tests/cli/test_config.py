import json
import os
import re
import tomllib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cksmote_cli.cli.request import COMMON_OPTIONS, Request
from cksmote_cli.cli.save_config import as_toml
from cksmote_cli.options.files import WriteOptions
from tests.cli.test_secrets import URIS
from tests.samples import bookings, floats, load, mixed, read, save, write

CONFIG = ["--config", "job.toml"]


def configured(text):
    write(text, "job.toml")
    return CONFIG


@pytest.fixture
def saved(cksmote):
    cksmote.ok("inspect", save(mixed()), "-l", "churn", "--save-config", "job.toml")
    return CONFIG


def test_a_saved_config_gives_the_bytes_of_the_flags_that_it_was_saved_from(cksmote, method):
    flags = ["-l", "cancelled", "--shrink", 0.5, "--count", "yes=150", "--weight-column", "w"]
    flags += ["--time", "arrive", "--test-size", 0.2, "--test-output", "test.csv", "--seed", 7]
    flags += ["--drop", "band", "--carry", "score", "--rule", "room <= total", "--no-scale"]
    own = {"kmeans-smote": ["--clusters", 5], "ck-smote": ["--t2", 300]}
    source = save(bookings(400))
    everything = [*flags, *own["kmeans-smote"], *own["ck-smote"], "-o", "out.csv"]
    cksmote.ok("inspect", source, *everything, "--save-config", "job.toml")
    assert sorted(os.listdir()) == ["in.csv", "job.toml"]
    assert "#   formula: total = room + extras" in read("job.toml").decode()
    cksmote.ok(method, source, *CONFIG)
    from_config = read("out.csv"), read("test.csv")
    assert (cksmote.ok(method, source, *flags, *own[method]).out, read("test.csv")) == from_config


def test_the_saved_file_has_the_guessed_label_and_every_role(cksmote):
    table = mixed().rename(columns={"churn": "label", "plan": 'a "plan"\n# b'})
    cksmote.ok("inspect", save(table), "--save-config", "job.toml", "--json", "--report", "r.txt")
    assert tomllib.loads(read("job.toml").decode()) == {
        "label": "label",
        "seed": 0,
        "columns": {
            "customer_id": {"role": "id", "holds": "numbers"},
            "age": {"role": "number", "holds": "numbers"},
            "income": {"role": "number", "holds": "numbers"},
            'a "plan"\n# b': {"role": "category", "holds": "text"},
            "joined": {"role": "carry", "holds": "dates"},
            "label": {"holds": "text"},
        },
    }


@given(st.dictionaries(st.text(), st.lists(st.text() | st.floats(0, 1e100) | st.booleans())))
def test_any_text_or_number_is_read_back_as_it_was_written(value):
    assert tomllib.loads(f"key = {as_toml(value)}") == {"key": value}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.assign(city="Oslo"), "new 'city'"),
        (lambda table: table.drop(columns="churn"), "missing 'churn'"),
        (lambda table: table.rename(columns={"age": "Age"}), "new 'Age'; missing 'age'"),
        (lambda table: table.assign(age=table.plan), "'age' holds text, not numbers"),
        (lambda table: table.assign(plan=table.age), "'plan' holds numbers, not text"),
        (lambda table: table.assign(joined=table.plan), "'joined' holds text, not dates"),
        (lambda table: table.assign(income=None), "'income' holds nothing, not numbers"),
        (lambda table: table.assign(age=[*table.age[:-60], *["old"] * 60]), "column 'age'"),
        (lambda table: table.assign(customer_id=table.age), "column 'customer_id'"),
    ],
)
def test_a_new_missing_or_changed_column_fails_the_run_by_name(cksmote, saved, change, message):
    assert message in cksmote.fails("ck-smote", save(change(mixed())), *saved, "-o", "out.csv")


def test_other_rows_in_another_order_of_columns_or_format_pass(cksmote, saved):
    table = mixed(200, seed=1).iloc[:, ::-1].astype({"joined": "datetime64[us]"})
    cksmote.ok("ck-smote", save(table, "next.parquet"), *saved, "-o", "out.parquet")
    assert load("out.parquet").churn.value_counts().tolist() == [160, 160]


def test_an_edited_role_holds_unless_a_flag_overrides_it(cksmote, saved):
    configured(re.sub(r"(?m)^age = .*", 'age = "category"', read("job.toml").decode()))
    assert cksmote.roles("in.csv", *saved)["age"] == "category"
    assert cksmote.roles("in.csv", *saved, "--carry", "age")["age"] == "carry"


def test_a_saved_role_does_not_let_a_subject_leak(cksmote):
    save(floats().assign(patient=np.random.default_rng(0).permutation(240) // 4))
    cksmote.ok("inspect", "in.csv", "--save-config", "job.toml")
    assert 'patient = { role = "number"' in read("job.toml").decode()
    split = ["--test-size", 0.25, "--test-output", "test.csv"]
    cksmote.ok("ck-smote", "in.csv", *CONFIG, "-o", "out.csv", *split)
    assert set(load("out.csv").patient).isdisjoint(load("test.csv").patient)


def test_the_command_line_overrides_values_and_adds_to_lists_of_columns(cksmote):
    config = configured('\ufeffratio = 0.5\ndrop = ["f0", "f1"]\ngroup = "f2"\nna = -999')
    flags = ["--ratio", 0.25, "--drop", "f2", "--numeric", "F1", "--no-group"]
    cksmote.ok("ck-smote", save(floats(n_features=4)), *config, *flags, "-o", "out.csv")
    out = load("out.csv")
    assert (list(out), len(out)) == (["f1", "f3", "label"], 250)


def test_one_file_serves_every_command_and_only_balancing_writes(cksmote, saved):
    options = 'output = "out.csv"\nreport = "r.json"\nfolds = 2\nclassifier = "tree"\nt2 = 2\n'
    configured(f'{options}time = "joined"\n{read("job.toml").decode()}')
    cksmote.ok("inspect", "in.csv", *saved)
    assert json.loads(cksmote.ok("evaluate", "in.csv", *saved, "--json").out)["folds"] == 2
    assert sorted(os.listdir()) == ["in.csv", "job.toml"]
    cksmote.ok("kmeans-smote", "in.csv", *saved)
    assert sorted(os.listdir()) == ["in.csv", "job.toml", "out.csv", "r.json"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("test_size = 0.2", "job.toml: there is no key 'test_size'. Did you mean 'test-size'?"),
        ("config = 'job.toml'", "there is no key 'config'"),
        ("[options]\nratio = 1", "there is no key 'options'"),
        ("ratio = 'half'", "job.toml: ratio must be a number"),
        ("folds = 1", "job.toml: folds must be a whole number"),
        ("ratio = true", "job.toml: ratio must be one number"),
        ("quiet = 'no'", "job.toml: quiet must be true or false"),
        ("drop = [['f0']]", "job.toml: drop: each item must be"),
        ("count = { c1 = -1 }", "job.toml: count takes CLASS=N"),
        ("label = churn", "not valid TOML: Invalid value (at line 1"),
        ("columns = ['f0']", "columns must be a table"),
        ("[columns]\nf0 = 'numeric'", "column 'f0': role must be 'number' or"),
        ("[columns]\nf0 = { type = 'x' }", "column 'f0': there is no key 'type'"),
        ("[columns]\nratio = 0.5", "move the option 'ratio' above [columns]"),
        ("label = 'é'".encode("cp1252"), "not UTF-8"),
    ],
)
def test_a_wrong_file_is_refused_by_its_key(cksmote, text, message):
    assert message in cksmote.fails("ck-smote", "in.csv", *configured(text), code=2)


def test_a_config_is_not_saved_without_a_label_or_over_another_kind_of_file(cksmote):
    command = ["inspect", save(mixed()), "--save-config"]
    assert "needs a --label" in cksmote.fails(*command, "job.toml", code=2)
    assert "must end in .toml" in cksmote.fails(*command, "data.csv", code=2)
    assert "No such file" in cksmote.fails("inspect", "in.csv", *CONFIG, code=2)


@pytest.mark.parametrize("uri", URIS)
def test_no_secret_is_saved_or_shown(cksmote, monkeypatch, uri):
    monkeypatch.setenv("CKSMOTE_TRACEBACK", "1")
    cksmote.ok("inspect", save(floats((20, 9))), "-o", uri, "--save-config", "job.toml")
    assert b"SECRET" not in read("job.toml")
    for key in ("output", "seed", "output-format"):
        result = cksmote("ck-smote", "in.csv", *configured(f"{key} = {as_toml(uri)}"))
        assert (result.code != 0, "SECRET" in result.err) == (True, False)


def test_the_effective_options_are_json_without_secrets():
    groups = [*COMMON_OPTIONS, WriteOptions]
    typed = {option.name: None for group in groups for option in group.declared()}
    typed |= {"config": "job.toml", "counts": ["a=5"], "output": "s3://me:SECRET@b/k?x=SECRET"}
    configured('shrink = 0.1\nrule = "a < b"\n[columns]\na = "number"')
    effective = Request.of(["in.csv"], typed, groups, writes_tables=True).effective_options()
    assert json.loads(json.dumps(effective)) == effective
    expected = {
        "config": "job.toml",
        "count": {"a": 5},
        "ratio": 0,
        "shrink": 0.1,
        "rule": ["a < b"],
        "seed": 0,
        "test-size": None,
        "output": "s3://b/k",
        "columns": {"a": {"role": "number", "holds": None}},
    }
    assert {key: effective[key] for key in expected} == expected


def test_the_ratio_that_auto_chooses_gives_the_same_bytes_as_an_option(cksmote):
    config = configured('ratio = "auto"\nclassifier = "logistic"')
    report = cksmote.report("ck-smote", save(floats()), *config, "-o", "auto.csv")
    assert report["tuned"].startswith("--ratio ")
    assert cksmote.ok("ck-smote", "in.csv", *config, *report["tuned"].split()).out == read(
        "auto.csv"
    )
