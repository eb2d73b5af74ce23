"""Decide from a sample what each column is: a number, a category, an id, or carried along."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.arrays import is_nested, is_numeric, is_text, text_bytes
from cksmote_cli.columns import names
from cksmote_cli.columns.numbers import Notation, could_be_numbers, decimal_marks
from cksmote_cli.columns.values import encode, fold, spellings
from cksmote_cli.errors import DataError, quoted
from cksmote_cli.settings import ROLE_FLAGS, ColumnOptions, Role

# Enough for countries and makes; towns and product codes are carried.
MOST_LEVELS = 250
_NEARLY_ALL = 0.95
_FREE_TEXT_CHARACTERS = 80
# Fewer rows can run 1, 2, 3 by chance.
_RUNNING_COUNT_ROWS = 8
_PROBE_CELLS = 200
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE_OR_TIME = (
    r"(?i)^\s*([a-z]{3,9},? )?(\d{1,4}[-/.年] ?\d{1,2}[-/.月] ?\d{1,4}|\d{1,2}:\d\d|\d{8}T\d\d"
    r"|(19|20)\d\d[-/](\d\d|[QW]\d+)\s*$|\d\d?/(19|20)\d\d\s*$"
    rf"|\d{{1,4}}[-. ]*{_MONTH}\b|\d{{1,2}}{_MONTH}\d|{_MONTH}[-. ]+\d)"
)


@dataclass(frozen=True)
class Column:
    """`notation` is set where the cells are numbers, whatever the role."""

    index: int
    name: str
    role: Role
    reason: str
    notation: Notation | None = None


@dataclass(frozen=True)
class Origin:
    """What the file says of its columns. `positions` are the sample's row numbers in it."""

    positions: np.ndarray
    untyped: bool = False
    comma_delimited: bool = False
    unnamed: frozenset[int] = frozenset()
    decided: dict[int, tuple[Role, str]] = field(default_factory=dict)
    pinned: dict[int, Role] = field(default_factory=dict)


class _Evidence:
    """One column of the sample, looked at only as far as a decision needs."""

    def __init__(self, cells: pa.Array, notation: Notation | None) -> None:
        self.cells = cells.cast(pa.string()) if is_text(cells.type) else cells
        self.is_text = is_text(cells.type)
        self.reading = notation.read(cells) if notation else None
        self.notation = None
        if notation and self.reading and self.reading.fits:
            self.notation = replace(notation, is_plain=self.reading.is_plain)

    @cached_property
    def numbers(self) -> np.ndarray:
        assert self.reading is not None
        return np.asarray(self.reading.values[np.isfinite(self.reading.values)])

    @cached_property
    def is_whole(self) -> bool:
        return self.notation is not None and bool((self.numbers == np.rint(self.numbers)).all())

    @cached_property
    def n_filled(self) -> int:
        return len(self.numbers) if self.notation else len(self.cells) - self.cells.null_count

    @cached_property
    def n_values(self) -> int:
        if self.notation and np.abs(self.numbers).max(initial=0) < 2**53:
            return int((np.diff(np.sort(self.numbers)) > 0).sum()) + bool(len(self.numbers))
        values = encode(self.cells)[1].drop_null()
        if len(values) > 2 * MOST_LEVELS:
            return len(values)
        return len({fold(spelling) for spelling in spellings(values)} - {""})

    @property
    def is_distinct(self) -> bool:
        return self.n_values >= _NEARLY_ALL * self.n_filled

    def share_matching(self, pattern: str) -> float:
        probe = self.cells.filter(pc.not_equal(self.cells, "")).slice(0, _PROBE_CELLS)
        return float(pc.match_substring_regex(probe, pattern).true_count / max(len(probe), 1))


def assign_roles(
    sample: pa.RecordBatch, origin: Origin, options: ColumnOptions
) -> tuple[list[Column], np.ndarray]:
    """The columns, and the sample's (number columns, n) values."""
    notations = _notations(sample, origin, options)

    def decide(index: int) -> tuple[Column, np.ndarray | None]:
        name = sample.field(index).name
        seen = _Evidence(sample.column(index), notations.get(index))
        if index in origin.pinned:
            role, reason = _checked(origin.pinned[index], name, seen), "as given"
        else:
            role, reason = origin.decided.get(index) or _guess(index, name, seen, origin)
        # Codes such as 007 and 7 are different values, although both read as the number 7.
        is_code = role is Role.CATEGORY and seen.n_values > 2
        values = seen.reading.values if seen.reading and role is Role.NUMBER else None
        is_numbers = seen.notation and (role is Role.NUMBER or (seen.n_values and not is_code))
        return Column(index, name, role, reason, seen.notation if is_numbers else None), values

    decided = [decide(index) for index in range(sample.num_columns)]
    numbers = [values for _, values in decided if values is not None]
    return [column for column, _ in decided], np.array(numbers).reshape(len(numbers), len(sample))


