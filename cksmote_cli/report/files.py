"""A whole report as JSON, HTML or plain text."""

import json
from dataclasses import asdict

from cksmote_cli import __version__
from cksmote_cli.report.kinds import Report
from cksmote_cli.report.model import SCHEMA_VERSION

SUFFIXES = (".json", ".html", ".txt")
_PAGE_WIDTH = 160


def as_json(report: Report) -> str:
    document = {"schema_version": SCHEMA_VERSION, "cksmote_version": __version__} | asdict(report)
    return json.dumps(document, indent=2) + "\n"


def as_file(report: Report, suffix: str) -> bytes:
    """Return the content of a report file with one of the `SUFFIXES`. No list is cut short."""
    if suffix == ".json":
        return as_json(report).encode()
    # A run pays only for importing the libraries of the formats that it writes.
    if suffix == ".html":
        from cksmote_cli.report.html import as_html

        return as_html(report).encode()
    from cksmote_cli.report.terminal import as_plain_text

    return as_plain_text(report, _PAGE_WIDTH, is_full=True).encode()
