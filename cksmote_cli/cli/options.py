"""Every option of the command line, by group."""

import shlex
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Any

import typer

from cksmote_cli.cli.groups import as_arguments
from cksmote_cli.errors import UsageError, public_address, quoted
from cksmote_cli.settings import (
    MOST_JOBS,
    MOST_ROWS,
    CanopyOptions,
    Classifier,
    ColumnOptions,
    Format,
    KMeansOptions,
    MethodOptions,
    Metric,
    ReadOptions,
    Role,
    Settings,
    Targets,
    Trial,
    WriteOptions,
)


class Preset(StrEnum):
    PAPER = "paper"


def _option(panel: str, metavar: str, text: str, *names: str, **more: Any) -> Any:
    return typer.Option(
        *names, help=text, metavar=metavar, rich_help_panel=panel, show_default=False, **more
    )


def _number(flag: str, text: str | None, kind: type, *words: str) -> Any:
    """`auto` gives None, and one of `words` gives itself."""
    if text is None or text == "auto":
        return None
    try:
        return text if text in words else kind(text)
    except ValueError:
        allowed = " or ".join(["a whole number" if kind is int else "a number", *words, "auto"])
        raise UsageError(f"{flag} must be {allowed}, not {quoted(text)}.") from None


INPUTS = "CSV or Parquet: files, a folder, a URI such as s3://, or - for standard input."
_LABEL, _HOW_MANY, _METHOD, _COLUMNS, _READING = (
    "Label",
    "How many",
    "Method",
    "Columns",
    "Reading CSV",
)
_WRITING, _REPORTING, _RUNNING, _SCORING = "Writing", "Reporting", "Running", "Scoring"


@dataclass(frozen=True)
class TableFlags:
    """What to read, and which rows to make of it: the options of every command."""

    inputs: Annotated[
        list[str],
        typer.Argument(metavar="INPUT", show_default=False, help=INPUTS),
    ]
    label: Annotated[
        str | None,
        _option(_LABEL, "NAME", "The class column. Needed unless it is obvious.", "--label", "-l"),
    ] = None
    exact_labels: Annotated[
        bool | None,
        _option(
            _LABEL,
            "",
            "Keep Yes and yes, or 1 and 1.0, apart. Default: merge them, with a warning for case.",
            "--exact-labels/--no-exact-labels",
        ),
    ] = None
    ratio: Annotated[
        float | None, _option(_HOW_MANY, "R", "Grow each class to R times the largest. Default 1.")
    ] = None
    count: Annotated[
        list[str] | None,
        _option(
            _HOW_MANY,
            "CLASS=N",
            "A class's final size; repeatable. Without --ratio, no other class grows.",
        ),
    ] = None
    preset: Annotated[
        Preset | None, _option(_METHOD, "paper", "The published algorithm, without safeguards.")
    ] = None
    scale: Annotated[
        bool | None,
        _option(
            _METHOD, "", "Standardise columns for distances. Default on.", "--scale/--no-scale"
        ),
    ] = None
    seed: Annotated[
        int, _option(_METHOD, "N", "The same seed gives the same bytes. Default 0.")
    ] = 0
    numeric: Annotated[
        list[str] | None,
        _option(_COLUMNS, "NAME", "Interpolate this column; repeatable, as are the next three."),
    ] = None
    categorical: Annotated[
        list[str] | None,
        _option(_COLUMNS, "NAME", "Compare rows by it; copy it from the parent row."),
    ] = None
    id: Annotated[list[str] | None, _option(_COLUMNS, "NAME", "Give new rows fresh ids.")] = None
    carry: Annotated[
        list[str] | None, _option(_COLUMNS, "NAME", "Only copy it from the parent row.")
    ] = None
    delimiter: Annotated[
        str | None,
        _option(_READING, "CHAR", "One character, or tab. Default: detected.", "--delimiter", "-d"),
    ] = None
    encoding: Annotated[
        str | None,
        _option(_READING, "NAME", "Such as cp1252. Default: detected.", "--encoding", "-e"),
    ] = None
    header: Annotated[
        bool | None,
        _option(
            _READING,
            "",
            "Without one, columns are column1, column2... Default: detected.",
            "--header/--no-header",
        ),
    ] = None
    skip_lines: Annotated[
        int | None, _option(_READING, "N", "Lines above the header. Default: detected.", min=0)
    ] = None
    decimal: Annotated[
        str | None, _option(_READING, "MARK", "A point or a comma. Default: detected.")
    ] = None
    na: Annotated[
        list[str] | None,
        _option(_READING, "TEXT", "Also means a missing number or label; repeatable."),
    ] = None

    def reading(self) -> ReadOptions:
        return ReadOptions(self.delimiter, self.encoding, self.header, self.skip_lines, self.label)

    def settings(self, group: str | None = None, no_group: bool = False) -> Settings:
        roles = {
            Role.NUMBER: self.numeric,
            Role.CATEGORY: self.categorical,
            Role.ID: self.id,
            Role.CARRY: self.carry,
        }
        pinned = tuple((name, role) for role, names in roles.items() for name in names or [])
        columns = ColumnOptions(
            self.label,
            self.exact_labels,
            pinned,
            group,
            self.decimal,
            tuple(self.na or []),
            no_group=no_group,
        )
        targets = Targets(self.ratio, dict(map(_class_count, self.count or [])))
        return Settings(columns, targets, self.preset is Preset.PAPER, self.scale, self.seed)

    def suggest(self, is_csv: bool, method: MethodOptions | None, label: str) -> str:
        """A command to paste: `method`, or else `inspect`, on the same table and options."""
        inputs = [
            f"./{name}" if name.startswith("-") and name != "-" else public_address(name)
            for name in self.inputs
        ]
        words = ["cksmote", method.command if method else "inspect", *inputs, "--label", label]
        words += as_arguments(self, without=("inputs", "label"))
        if method:
            output = "balanced.csv" if is_csv else "balanced.parquet"
            if inputs[0].endswith(output):
                output = f"re{output}"
            words += [*as_arguments(method), "-o", output]
        return shlex.join(words)


