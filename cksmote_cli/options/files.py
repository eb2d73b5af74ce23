"""The options for reading the input and writing the outputs."""

from collections.abc import Sequence
from dataclasses import dataclass

from cksmote_cli.errors import UsageError
from cksmote_cli.options.declaration import Options, Panel, option
from cksmote_cli.options.value_types import Number, OnOff, Repeated, Switch, Text


@dataclass(kw_only=True, eq=False)
class ReadOptions(Options):
    """How to split a CSV file into cells."""

    delimiter: str | None = option(
        Text("CHAR"),
        "One character, or tab. Default: detected.",
        panel=Panel.READING,
        short_flag="-d",
    )
    encoding: str | None = option(
        Text("NAME"), "Such as cp1252. Default: detected.", panel=Panel.READING, short_flag="-e"
    )
    header: bool | None = option(
        OnOff(),
        "Without one, columns are column1, column2... Default: detected.",
        panel=Panel.READING,
    )
    skip_lines: int | None = option(
        Number("N", maximum=10**6, is_whole=True),
        "Lines above the header. Default: detected.",
        panel=Panel.READING,
    )
    # The name given with --label. A row that holds it is likely to be the header.
    label: str | None = None


@dataclass(kw_only=True, eq=False)
class WriteOptions(Options):
    """Where the tables go. `-` is standard output, and so is an `output` of None."""

    output: str | None = option(
        Text("FILE"),
        "A .csv, .csv.gz or .parquet file, or a folder/. Default: standard output.",
        panel=Panel.WRITING,
        short_flag="-o",
    )
    output_format: str | None = option(
        Text("FORMAT"),
        "Such as csv or parquet. Default: by extension, else as the input.",
        panel=Panel.WRITING,
    )
    synthetic_column: str | None = option(
        Text("NAME"), "Add a column: 0 for real rows, 1 for new ones.", panel=Panel.WRITING
    )
    provenance: str | None = option(
        Text("FILE"),
        "Write each new row's seed row, partner, cluster and gap.",
        panel=Panel.WRITING,
    )
    test_size: float | None = option(
        Number("SHARE", maximum=1, excludes_minimum=True),
        "First hold out this share of each class, such as 0.2.",
        panel=Panel.WRITING,
    )
    test_output: str | None = option(
        Text("FILE"), "Where the held-out rows go, unchanged.", panel=Panel.WRITING
    )

    def _check_together(self) -> None:
        if "" in (self.output, self.provenance, self.test_output):
            raise UsageError("An output's name is empty. Is a shell variable unset?")
        if (self.test_size is None) != (self.test_output is None):
            raise UsageError("--test-size and --test-output go together: give both or neither.")
        if self.test_size == 1:
            raise UsageError("--test-size must be below 1, or no row is left to train on.")


@dataclass(kw_only=True, eq=False)
class RunOptions(Options):
    """Which reports to write, and who does the work."""

    report: Sequence[str] = option(
        Repeated("FILE"),
        "Write the whole report: .json, .html or .txt.",
        default=(),
        panel=Panel.REPORTING,
    )
    plot: str | None = option(
        Text("FILE"), "Draw a picture: .png or .svg. Needs the plot extra.", panel=Panel.REPORTING
    )
    quiet: bool = option(
        Switch(),
        "Print only warnings and errors to standard error.",
        default=False,
        panel=Panel.REPORTING,
        short_flag="-q",
    )
    strict: bool = option(Switch(), "Fail on a warning.", default=False, panel=Panel.REPORTING)
    jobs: int | None = option(
        Number("N", minimum=1, maximum=1024, is_whole=True),
        "Threads. Default: the CPUs available.",
        panel=Panel.RUNNING,
        short_flag="-j",
    )
    scheduler: str | None = option(
        Text("ADDRESS"),
        "Read and write on a Dask cluster. Needs the cluster extra.",
        panel=Panel.RUNNING,
    )


@dataclass(kw_only=True, eq=False)
class PrintOptions(Options):
    """For the commands whose result is their report."""

    json: bool = option(Switch(), "Print the report as JSON.", default=False, panel=Panel.REPORTING)
