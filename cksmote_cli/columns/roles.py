"""Decide from a sample what each column is: a number, a category, an id, or carried along."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cksmote_cli.arrays import is_nested, is_numeric, is_text, text_bytes
from cksmote_cli.columns import names
from cksmote_cli.columns.dates import holds_dates
from cksmote_cli.columns.evidence import MOST_LEVELS, Evidence
from cksmote_cli.columns.marks import decimal_marks
from cksmote_cli.columns.numbers import Notation, could_be_numbers
from cksmote_cli.errors import DataError
from cksmote_cli.messages import quoted
from cksmote_cli.options.roles import ROLE_FLAGS, Role
from cksmote_cli.options.settings import Settings

_FREE_TEXT_CHARACTERS = 80
# Fewer rows can run 1, 2, 3 by chance, and more can still fill their range by chance.
_RUNNING_COUNT_ROWS, _SHUFFLED_COUNT_ROWS = 8, 50
# A running count may have lost a few rows: it keeps step in this share, or has this much room.
_IN_STEP_SHARE, _MOST_ROOM = 0.8, 1.02
# A sample may miss this share of a count's first numbers.
_UNSEEN_SHARE = 0.02
# Distinct numbers that span at most this many times the rows are too dense to be so by chance.
_DENSE_SPAN = 3
# Telephone and social security numbers have at least seven digits.
_SMALLEST_LONG_ID = 10**6
# With more values than this, 2.5 beside 2.50 is more likely loose typing than two codes.
_FEW_CODES = 20


@dataclass(frozen=True)
class Column:
    """A column and its role.

    `notation` is set where the cells are read as numbers, whatever the role. `decimal_mark` also
    applies to labels and codes, when they are stored as numbers.
    """

    index: int
    name: str
    role: Role
    reason: str
    notation: Notation | None = None
    decimal_mark: str = "."


@dataclass(frozen=True)
class Origin:
    """What the file says of its columns. `positions` are the sample's row numbers in it."""

    positions: np.ndarray
    untyped: bool = False
    comma_delimited: bool = False
    unnamed: frozenset[int] = frozenset()
    decided: dict[int, tuple[Role, str]] = field(default_factory=dict)
    pinned: dict[int, Role] = field(default_factory=dict)


def assign_roles(
    sample: pa.RecordBatch, origin: Origin, options: Settings
) -> tuple[list[Column], NDArray[np.float64]]:
    """Return the columns, and the sample's values with shape (number columns, n)."""
    notations, usual_mark = _notations(sample, origin, options)
    columns, numbers = [], []
    for index, name in enumerate(sample.schema.names):
        notation = notations.get(index)
        seen = Evidence(sample.column(index), notation)
        if index in origin.pinned:
            role, reason = _checked(origin.pinned[index], name, seen), "as given"
        else:
            role, reason = origin.decided.get(index) or _guess(index, name, seen, origin)
        columns.append(
            Column(
                index,
                name,
                role,
                reason,
                notation=seen.notation if _is_read_as_numbers(role, seen) else None,
                decimal_mark=notation.decimal if notation else usual_mark,
            )
        )
        if seen.reading and role is Role.NUMBER:
            numbers.append(seen.reading.values)
    return columns, np.array(numbers).reshape(len(numbers), len(sample))


def _is_read_as_numbers(role: Role, seen: Evidence) -> bool:
    """Return whether cells are compared by value. Codes such as 007 and 7 go by their spelling."""
    if role is Role.NUMBER:
        return True
    if seen.notation is None or not seen.n_values:
        return False
    if role is Role.CATEGORY:
        return seen.n_values <= 2 and not seen.has_two_spellings_of_a_number
    return True


