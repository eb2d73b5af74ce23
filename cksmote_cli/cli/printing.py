"""Print reports and warnings."""

import errno
import sys

from cksmote_cli.cli import streams
from cksmote_cli.errors import DataError
from cksmote_cli.messages import printable
from cksmote_cli.report import files
from cksmote_cli.report.kinds import Report


def print_result(report: Report, *, as_json: bool, is_also_in_a_file: bool) -> None:
    """Print the report of `inspect` or `evaluate` to standard output."""
    try:
        if as_json:
            sys.stdout.write(files.as_json(report))
        else:
            print_report(report, stderr=False)
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        is_closed = error.errno == errno.EBADF
        if not (is_closed and is_also_in_a_file):
            raise DataError(f"Cannot write standard output: {error.strerror}.") from error
    if as_json:
        with streams.ignoring_failure():
            print_warnings(report)


def print_report(report: Report, *, stderr: bool) -> None:
    # A quiet run does not pay for importing rich.
    from cksmote_cli.report.terminal import print_to_terminal

    print_to_terminal(report, stderr=stderr)


def print_warnings(report: Report) -> None:
    for warning in report.warnings:
        print(f"Warning: {printable(warning)}", file=sys.stderr)
