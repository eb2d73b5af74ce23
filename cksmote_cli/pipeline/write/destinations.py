"""Where the tables of a run go."""

from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from cksmote_cli.errors import UsageError
from cksmote_cli.messages import quoted
from cksmote_cli.options.files import WriteOptions
from cksmote_cli.options.settings import Settings
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.named_columns import dropped_columns
from cksmote_cli.tables.file_types import OutputType
from cksmote_cli.tables.format import OutputSpec, Writer
from cksmote_cli.tables.location import STANDARD_STREAM
from cksmote_cli.tables.output_folder import part_extension
from cksmote_cli.tables.outputs import Output, Outputs
from cksmote_cli.tables.table import Table


@dataclass(frozen=True)
class Sink:
    """An output with its writer. If it is a folder, its parts end in `part_extension`."""

    output: Output
    writer: Writer[Any]
    part_extension: str


@dataclass(frozen=True)
class Destination:
    """An output that is known to be writable, and the type of file that was asked for."""

    output: Output
    output_type: OutputType

    @classmethod
    def claim(cls, outputs: Outputs, address: str, format_name: str | None) -> "Destination":
        output = outputs.claim(address, may_be_folder=True)
        return cls(output, OutputType.of(output.target.name, format_name))

    def stores_types(self, source: Table) -> bool:
        """Return whether the rows of `source` would go to a format with typed columns."""
        return self.output_type.format_for(source).stores_types

    def sink(self, spec: OutputSpec) -> Sink:
        """Return the output with a writer, or raise `DataError` if it cannot hold a column."""
        table_format = self.output_type.format_for(spec.source)
        suffixes = self.output_type.suffixes
        return Sink(
            output=self.output,
            writer=table_format.writer(spec, suffixes),
            part_extension=part_extension(table_format, suffixes.compression),
        )


@dataclass(frozen=True)
class Destinations:
    """The tables that a run writes. They may get a column of weights, and one of marks."""

    main: Destination
    test: Destination | None
    provenance: Destination | None
    weight_column: str | None
    synthetic_column: str | None

    @classmethod
    def claim(cls, outputs: Outputs, options: WriteOptions, settings: Settings) -> "Destinations":
        """Claim each output that the options name. `--output-format` is not for the provenance."""
        main = Destination.claim(outputs, options.output or STANDARD_STREAM, options.output_format)
        test = provenance = None
        if options.test_output:
            test = Destination.claim(outputs, options.test_output, options.output_format)
        if options.provenance:
            provenance = Destination.claim(outputs, options.provenance, format_name=None)
        return cls(main, test, provenance, settings.weight_column, options.synthetic_column)

    @property
    def main_name(self) -> str:
        return self.main.output.target.name

    @property
    def outputs(self) -> list[Output]:
        return [each.output for each in (self.main, self.test, self.provenance) if each]

    @property
    def for_input_rows(self) -> list[Destination]:
        """The destinations that get the input's columns."""
        return [each for each in (self.main, self.test) if each]

    def check(self, dataset: Dataset, settings: Settings) -> None:
        """Refuse, before the work starts, what could not be written at its end."""
        table = dataset.table
        dropped = dropped_columns(table, settings, label_column=None)
        schema = without_fields(table.schema, dropped)
        taken = set(schema.names)
        added = {"--weight-column": self.weight_column, "--synthetic-column": self.synthetic_column}
        for flag, name in added.items():
            if name is None:
                continue
            if not name.strip() or name in taken:
                raise UsageError(f"{flag} needs a new name, not {quoted(name)}.")
            taken.add(name)
        for output in self.outputs:
            if output.is_folder and output.draft:
                dataset.executor.check_reachable(output.draft)
        for destination in self.for_input_rows:
            destination.sink(OutputSpec(schema, source=table, dropped_columns=dropped))


def without_fields(schema: pa.Schema, dropped: frozenset[int]) -> pa.Schema:
    """Return `schema` without the columns at some positions."""
    for index in sorted(dropped, reverse=True):
        schema = schema.remove(index)
    return schema
