"""The docstrings and the manual's page describe every parameter and attribute, and no other."""

import re

from cksmote_cli import CKSMOTE, KMeansSMOTE
from tests.samples import ROOT, floats


def attributes(sampler):
    table = floats()
    fitted = sampler(weights=True).fit(table.iloc[:, :3], table.label)
    return sorted(name for name in dir(fitted) if re.fullmatch(r"[a-z]\w*_", name))


def in_docstring(sampler, section):
    """Return the names that a section of a numpydoc docstring describes."""
    _, *sections = re.split(r"^ *(\w+)\n *-{3,}\n", sampler.__doc__, flags=re.MULTILINE)
    text = sections[sections.index(section) + 1]
    return sorted(re.findall(r"^ *(\w+) : .+\n +\S", text, flags=re.MULTILINE))


def in_manual(section):
    """Return the description of each name in the tables of a section."""
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    text = page.partition(f"\n## {section}\n")[2].partition("\n## ")[0]
    return dict(re.findall(r"^\| `(\w+)` \| (.+\.) \|$", text, flags=re.MULTILINE))


def test_the_docstring_is_complete(sampler):
    assert in_docstring(sampler, "Parameters") == sorted(sampler().get_params())
    assert in_docstring(sampler, "Attributes") == attributes(sampler)


def test_the_manual_is_complete(sampler):
    other = CKSMOTE if sampler is KMeansSMOTE else KMeansSMOTE
    described = in_manual("Parameters").items()
    own = [name for name, text in described if not text.startswith(f"`{other.__name__}` only")]
    assert sorted(own) == sorted(sampler().get_params())
    assert sorted(in_manual("Attributes")) == attributes(sampler)
