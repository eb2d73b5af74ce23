"""What a sample shows of one column, from which its role is decided."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cksmote_cli.array_types import IntArray
from cksmote_cli.arrays import is_empty_text, is_text, text_list
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns import names
from cksmote_cli.columns.date_formats import SMALLEST_NUMERIC_DATE, DateFormat, find_date_format
from cksmote_cli.columns.declared import DeclaredType
from cksmote_cli.columns.inference.weights import are_class_weights
from cksmote_cli.columns.inference.written_numbers import (
    has_accounting_signs,
    is_measurement_with_placeholders,
)
from cksmote_cli.columns.numbers.grammar import parse_number
from cksmote_cli.columns.numbers.notation import Notation, Numbers, matches, tidy
from cksmote_cli.columns.values import EXACT_INTEGERS, class_key, factorize, level_key, spellings
from cksmote_cli.options.roles import Role

# Enough for countries and makes; towns and product codes are carried.
MAX_LEVELS = 250
# Leaves room for the odd duplicated row or mistyped cell.
_NEARLY_ALL = 0.95
# A spreadsheet may have mangled this many ids however short the table is.
_FEW_MANGLED_IDS = 3
# Enough cells to judge a share by.
_PROBE_CELLS = 200


@dataclass(frozen=True)
class TableHints:
    """What the file and the options say about the columns, before their cells are looked at.

    `positions` are the sample's row numbers in the table. `untyped` says that every cell is text,
    as in a CSV file. `unnamed` are the columns without a name, and those of a pandas index.
    `pinned` has the roles that the user gave, and `decided` other known roles with their reasons.
    `declared` has the types that the header of a text file gives. `appended` are the columns that
    stand where a run adds its own, after the label, and `classes` has each sampled row's class.
    """

    positions: IntArray
    untyped: bool = False
    comma_delimited: bool = False
    unnamed: frozenset[int] = frozenset()
    decided: dict[int, tuple[Role, str]] = field(default_factory=dict)
    pinned: dict[int, Role] = field(default_factory=dict)
    declared: dict[int, DeclaredType] = field(default_factory=dict)
    appended: range = range(0)
    classes: IntArray | None = None


def are_nearly_whole(numbers: NDArray[np.float64]) -> bool:
    """Return whether finite numbers are whole, but for a few such as the id 9377952927E-5."""
    n_whole = int((numbers == np.rint(numbers)).sum())
    n_others = len(numbers) - n_whole
    return n_whole >= _NEARLY_ALL * len(numbers) or n_others <= min(_FEW_MANGLED_IDS, n_whole - 1)


class Evidence:
    """One column of the sample, looked at only as far as a decision needs.

    `reading` has the cells as numbers, if they may be any. `notation` is set only if they are.
    """

    def __init__(
        self, cells: Array, notation: Notation | None, *, index: int, name: str, hints: TableHints
    ) -> None:
        self.index = index
        self.name = name
        self.hints = hints
        self.declared_type = hints.declared.get(index)
        self.cells: Array = cells.cast(pa.string()) if is_text(cells.type) else cells
        self.is_text = is_text(cells.type)
        self.reading: Numbers | None = None
        self.notation: Notation | None = None
        if notation:
            reading = notation.read(cells)
            if has_accounting_signs(self.cells, reading):
                notation = replace(notation, has_accounting_signs=True)
                reading = notation.read(cells)
            self.reading = reading
            if reading.fits or is_measurement_with_placeholders(self.cells, reading):
                self.notation = replace(notation, is_plain=reading.is_plain)

    @property
    def value_type(self) -> pa.DataType:
        """The type of the values, even if they are dictionary-encoded or run-end encoded."""
        data_type: pa.DataType = self.cells.type
        if isinstance(data_type, pa.DictionaryType | pa.RunEndEncodedType):
            data_type = data_type.value_type
        return data_type

    @property
    def is_pandas_index(self) -> bool:
        return self.index in self.hints.unnamed and not self.hints.untyped

    @cached_property
    def numbers(self) -> NDArray[np.float64]:
        """The finite values, in table order."""
        assert self.reading is not None
        return np.asarray(self.reading.values[np.isfinite(self.reading.values)])

    @cached_property
    def is_whole(self) -> bool:
        return self.notation is not None and bool((self.numbers == np.rint(self.numbers)).all())

    @property
    def is_nearly_whole(self) -> bool:
        return self.notation is not None and are_nearly_whole(self.numbers)

    @cached_property
    def holds_weights(self) -> bool:
        """Whether the cells say how much each row counts, and so measure nothing about it."""
        if self.notation is None or self.reading is None:
            return False
        if names.named_like_sample_weight(self.name):
            return True
        if self.index not in self.hints.appended or self.hints.classes is None:
            return False
        return are_class_weights(self.reading.values, self.hints.classes)

    @cached_property
    def date_format(self) -> DateFormat | None:
        if not self.notation:
            return find_date_format(self.name, self.cells)
        if self.numbers.max(initial=0) < SMALLEST_NUMERIC_DATE:
            return None  # spares most number columns the search
        return find_date_format(self.name, pa.array(self.numbers))

    @cached_property
    def n_filled(self) -> int:
        return len(self.numbers) if self.notation else len(self.cells) - self.cells.null_count

    @cached_property
    def n_values(self) -> int:
        """The number of different values, not counting missing cells."""
        if self.notation and np.abs(self.numbers).max(initial=0) < EXACT_INTEGERS:
            n_rises = int((np.diff(np.sort(self.numbers)) > 0).sum())
            return n_rises + 1 if len(self.numbers) else 0
        values = factorize(self.cells)[1].drop_null()
        if len(values) > 2 * MAX_LEVELS:  # merging spellings would still leave too many levels
            return len(values)
        return len({level_key(spelling) for spelling in spellings(values)} - {""})

    def has_more_values_than(self, limit: int) -> bool:
        """Compare `n_values` with a small limit. The first cells mostly spare it a sort."""
        if self.notation and len(set(self.numbers[: 2 * (limit + 1)].tolist())) > limit:
            return True
        return self.n_values > limit

    @property
    def is_distinct(self) -> bool:
        return self.n_values >= _NEARLY_ALL * self.n_filled

    @cached_property
    def has_two_spellings_of_a_number(self) -> bool:
        """Whether cells such as 250.1 and 250.10, or 7 and 007, both occur. 1 and 1.0 are one."""
        if not (self.is_text and self.notation):
            return False
        spelled: Array = pc.unique(tidy(self.cells))
        spelled = spelled.filter(matches(spelled, rf"[0-9]+(?:[{self.notation.decimal}][0-9]+)?"))
        keys = set(map(class_key, text_list(spelled)))
        return len({parse_number(key, self.notation.decimal) for key in keys}) < len(keys)

    def share_matching(self, pattern: str) -> float:
        """Return the share of the first filled cells, or levels, that are text with `pattern`."""
        text = self.cells.dictionary if isinstance(self.cells, pa.DictionaryArray) else self.cells
        if not is_text(text.type):
            return 0.0
        probe = text.filter(pc.invert(is_empty_text(text))).slice(0, _PROBE_CELLS)
        return float(pc.match_substring_regex(probe, pattern).true_count / max(len(probe), 1))