def _class_count(pair: str) -> tuple[str, int]:
    name, equals, count = pair.rpartition("=")  # the class may be <=50K
    if not (equals and count.isascii() and count.isdigit()):
        raise UsageError(f"--count takes CLASS=N, such as fraud=5000, not {quoted(pair)}.")
    if float(count) > MOST_ROWS:  # int() refuses thousands of digits
        raise UsageError(f"--count asks for more than {MOST_ROWS:,} rows, which is the limit.")
    return name, int(float(count))


@dataclass(frozen=True)
class KMeansFlags:
    clusters: Annotated[
        str | None, _option(KMeansOptions.title, "K", "How many clusters. Default auto.")
    ] = None
    threshold: Annotated[
        str | None,
        _option(
            KMeansOptions.title,
            "RATIO",
            "Keep a cluster if (class rows + 1) / (other rows + 1) reaches this. Default auto.",
        ),
    ] = None
    density_exponent: Annotated[
        str | None,
        _option(
            KMeansOptions.title,
            "M",
            "How much sparse clusters are favoured: a number, or 'features'. Default auto.",
        ),
    ] = None
    neighbors: Annotated[
        str | None,
        _option(KMeansOptions.title, "K", "Nearest rows to pick a partner from. Default auto."),
    ] = None

    def options(self) -> KMeansOptions:
        return KMeansOptions(
            _number("--clusters", self.clusters, int),
            _number("--threshold", self.threshold, float),
            _number("--density-exponent", self.density_exponent, float, "features"),
            _number("--neighbors", self.neighbors, int),
        )


@dataclass(frozen=True)
class CanopyFlags:
    t1: Annotated[
        str | None,
        _option(
            CanopyOptions.title,
            "DISTANCE",
            "A canopy's radius, in standard deviations. Default 1.5 times T2.",
        ),
    ] = None
    t2: Annotated[
        str | None,
        _option(
            CanopyOptions.title,
            "DISTANCE",
            "Rows this near a canopy start no other; smaller gives more clusters. Default auto.",
        ),
    ] = None

    def options(self) -> CanopyOptions:
        return CanopyOptions(_number("--t1", self.t1, float), _number("--t2", self.t2, float))


