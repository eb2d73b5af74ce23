"""The file formats that there are."""

from cksmote_cli.tables.arff.format import ArffFormat, KeelFormat
from cksmote_cli.tables.csv.format import CsvFormat
from cksmote_cli.tables.format import TableFormat
from cksmote_cli.tables.parquet.format import ParquetFormat

# For an input with no known signature, and an output that has no name or input to follow.
DEFAULT_FORMAT: TableFormat = CsvFormat()

FORMATS: tuple[TableFormat, ...] = (
    DEFAULT_FORMAT,
    ParquetFormat(),
    ArffFormat(),
    KeelFormat(),
)
