"""No message shows a URI's query or password. The scheme here is one that opens nothing."""

import pytest

from cksmote_cli.redaction import public_address
from tests.samples import floats, save

URIS = [
    "nowhere://bucket/my key.csv?token=SECRET",
    "nowhere://bucket/it's\\ a key.csv?a=x y'z&SECRET",
    "nowhere://bucket/my key.csv?SECRET",
    "nowhere://host:9000/key.csv?sig=a@SECRET",
    "nowhere://user:SECRET?x@bucket/key.csv",
    "nowhere://user:SECRET@bucket/my key.csv?sig=a@SECRET",
    "nowhere:/bucket/my key.csv?token=SECRET",
]


@pytest.mark.parametrize("uri", URIS)
@pytest.mark.parametrize(
    "template",
    [
        "{}",
        "inspect {}",
        "inspect in.csv --seed {}",
        "inspect in.csv --seed={}",
        "inspect in.csv --clusters {}",
        "inspect in.csv --label {}",
        "ck-smote in.csv -o {}",
        "ck-smote in.csv --output-format {}",
    ],
)
def test_an_error_shows_no_secret(cksmote, monkeypatch, template, uri):
    monkeypatch.setenv("CKSMOTE_TRACEBACK", "1")
    save(floats())
    result = cksmote(*(word.format(uri) for word in template.split()))
    assert (result.code != 0, "nowhere:" in result.err, "SECRET" in result.err) == (
        True,
        True,
        False,
    )


def test_a_report_and_its_suggestion_show_no_query(cksmote, tmp_path):
    uri = f"file://{tmp_path}/{save(floats(), 'my table.csv')}?token=SECRET"
    inspected = cksmote.inspect(uri)
    assert "SECRET" not in str(inspected)
    assert "my table.csv' --label" in inspected["command"]


@pytest.mark.parametrize("address", ["what?.csv", "C:/data/a?b", "s3://bucket/a:b@c/d e.csv"])
def test_an_address_without_secrets_is_shown_whole(address):
    assert public_address(address) == address