Group = Annotated[
    str | None, _option(_COLUMNS, "NAME", "Rows that share its value stay on one side of a split.")
]
NoGroup = Annotated[
    bool,
    _option(_COLUMNS, "", "Split row by row, although rows or an id repeat.", "--no-group"),
]
ClassifierFlag = Annotated[
    Classifier, _option(_SCORING, "KIND", "forest (default), tree, logistic, knn or boosting.")
]
MetricFlag = Annotated[
    Metric, _option(_SCORING, "NAME", "The score that decides: f1 (default) or g-mean.")
]
Json = Annotated[bool, _option(_REPORTING, "", "Print the report as JSON.", "--json")]


@dataclass(frozen=True)
class WriteFlags:
    output: Annotated[
        str | None,
        _option(
            _WRITING,
            "FILE",
            "A .csv, .csv.gz or .parquet file, or a folder/. Default: standard output.",
            "--output",
            "-o",
        ),
    ] = None
    output_format: Annotated[
        Format | None,
        _option(_WRITING, "FORMAT", "csv or parquet. Default: by extension, else as the input."),
    ] = None
    synthetic_column: Annotated[
        str | None, _option(_WRITING, "NAME", "Add a column: 0 for real rows, 1 for new ones.")
    ] = None
    provenance: Annotated[
        str | None,
        _option(_WRITING, "FILE", "Write each new row's seed, partner, cluster and gap."),
    ] = None
    test_size: Annotated[
        float | None,
        _option(_WRITING, "SHARE", "First hold out this share of each class, such as 0.2."),
    ] = None
    test_output: Annotated[
        str | None, _option(_WRITING, "FILE", "Where the held-out rows go, unchanged.")
    ] = None
    group: Group = None
    no_group: NoGroup = False

    def options(self) -> WriteOptions:
        output = "-" if self.output is None else self.output
        return WriteOptions(
            output,
            self.output_format,
            self.synthetic_column,
            self.provenance,
            self.test_size,
            self.test_output,
        )


@dataclass(frozen=True)
class TuneFlags:
    tune: Annotated[
        bool, _option(_SCORING, "", "Choose the method's settings by cross-validation.", "--tune")
    ] = False
    classifier: ClassifierFlag = Classifier.FOREST
    metric: MetricFlag = Metric.F1

    def trial(self) -> Trial | None:
        return Trial(self.classifier, self.metric, repeats=1) if self.tune else None


@dataclass(frozen=True)
class TrialFlags:
    classifier: ClassifierFlag = Classifier.FOREST
    metric: MetricFlag = Metric.F1
    folds: Annotated[int, _option(_SCORING, "N", f"Default {Trial.folds}.", min=2)] = Trial.folds
    repeats: Annotated[
        int,
        _option(_SCORING, "N", f"How often to cut the folds anew. Default {Trial.repeats}.", min=1),
    ] = Trial.repeats
    max_rows: Annotated[
        int,
        _option(_SCORING, "N", f"A larger table is sampled. Default {Trial.max_rows}.", min=100),
    ] = Trial.max_rows
    group: Group = None
    no_group: NoGroup = False

    def trial(self) -> Trial:
        return Trial(self.classifier, self.metric, self.folds, self.repeats, self.max_rows)


@dataclass(frozen=True)
class RunFlags:
    report: Annotated[
        list[str] | None,
        _option(_REPORTING, "FILE", "Write the whole report: .json, .html or .txt."),
    ] = None
    plot: Annotated[
        str | None,
        _option(_REPORTING, "FILE", "Draw a picture: .png or .svg. Needs the plot extra."),
    ] = None
    quiet: Annotated[
        bool,
        _option(
            _REPORTING, "", "Print only warnings and errors to standard error.", "--quiet", "-q"
        ),
    ] = False
    strict: Annotated[bool, _option(_REPORTING, "", "Fail on a warning.", "--strict")] = False
    jobs: Annotated[
        int | None,
        _option(
            _RUNNING,
            "N",
            "Threads. Default: the CPUs available.",
            "--jobs",
            "-j",
            min=1,
            max=MOST_JOBS,
        ),
    ] = None
    scheduler: Annotated[
        str | None,
        _option(_RUNNING, "ADDRESS", "Read and write on a Dask cluster. Needs the cluster extra."),
    ] = None