def _notations(
    sample: pa.RecordBatch, origin: Origin, options: Settings
) -> tuple[dict[int, Notation], str]:
    """Return how to read each column that may hold numbers, and the table's decimal mark."""
    na = tuple(map(names.as_typed, options.na))
    typed = [at for at, column in enumerate(sample.columns) if is_numeric(column.type)]
    texts = {
        sample.field(at).name: text
        for at, column in enumerate(sample.columns)
        if is_text(column.type) and at not in origin.decided
        if could_be_numbers(text := column.cast(pa.string()), na)
        or origin.pinned.get(at) is Role.NUMBER
    }
    if options.decimal:
        marks, usual_mark = dict.fromkeys(texts, options.decimal), options.decimal
    else:
        comma_delimited = origin.comma_delimited or not origin.untyped
        declared = {
            sample.field(at).name for at, role in origin.pinned.items() if role is Role.NUMBER
        }
        marks, usual_mark = decimal_marks(
            texts, comma_delimited=comma_delimited, declared_numbers=declared
        )
    found = {
        sample.schema.get_field_index(name): Notation(mark, na) for name, mark in marks.items()
    }
    return found | dict.fromkeys(typed, Notation(na=na)), usual_mark


def _guess(index: int, name: str, seen: Evidence, origin: Origin) -> tuple[Role, str]:
    kind = getattr(seen.cells.type, "value_type", seen.cells.type)
    if is_nested(seen.cells.type):
        return Role.CARRY, "nested"
    if kind == pa.uuid() and names.named_like_id(name) and seen.is_distinct:
        return Role.ID, "distinct, and named like an id"
    if pa.types.is_temporal(kind):
        return Role.CARRY, "date or time"
    if not (
        is_text(kind) or is_numeric(kind) or pa.types.is_boolean(kind) or pa.types.is_null(kind)
    ):
        return Role.CARRY, "binary"
    if seen.notation and _holds_lookalike_codes(name, seen) and not names.named_like_id(name):
        return _role_of_levels(seen)
    if seen.n_values < 2:
        return Role.CARRY, "constant" if seen.n_values else "empty"
    if holds_dates(name, seen):
        return Role.CARRY, "date or time"
    if names.named_like_postcode(name):
        return Role.CARRY, "postcode"
    has_id_cells = seen.is_whole or (seen.is_text and not seen.notation)
    if has_id_cells or (names.named_like_id(name) and seen.is_nearly_whole):
        if reason := _why_id(index, name, seen, origin):
            return Role.ID, reason
        if _is_named_id(name, seen) and seen.n_values > 2:
            return Role.CARRY, "id or code that repeats"
    if index in origin.unnamed and not origin.untyped:
        return Role.CARRY, "pandas index"
    if _is_running_count(seen, origin) and not names.named_like_quantity(name):
        # It may number the rows or measure something. A copied cell is right for both.
        return Role.CARRY, "running count"
    if seen.n_values == 2:
        return Role.CATEGORY, "two values"
    if seen.notation and not _is_code(name, seen, origin):
        return Role.NUMBER, "numbers"
    if seen.is_text and len(text_bytes(seen.cells)) > _FREE_TEXT_CHARACTERS * seen.n_filled:
        return Role.CARRY, "free text"
    if isinstance(seen.cells, pa.DictionaryArray) and is_text(kind):
        lengths = pc.binary_length(seen.cells.dictionary).take(seen.cells.indices)
        if pc.mean(lengths).as_py() > _FREE_TEXT_CHARACTERS:
            return Role.CARRY, "free text"
    return _role_of_levels(seen)


