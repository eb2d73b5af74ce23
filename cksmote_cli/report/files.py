"""A whole report as JSON, HTML or plain text."""

import io
import json
from dataclasses import asdict

from cksmote_cli import __version__
from cksmote_cli.report.kinds import Report
from cksmote_cli.report.model import SCHEMA_VERSION

SUFFIXES = (".json", ".html", ".txt")
_PAGE_WIDTH = 100


def as_json(report: Report) -> str:
    document = {"schema_version": SCHEMA_VERSION, "cksmote_version": __version__} | asdict(report)
    return json.dumps(document, indent=2) + "\n"


def as_file(report: Report, suffix: str) -> bytes:
    """Return the content of a report file with one of the `SUFFIXES`. No list is cut short."""
    if suffix == ".json":
        return as_json(report).encode()
    # A run that writes only JSON does not pay for importing rich.
    from rich.console import Console

    from cksmote_cli.report.terminal import print_on_console
    from cksmote_cli.report.terminal.widgets import NO_LIMITS

    console = Console(file=io.StringIO(), width=_PAGE_WIDTH, record=True, highlight=False)
    print_on_console(report, console, NO_LIMITS)
    if suffix == ".html":
        return console.export_html().encode()
    return "".join(line.rstrip() + "\n" for line in console.export_text().splitlines()).encode()
