"""Parse a range of lines under `@data`. Each line is one row, a comment, or blank."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.array_types import IntArray
from cksmote_cli.arrays import as_mask, null_where, replace_where, text_bytes, text_list
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.declared import DeclaredType
from cksmote_cli.columns.numbers.notation import matches
from cksmote_cli.columns.values import factorize
from cksmote_cli.errors import DataError
from cksmote_cli.messages import quoted
from cksmote_cli.tables.arff import cells
from cksmote_cli.tables.arff.header import Attribute
from cksmote_cli.tables.csv.dialect import BLANKS, Dialect
from cksmote_cli.tables.csv.header import COMMENTS
from cksmote_cli.tables.csv.lines import decode, error_at
from cksmote_cli.tables.csv.piece import BLANK_ROWS
from cksmote_cli.tables.input_file import InputFile
from cksmote_cli.tables.table import Rows

_SPARSE = (
    "this is sparse ARFF, which lists only the cells that are not zero. Make it dense with Weka:\n"
    "java -cp weka.jar weka.filters.unsupervised.instance.SparseToNonSparse -i FILE -o dense.arff"
)


@dataclass(frozen=True)
class ArffPiece:
    """Bytes `start` to `stop` of a file.

    Attributes:
        attributes: The file's own columns. The schema also has the `key=value` folders.
        also_skipped: Lines that this piece reports without finding them itself.
    """

    file: InputFile
    dialect: Dialect
    schema: pa.Schema
    attributes: list[Attribute]
    start: int
    stop: int
    also_skipped: Counter[str] = field(default_factory=Counter)

    def raw(self) -> bytes:
        return self.file.read_unchanged(self.start, self.stop)

    def read(self) -> Rows:
        text = decode(self.raw(), self.file, self.dialect, self.start)
        lines = split_lines(text)
        is_blank = as_mask(pc.equal(lines, pa.scalar("")))
        is_comment = as_mask(pc.starts_with(lines, "%"))
        line_numbers = np.flatnonzero(~is_blank & ~is_comment)
        tokens = self._tokens(lines.take(line_numbers), line_numbers)
        first_tokens = np.arange(len(line_numbers)) * len(self.attributes)
        columns = [
            self._values(tokens.take(first_tokens + index), attribute, line_numbers)
            for index, attribute in enumerate(self.attributes)
        ]
        columns += self.file.partition_cells(len(line_numbers))
        skipped = Counter({BLANK_ROWS: int(is_blank.sum()), COMMENTS: int(is_comment.sum())})
        rows = pa.RecordBatch.from_arrays(columns, schema=self.schema)
        return Rows(rows, self.also_skipped + skipped)

    def _tokens(self, lines: Array, line_numbers: IntArray) -> Array:
        """Return the tokens of all the rows, end to end."""
        n_commas = pc.count_substring(lines, ",").to_numpy()
        is_plain = matches(lines, cells.PLAIN_LINE) & (n_commas == len(self.attributes) - 1)
        separator = ","
        if not is_plain.all():
            separator = "\n"  # which no token holds
            others = zip(text_list(lines.filter(~is_plain)), line_numbers[~is_plain], strict=True)
            rewritten = [separator.join(self._split(line, number)) for line, number in others]
            lines = pc.replace_substring(lines, ",", separator)
            lines = replace_where(lines, ~is_plain, pa.array(rewritten, pa.string()))
        return pc.ascii_trim(pc.split_pattern(lines, separator).flatten(), " \t")

    def _split(self, line: str, line_number: int) -> list[str]:
        """Return the tokens of a line that does not simply split at its commas."""
        width = len(self.attributes)
        if line.startswith("{"):
            raise DataError(f"{self.file.name}: {_SPARSE}")
        tokens = cells.split_row(line, width)
        if tokens and tokens[-1].startswith("{") and tokens[-1].endswith("}"):
            problem = f"the row has a weight, {quoted(tokens[-1])}. Make the weights an attribute"
        elif not tokens:
            problem = f"a quote is never closed, or text follows it: {quoted(line)}. Mend the row"
        elif len(tokens) != width:
            problem = f"{len(tokens)} cells for {width} attributes: {quoted(line)}. Mend the row"
        else:
            return tokens
        raise self._error_at(line_number, problem)

    def _values(self, tokens: Array, attribute: Attribute, line_numbers: IntArray) -> Array:
        """Return one column's cells, with null for a missing one."""
        tokens = null_where(tokens, pc.is_in(tokens, pa.array(cells.MISSING_TOKENS)))
        content = text_bytes(tokens).to_pybytes()
        is_nominal = attribute.type is DeclaredType.NOMINAL
        if not (is_nominal or any(quote.encode() in content for quote in cells.QUOTES)):
            return tokens
        codes, distinct = factorize(tokens)
        values = [cells.value_of(token) if token else None for token in text_list(distinct)]
        if is_nominal:
            allowed = attribute.token_by_value
            for code, value in enumerate(values):
                if value is not None and value not in allowed:
                    problem = (
                        f"{quoted(value)} is not among the values that the header declares for "
                        f"{quoted(attribute.name)}. Declare it, or mend the row"
                    )
                    raise self._error_at(line_numbers[np.argmax(codes == code)], problem)
        return pa.array(values, pa.string()).take(codes)

    def _error_at(self, line_number: int, problem: str) -> DataError:
        return error_at(self.file, self.dialect, self.start, problem, lines_below=int(line_number))


def split_lines(text: str) -> Array:
    """Return the lines of `text`, without their line ends and outer blanks."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = pc.split_pattern(pa.array([text.removesuffix("\n")], pa.string()), "\n").flatten()
    return pc.ascii_trim(lines, BLANKS)
