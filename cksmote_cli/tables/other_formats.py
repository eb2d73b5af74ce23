"""Name the formats that users may expect and that are not read, and say how to convert each."""

import codecs
import json
import re

from cksmote_cli.errors import DataError

ENCRYPTED_PARQUET = (
    "an encrypted Parquet file. Read it with its keys, and save a copy without encryption"
)
_FROM_JSON_LINES = (
    'python -c "from pyarrow import json, parquet; '
    "parquet.write_table(json.read_json('FILE'), 'table.parquet')\""
)
_FROM_JSON = (
    "python -c \"import pandas; pandas.read_json('FILE', dtype=False).to_parquet('table.parquet')\""
)
_FROM_LIBSVM = (
    "python -c \"import pandas, sklearn.datasets as d; X, y = d.load_svmlight_file('FILE'); "
    "pandas.DataFrame(X.toarray()).add_prefix('x').assign(label=y).to_parquet('table.parquet')\""
)
_ADVICE_BY_SIGNATURE = {
    rb"\xd0\xcf\x11\xe0": "an Excel workbook (xls). Save it as CSV.",
    rb"\xfd7zXZ\x00": "xz-compressed. Pipe it in: xzcat FILE | cksmote ... -",
    rb"ARROW1": "an Arrow (Feather) file. Save it as Parquet.",
    rb"SQLite format 3": "an SQLite database. Export the table as CSV.",
    rb"%PDF-": "a PDF document, not a table.",
    rb"(?s).{257}ustar(\x0000|  \x00)": "a tar archive. Unpack it first.",
    # A control character or a module's length follows the mark, unlike a CSV column named PARENT.
    rb"(?s)PARE([\x15-\x1f]|...\x00)": f"{ENCRYPTED_PARQUET}.",
    rb'(\xef\xbb\xbf)?\s*\[\s*\{\s*"[^"\n]*"\s*:': f"JSON. Convert it with:\n{_FROM_JSON}",
}
_JUDGED_LINES = 5
_OBJECT_START = re.compile(rb'\s*\{\s*"[^"]*"\s*:')
# A label, then `index:value` for each cell that is not zero.
_LIBSVM_LINE = re.compile(
    rb"[-+.,\deE]++(?:[ \t]++(?:qid|0|[1-9]\d*+):[-+.\deE]++)*+[ \t]*+(?:#.*)?"
)


def refuse_other_format(name: str, start: bytes, *, is_whole: bool) -> None:
    """Raise `DataError` if a file's `start`, which may be the whole of it, shows such a format."""
    for signature, advice in _ADVICE_BY_SIGNATURE.items():
        if re.match(signature, start):
            raise DataError(f"{name} is {advice}")
    lines = start.removeprefix(codecs.BOM_UTF8).splitlines()
    if not is_whole and len(lines) > 1:
        lines.pop()  # it may be cut short
    lines = [line for line in lines if line.strip() and not line.startswith(b"#")][:_JUDGED_LINES]
    if _are_json_lines(lines, is_whole=is_whole):
        raise DataError(f"{name} is JSON Lines. Convert it with:\n{_FROM_JSON_LINES}")
    if _are_libsvm(lines):
        raise DataError(f"{name} is in the sparse LIBSVM format. Convert it with:\n{_FROM_LIBSVM}")


def _are_json_lines(lines: list[bytes], *, is_whole: bool) -> bool:
    if not lines or not all(map(_OBJECT_START.match, lines)):
        return False
    try:
        json.loads(lines[0])  # fails for a CSV row whose first cell is JSON
    except (ValueError, RecursionError):
        return len(lines) == 1 and not is_whole  # a line too long to see whole
    return True


def _are_libsvm(lines: list[bytes]) -> bool:
    return any(b":" in line for line in lines) and all(map(_LIBSVM_LINE.fullmatch, lines))
