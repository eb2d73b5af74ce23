"""Parquet as a `TableFormat`. Its modules load late, so that CSV runs start sooner."""

import re
from typing import Any

from cksmote_cli.mapper import Mapper
from cksmote_cli.options.files import ReadOptions
from cksmote_cli.tables.format import OutputSpec, Suffixes, TableFormat, Writer
from cksmote_cli.tables.input_file import InputFile
from cksmote_cli.tables.table import Table

# A control character follows the mark, which tells it from a CSV column named PAR1.
# So does the length of a first column that is encrypted.
_SIGNATURE = re.compile(rb"PAR1([\x00-\x08\x15-\x1f]|...\x00|$)", re.DOTALL)


class ParquetFormat(TableFormat):
    name = "Parquet"
    extensions = (".parquet", ".parq", ".pq")
    stores_types = True
    compresses_itself = True
    needs_local_copy = False

    def recognises(self, start: bytes, name: str) -> bool:
        return _SIGNATURE.match(start) is not None

    def open(
        self, name: str, files: list[InputFile], options: ReadOptions, mapper: Mapper
    ) -> Table:
        from cksmote_cli.tables.parquet.reader import open_parquet

        return open_parquet(name, files, mapper)

    def writer(self, spec: OutputSpec, suffixes: Suffixes) -> Writer[Any]:
        from cksmote_cli.tables.parquet.writer import ParquetWriter

        return ParquetWriter.of(spec)
