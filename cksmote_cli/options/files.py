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
        "The character between cells, or the word tab. Default: detected.",
        panel=Panel.READING,
        short_flag="-d",
    )
    encoding: str | None = option(
        Text("NAME"),
        "The text encoding, such as cp1252. Default: detected.",
        panel=Panel.READING,
        short_flag="-e",
    )
    header: bool | None = option(
        OnOff(),
        "Whether a row names the columns. If none does, they are column1, column2 and so on. "
        "Default: detected.",
        panel=Panel.READING,
    )
    skip_lines: int | None = option(
        Number("N", maximum=10**6, is_whole=True),
        "How many lines to pass over above the header. Default: detected.",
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
        "Such as csv or parquet. Default: what the output's name ends in, or else the input's.",
        panel=Panel.WRITING,
    )
    synthetic_column: str | None = option(
        Text("NAME"),
        "Add a column that is 0 for real rows and 1 for new ones.",
        panel=Panel.WRITING,
    )
    provenance: str | None = option(
        Text("FILE"),
        "Write a table that says which real rows each new row was made from.",
        panel=Panel.WRITING,
    )
    test_size: float | None = option(
        Number("SHARE", maximum=1, excludes_minimum=True),
        "Set this share of the rows aside for testing, such as 0.2, before anything is learned.",
        panel=Panel.WRITING,
    )
    test_output: str | None = option(Text("FILE"), "Where the test rows go.", panel=Panel.WRITING)

    def _check_together(self) -> None:
        if "" in (self.output, self.provenance, self.test_output):
            raise UsageError("An output's name is empty. Is a shell variable unset?")
        if self.test_size == 1:
            raise UsageError("--test-size must be below 1, or no row is left to train on.")

    def check_writable(self) -> None:
        """Raise `UsageError` unless test rows have somewhere to go, and the other way round."""
        if (self.test_size is None) != (self.test_output is None):
            raise UsageError("--test-size and --test-output go together: give both or neither.")


@dataclass(kw_only=True, eq=False)
class RunOptions(Options):
    """Which reports to write, and who does the work."""

    report: Sequence[str] = option(
        Repeated("FILE"),
        "Write the whole report to a .json, .html or .txt file. Give it once for each file.",
        default=(),
        panel=Panel.REPORTING,
    )
    plot: str | None = option(
        Text("FILE"),
        "Draw a picture into a .png or .svg file. Needs matplotlib.",
        panel=Panel.REPORTING,
    )
    quiet: bool = option(
        Switch(),
        "Print only warnings and errors to standard error.",
        default=False,
        panel=Panel.REPORTING,
        short_flag="-q",
    )
    strict: bool = option(
        Switch(),
        "Fail, and write nothing, if there is a warning.",
        default=False,
        panel=Panel.REPORTING,
    )
    jobs: int | None = option(
        Number("N", minimum=1, maximum=1024, is_whole=True),
        "How many threads to use. Default: one for each CPU.",
        panel=Panel.RUNNING,
        short_flag="-j",
    )
    scheduler: str | None = option(
        Text("ADDRESS"),
        "Read and write on the Dask cluster at this address. Needs Dask.",
        panel=Panel.RUNNING,
    )


@dataclass(kw_only=True, eq=False)
class ConfigOptions(Options):
    config: str | None = option(
        Text("FILE"),
        "Read options, column roles and rules from a TOML file. The command line overrides it.",
        panel=Panel.CONFIG,
    )


@dataclass(kw_only=True, eq=False)
class SaveOptions(Options):
    save_config: str | None = option(
        Text("FILE"),
        "Write the label, these options and each column's role to a .toml file for --config.",
        panel=Panel.CONFIG,
    )

    def _check_together(self) -> None:
        if self.save_config is not None and not self.save_config.lower().endswith(".toml"):
            raise UsageError("The --save-config file's name must end in .toml.")


@dataclass(kw_only=True, eq=False)
class PrintOptions(Options):
    """For the commands whose result is their report."""

    json: bool = option(Switch(), "Print the report as JSON.", default=False, panel=Panel.REPORTING)