def _role_of_levels(seen: Evidence) -> tuple[Role, str]:
    if seen.n_values > min(MOST_LEVELS, max(seen.n_filled // 2, 3)):
        return Role.CARRY, "many different values"
    return Role.CATEGORY, "codes" if seen.notation else "few values"


def _is_named_id(name: str, seen: Evidence) -> bool:
    """Return whether the name is an id's. An unclear name needs cells that measure nothing."""
    if names.named_like_id(name):
        return True
    if not names.named_like_possible_id(name):
        return False
    if not seen.notation:
        return True
    return not names.named_like_quantity(name) and seen.numbers.min() >= _SMALLEST_LONG_ID


def _why_id(index: int, name: str, seen: Evidence, origin: Origin) -> str | None:
    """Return the evidence that a column of text or whole numbers is an id, if there is enough.

    An id gets values beyond all real ones, so numbers are never one by their order alone.
    """
    if not seen.is_distinct:
        return None
    if _is_named_id(name, seen):
        return "distinct, and named like an id"
    if seen.notation and names.named_like_quantity(name):
        return None
    if names.named_like_code(name) and _could_be_serial(name, seen, origin):
        return "distinct, and named like an id"
    if index in origin.unnamed and not origin.untyped:
        return "pandas index"
    # A program writes its unnamed index first. A later column has merely lost its name.
    if index in origin.unnamed and (not seen.notation or origin.unnamed >= set(range(index))):
        return "distinct, and unnamed"
    if not _is_running_count(seen, origin):
        return None
    if names.named_like_row_counter(name):
        return "running count"
    # Under a name that says nothing, 1901, 1902, 1903 are more likely years than row numbers.
    latest_start = max(origin.positions[0] + 1, _UNSEEN_SHARE * seen.numbers.max())
    if index == 0 and names.says_nothing(name) and seen.numbers.min() <= latest_start:
        return "running count"
    return None


def _could_be_serial(name: str, seen: Evidence, origin: Origin) -> bool:
    """Return whether distinct cells are text, dense or in order, as serial numbers are."""
    if not seen.notation or np.ptp(seen.numbers) <= _DENSE_SPAN * origin.positions[-1]:
        return True
    # A table may well be sorted by a measurement such as `Reynolds number`.
    is_sorted = bool((np.diff(seen.numbers) > 0).all())
    return is_sorted and not name.casefold().endswith(("number", "num"))


def _is_running_count(seen: Evidence, origin: Origin) -> bool:
    """Return whether a column runs 1, 2, 3, or did before the table was sorted by another."""
    if not (seen.is_whole and seen.is_distinct):
        return False
    numbers, positions = seen.numbers, origin.positions
    if len(numbers) != len(positions) or len(numbers) < _RUNNING_COUNT_ROWS:
        return False
    if (np.abs(np.diff(numbers)) == np.diff(positions)).mean() >= _IN_STEP_SHARE:
        return True
    fills_range = np.ptp(numbers) + 1 <= _MOST_ROOM * (positions[-1] + 1)
    return bool(fills_range) and seen.n_values == len(numbers) >= _SHUFFLED_COUNT_ROWS


def _holds_lookalike_codes(name: str, seen: Evidence) -> bool:
    """Return whether cells such as 250.1 and 250.10 are different codes, not one number."""
    has_few_values = seen.n_values <= min(_FEW_CODES, seen.n_filled // 2)
    could_be_codes = has_few_values or names.named_like_code_system(name)
    return could_be_codes and seen.has_two_spellings_of_a_number


def _is_code(name: str, seen: Evidence, origin: Origin) -> bool:
    """Return whether the digits name something instead of measuring it."""
    if seen.is_text and pc.match_substring_regex(seen.cells, r"^\s*0\d+\s*$").true_count:
        return True
    if names.named_like_code(name) and name.casefold().endswith("code"):
        return True
    is_typed_text = seen.is_text and not origin.untyped
    is_key = names.named_like_code(name) and name.casefold().endswith("key")
    return seen.is_whole and (is_typed_text or is_key)


def _checked(role: Role, name: str, seen: Evidence) -> Role:
    """A pinned role that the data does not fit fails the run."""
    kind, problem = seen.cells.type, None
    if role is Role.NUMBER and not seen.notation:
        stray = seen.reading and seen.cells[int(seen.reading.strays[0])].as_py()
        problem = f"it holds text such as {quoted(stray)}" if stray else f"its type is {kind}"
    elif (role is Role.CATEGORY and is_nested(kind)) or (
        role is Role.ID and not (seen.is_text or is_numeric(kind) or kind == pa.uuid())
    ):
        problem = f"its type is {kind}"
    elif role is Role.ID and not seen.is_distinct:
        problem = f"its values repeat ({seen.n_values:,} in {seen.n_filled:,} rows)"
    if problem:
        raise DataError(
            f"{ROLE_FLAGS[role]} does not fit column {quoted(name)}: {problem}. Try --carry."
        )
    return role