def _notations(
    sample: pa.RecordBatch, origin: Origin, options: ColumnOptions
) -> dict[int, Notation]:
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
        marks = dict.fromkeys(texts, options.decimal)
    else:
        marks = decimal_marks(texts, comma_delimited=origin.comma_delimited or not origin.untyped)
    found = {
        sample.schema.get_field_index(name): Notation(mark, na) for name, mark in marks.items()
    }
    return found | dict.fromkeys(typed, Notation(na=na))


def _guess(index: int, name: str, seen: _Evidence, origin: Origin) -> tuple[Role, str]:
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
    if seen.n_values < 2:
        return Role.CARRY, "constant" if seen.n_values else "empty"
    if _is_date(name, seen):
        return Role.CARRY, "date or time"
    if names.named_like_postcode(name):
        return Role.CARRY, "postcode"
    if seen.is_whole or (seen.is_text and not seen.notation):
        if reason := _why_id(index, name, seen, origin):
            return Role.ID, reason
        if names.named_like_id(name) and seen.n_values > 2:
            return Role.CARRY, "id or code that repeats"
    if index in origin.unnamed and not origin.untyped:
        return Role.CARRY, "pandas index"
    if seen.n_values == 2:
        return Role.CATEGORY, "two values"
    if seen.notation and not _is_code(name, seen, origin):
        return Role.NUMBER, "numbers"
    if seen.is_text and len(text_bytes(seen.cells)) > _FREE_TEXT_CHARACTERS * seen.n_filled:
        return Role.CARRY, "free text"
    if seen.n_values > min(MOST_LEVELS, max(seen.n_filled // 2, 3)):
        return Role.CARRY, "many different values"
    return Role.CATEGORY, "codes" if seen.notation else "few values"


def _why_id(index: int, name: str, seen: _Evidence, origin: Origin) -> str | None:
    if not seen.is_distinct:
        return None
    # A count can be distinct by chance, but only an id is also dense or in order.
    is_serial = (
        not seen.notation
        or np.ptp(seen.numbers) <= 3 * origin.positions[-1]
        or (np.diff(seen.numbers) > 0).all()
    )
    if names.named_like_id(name) or (names.named_like_code(name) and is_serial):
        return "distinct, and named like an id"
    if index in origin.unnamed:
        return "distinct, and unnamed" if origin.untyped else "pandas index"
    if seen.is_whole and len(origin.positions) == len(seen.numbers) >= _RUNNING_COUNT_ROWS:
        # Sorted by another column, a running count still fills its range.
        span = seen.numbers.max() - seen.numbers.min() + 1
        fills_range = seen.n_values == len(seen.numbers) >= 50 and span <= 1.02 * (
            origin.positions[-1] + 1
        )
        in_step = np.abs(np.diff(seen.numbers)) == np.diff(origin.positions)
        if in_step.mean() >= 0.8 or fills_range:
            return "running count"
    return None


def _is_code(name: str, seen: _Evidence, origin: Origin) -> bool:
    """Digits that name something instead of measuring it."""
    if seen.is_text and pc.match_substring_regex(seen.cells, r"^\s*0\d+\s*$").true_count:
        return True
    is_typed_text = seen.is_text and not origin.untyped
    is_named = names.named_like_code(name) and name.casefold().endswith(("code", "key"))
    return seen.is_whole and (is_typed_text or is_named)


def _is_date(name: str, seen: _Evidence) -> bool:
    if not seen.notation:
        return seen.is_text and seen.share_matching(_DATE_OR_TIME) > 0.8
    numbers = seen.numbers[seen.numbers != 0]  # 0 often stands for "no date"
    if names.named_like_date(name) and numbers.min() > 10_000:
        return True  # 950315, 11282020, or a spreadsheet's count of days
    if numbers.min() < 190001:
        return False
    if names.named_like_time(name) and any(
        ((numbers > 3e8 * unit) & (numbers < 4.2e9 * unit)).all() for unit in (1, 1e3, 1e6, 1e9)
    ):
        return True  # seconds since 1970, or their fractions
    if not seen.is_whole:
        return False
    days = [numbers // time_of_day for time_of_day in (1, 100, 10**4, 10**6)]
    if names.named_like_time(name):
        days.append(numbers * 100 + 1)
    return any(
        bool(
            (
                (d > 19000000) & (d < 22000000) & ((d // 100 - 1) % 100 < 12) & ((d - 1) % 100 < 31)
            ).all()
        )
        for d in days
    )


def _checked(role: Role, name: str, seen: _Evidence) -> Role:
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
