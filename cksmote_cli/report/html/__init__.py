"""A report as one HTML file, which needs no network and runs no script.

Jinja escapes all that a template prints, so a user's text stays text.
"""

import json
from collections.abc import Callable

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from cksmote_cli import __version__
from cksmote_cli.messages import printable
from cksmote_cli.report import charts, sentences
from cksmote_cli.report.evaluation_model import EvaluationReport
from cksmote_cli.report.kinds import Report
from cksmote_cli.report.model import FAR_SHIFT, MAX_PASSED_OVER_ROWS, BalanceReport, InspectReport

_TEMPLATES = {
    BalanceReport: "balance.html",
    InspectReport: "inspection.html",
    EvaluationReport: "evaluation.html",
}


def as_html(report: Report, reword: Callable[[str], str] = str) -> str:
    """`reword` changes the text that names flags."""
    environment = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        finalize=_without_control_characters,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": "{:,}".format,
        "reword": reword,
        "percent": sentences.percent,
        "json": lambda value: json.dumps(value, ensure_ascii=False),
    }
    environment.globals |= {
        "say": sentences,
        "charts": charts,
        "version": __version__,
        "FAR_SHIFT": FAR_SHIFT,
        "MAX_PASSED_OVER_ROWS": MAX_PASSED_OVER_ROWS,
    }
    return environment.get_template(_TEMPLATES[type(report)]).render(report=report)


def _without_control_characters(value: object) -> object:
    is_users_text = isinstance(value, str) and not isinstance(value, Markup)
    return printable(str(value)) if is_users_text else value
