"""Find the one dialect in which all the files of a table are read."""

from dataclasses import replace
from functools import partial

from cksmote_cli.errors import DataError
from cksmote_cli.mapper import Mapper
from cksmote_cli.options.files import ReadOptions
from cksmote_cli.tables.csv import sniffing
from cksmote_cli.tables.csv.dialect import Dialect
from cksmote_cli.tables.csv.header import split_rows
from cksmote_cli.tables.csv.lines import read_head
from cksmote_cli.tables.input_file import InputFile
from cksmote_cli.tables.table import check_width

_DELIMITER_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe", " ": "space"}
# A part with fewer rows says too little about its delimiter to contradict the others.
_MIN_ROWS_TO_DISAGREE = 3


def common_dialect(
    files: list[InputFile], encoding: str, options: ReadOptions, mapper: Mapper
) -> tuple[InputFile, Dialect]:
    """Return the first file that is not blank, and a dialect that reads every file rightly.

    Parts may look different without being so: only some may have a cell with an escaped quote.
    """
    sniffed = zip(files, mapper(partial(_sniff, encoding, options, files[0]), files), strict=True)
    own = [(file, dialect) for file, dialect in sniffed if dialect]
    if not own:
        where = " below --skip-lines" if options.skip_lines else ""
        raise DataError(f"{files[0].name} is empty{where}.")
    first, first_dialect = own[0]
    choices = list(dict.fromkeys(replace(each, line_end=first_dialect.line_end) for _, each in own))
    if len(choices) == 1:
        return first, first_dialect
    usable = choices
    fitting = mapper(partial(_fitting_dialects, choices, options), own)
    for (file, dialect), fits in zip(own, fitting, strict=True):
        if not any(choice in fits for choice in usable):
            raise DataError(
                f"{file.name} has another dialect ({_spelling(dialect)}) than the parts before it "
                f"({_spelling(usable[0])}). Save all parts in the same way."
            )
        usable = [choice for choice in usable if choice in fits]
    return first, usable[0]


def _sniff(
    encoding: str, options: ReadOptions, first: InputFile, file: InputFile
) -> Dialect | None:
    """Return the file's own dialect, or None if it is blank."""
    head = read_head(file, encoding, options.skip_lines or 0, is_brief=file != first)
    if head.is_blank:
        return None
    width = sniffing.excessive_width(head.lines, options.delimiter)
    if width is not None:
        check_width(file.name, width)
    return sniffing.sniff_dialect(head.lines, encoding, options.delimiter)


def _fitting_dialects(
    choices: list[Dialect], options: ReadOptions, part: tuple[InputFile, Dialect]
) -> list[Dialect]:
    """Return those of `choices` that give the cells which the part's own dialect gives."""
    file, own = part
    lines = read_head(file, own.encoding, options.skip_lines or 0).lines
    rows = split_rows(lines, own)
    n_rows = sum(len(row.cells) > 1 and not row.cells[0].startswith("#") for row in rows)
    is_unsure = n_rows < _MIN_ROWS_TO_DISAGREE
    return [
        choice
        for choice in choices
        if (is_unsure and choice.delimiter != own.delimiter) or split_rows(lines, choice) == rows
    ]


def delimiter_name(dialect: Dialect) -> str:
    """Return the delimiter in words, for a report or a message."""
    if dialect.whitespace_delimited:
        return "spaces"
    name = _DELIMITER_NAMES.get(dialect.delimiter, repr(dialect.delimiter))
    return f"{name} and space" if dialect.padded else name


def quote_name(dialect: Dialect) -> str:
    """Return the quoting in words, for a report or a message."""
    return f"{dialect.quote} with backslash escapes" if dialect.backslash_escapes else dialect.quote


def _spelling(dialect: Dialect) -> str:
    return f"delimiter {delimiter_name(dialect)}, quote {quote_name(dialect)}"
