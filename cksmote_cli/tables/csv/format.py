"""CSV as a `TableFormat`."""

from typing import Any

from cksmote_cli.mapper import Mapper
from cksmote_cli.options.files import ReadOptions
from cksmote_cli.tables.csv.reader import open_csv
from cksmote_cli.tables.csv.writer import CsvWriter
from cksmote_cli.tables.format import OutputSpec, Suffixes, TableFormat, Writer
from cksmote_cli.tables.input_file import InputFile
from cksmote_cli.tables.table import Table


class CsvFormat(TableFormat):
    name = "CSV"
    extensions = (".csv", ".tsv", ".txt")
    stores_types = False
    compresses_itself = False
    needs_local_copy = True

    def open(
        self, name: str, files: list[InputFile], options: ReadOptions, mapper: Mapper
    ) -> Table:
        return open_csv(name, files, options, mapper)

    def writer(self, spec: OutputSpec, suffixes: Suffixes) -> Writer[Any]:
        return CsvWriter.of(spec, suffixes)
