"""The settings that a report prints, given back as options, give the same bytes."""

import json
import re

import numpy as np
import pytest

from tests.samples import floats, read, save

OPTIONS = {
    "kmeans-smote": ["clusters", "threshold", "density_exponent", "neighbors"],
    "ck-smote": ["t1", "t2"],
}
CLASS_SIZES = [(400, 70), (500, 130, 40, 4)]


def as_flags(values):
    return [f"--{name.replace('_', '-')}={value}" for name, value in values.items()]


def printed_values(terminal, name):
    """Return the values of a setting in the terminal report."""
    lines = " ".join(re.findall(r"(?:Chosen|Given): .*", terminal))
    return set(re.findall(rf"--{name.replace('_', '-')} ([-+.\de]+)", lines))


@pytest.mark.parametrize("sizes", CLASS_SIZES)
def test_automatic_values_given_back_give_the_same_bytes(cksmote, method, sizes):
    command = [method, save(floats(sizes, 5))]
    automatic = cksmote.ok(*command, "--report", "report.json")
    grown = [each for each in json.loads(read("report.json"))["classes"] if each["settings"]]
    assert len(grown) == len(sizes) - 1

    values = {}
    for name in OPTIONS[method]:
        (in_json,) = {each["settings"][name] for each in grown}
        (values[name],) = printed_values(automatic.err, name)
        assert float(values[name]) == in_json
        assert cksmote.ok(*command, *as_flags({name: in_json})).out == automatic.out
    assert cksmote.ok(*command, *as_flags(values)).out == automatic.out


@pytest.mark.parametrize("sizes", CLASS_SIZES)
def test_the_paper_presets_values_given_back_give_the_same_bytes(cksmote, method, sizes):
    table = floats(sizes, 5)
    table["f0"] += 40 * table.label.str[1].astype(
        int
    )  # the published threshold needs pure clusters
    command = [method, save(table), "--preset", "paper"]
    automatic = cksmote.ok(*command)
    values = {name: printed_values(automatic.err, name).pop() for name in OPTIONS[method]}
    assert cksmote.ok(*command, *as_flags(values)).out == automatic.out


def test_a_given_value_is_printed_in_full(cksmote):
    assert printed_values(cksmote.ok("ck-smote", save(floats()), "--t2=0.123456").err, "t2") == {
        "0.123456"
    }


@pytest.mark.parametrize("flags", [[], ["--preset", "paper"]])
def test_one_t2_serves_classes_of_very_different_spread(cksmote, flags):
    table = floats((600, 200, 30, 3), 4)
    table.iloc[:, :4] *= np.where(table.label == "c1", 0.01, 1)[:, None]
    classes = cksmote.report("ck-smote", save(table), *flags)["classes"]
    assert [each["after"] for each in classes] == [600] * 4
    if not flags:
        assert sum(c["class_rows"] for c in classes[2]["clusters"] if c["kept"]) > 20
