"""The record in a report from which its run can be repeated."""

import platform

import numpy as np
import pyarrow as pa

from cksmote_cli import __version__
from cksmote_cli.cli.request import Request
from cksmote_cli.report.model import InputSize, RunRecord
from cksmote_cli.tables.table import Table


def run_record(command: str, request: Request, table: Table, label: str | None) -> RunRecord:
    """`label` is the name of the label column, whether it was given or guessed."""
    options = request.effective_options()
    if label is not None:
        options["label"] = table.column_argument(table.schema.names.index(label))
    files = dict.fromkeys(piece.file for piece in table.pieces)
    return RunRecord(
        command=command,
        options=options,
        inputs=[InputSize(file.name, file.size) for file in files if file is not None],
        versions={
            "cksmote": __version__,
            "python": platform.python_version(),
            "numpy": np.__version__,
            "pyarrow": pa.__version__,
        },
    )
