"""Read the classes of the label column."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import IntArray
from cksmote_cli.arrays import (
    is_nested,
)
from cksmote_cli.arrow_types import Field
from cksmote_cli.columns.lookup import as_typed
from cksmote_cli.columns.numbers import grammar
from cksmote_cli.columns.values import class_key, factorize, spellings
from cksmote_cli.errors import DataError
from cksmote_cli.messages import quoted
from cksmote_cli.options.settings import Settings

MAX_CLASSES = 1000
UNLABELLED = -1
_YES_AND_NO = {"true", "false", "yes", "no"}
# One class may be spelled in several ways, such as `yes`, `Yes` and `YES`.
_MAX_SPELLINGS_PER_CLASS = 4
# A label with more fractions than this among its values is a measurement.
_MAX_FRACTIONS = 20
# Up to this many classes never look like ids, however small they are.
_FEW_CLASSES = 5
# More look like ids when over half of them have one row, and one row in this many is such a class.
_ROWS_PER_LONE_CLASS = 10
_LISTED_SPELLINGS = 3
# `yes.` is the class `yes`, as where one file of a table ends its lines with a full stop.
_FULL_STOP = re.compile(r"(?<=\w)\.\s*$")
# Among numbers these are how programs write a missing value, and nobody's name for a class.
_WRITTEN_BY_PROGRAMS = grammar.MISSING_WORDS | {"na", "."}


@dataclass(frozen=True)
class Label:
    """Which column holds the classes, and which spellings are the same class or none.

    The sets hold class keys. Those in `missing` are never a class, and those in
    `missing_among_numbers` are none if the classes are numbers or yes and no. `declared_missing`
    are the user's own. `exact` is None unless the user said whether to merge spellings.
    """

    index: int
    name: str
    exact: bool | None
    missing: frozenset[str]
    missing_among_numbers: frozenset[str] = frozenset()
    declared_missing: frozenset[str] = frozenset()

    @classmethod
    def of(cls, index: int, field: Field, settings: Settings) -> "Label":
        """Return the label in a column, or raise `DataError` if its type cannot hold one."""
        if is_nested(field.type):
            raise DataError(
                f"The label {quoted(field.name)} is a nested column. Choose another --label."
            )
        exact = settings.exact_labels
        if settings.labels_as_given:
            return cls(index, field.name, exact, missing=frozenset({""}))
        counted = {class_key(as_typed(name)) for name in settings.counts or {}}
        declared = frozenset(class_key(as_typed(marker)) for marker in settings.na)
        return cls(
            index,
            field.name,
            exact,
            missing=(grammar.MISSING_SYMBOLS | grammar.MISSING_WORDS | declared) - counted,
            missing_among_numbers=grammar.MISSING_AMONG_NUMBERS - counted,
            declared_missing=declared,
        )

    def key(self, spelling: str) -> str | None:
        """Return a key that all spellings of one class share, or None for a missing label."""
        loose_key = class_key(spelling)
        if loose_key in self.missing:
            return None
        return spelling if self.exact else class_key(_FULL_STOP.sub("", spelling))

    def read(self, cells: pa.RecordBatch) -> tuple[IntArray, list[str]]:
        """Return each row's index among the spellings of the label, and those spellings."""
        codes, values = factorize(cells.column(self.index))
        self.check_few(len(values) // _MAX_SPELLINGS_PER_CLASS)
        return codes, spellings(values)

    def check_few(self, n_classes: int) -> None:
        """Raise `DataError` if the label has too many classes."""
        if n_classes > MAX_CLASSES:
            raise _not_classes_error(self, f"over {MAX_CLASSES:,} values, the limit on classes")


def count_spellings(codes: IntArray, spelled: list[str]) -> Counter[str]:
    """Return the rows of each spelling, in order of appearance. Null is spelled as empty."""
    counts: Counter[str] = Counter()
    for spelling, count in zip(spelled, np.bincount(codes, minlength=len(spelled)), strict=True):
        counts[spelling] += int(count)
    return counts


def _not_classes_error(label: Label, evidence: str) -> DataError:
    return DataError(
        f"The label {quoted(label.name)} looks continuous or like an id: it has {evidence}. "
        "Choose a column of classes with --label, or bin this one first."
    )


@dataclass(frozen=True)
class Classes:
    """The classes of a label, largest first. Each is named by its commonest spelling.

    `doubtful_missing` counts the unlabelled rows by spelling, where that could name a class.
    """

    label: Label
    keys: list[str]
    spellings: list[list[str]]
    sizes: IntArray
    n_unlabelled: int
    doubtful_missing: dict[str, int] = field(default_factory=dict)

    @classmethod
    def from_counts(cls, label: Label, counts: Counter[str]) -> "Classes":
        """Find the classes, given the rows of each spelling in order of appearance."""
        spelled: dict[str, Counter[str]] = {}
        for spelling, count in counts.items():
            if count and (key := label.key(spelling)) is not None:
                spelled.setdefault(key, Counter())[spelling] = count
        markers = {key for key in spelled if class_key(key) in label.missing_among_numbers}
        others = [class_key(key) for key in spelled if key not in markers]
        if len(others) > 1 and all(key in _YES_AND_NO or grammar.is_number(key) for key in others):
            spelled = {key: forms for key, forms in spelled.items() if key not in markers}

        surely_missing = grammar.MISSING_SYMBOLS | label.declared_missing
        if all(map(grammar.is_number, others)):
            surely_missing |= _WRITTEN_BY_PROGRAMS
        doubtful = {
            spelling: count
            for spelling, count in counts.items()
            if count
            and label.key(spelling) not in spelled
            and class_key(spelling) not in surely_missing
        }
        keys = sorted(spelled, key=lambda key: -spelled[key].total())
        sizes = np.array([spelled[key].total() for key in keys], np.int64)
        commonest_first = [[spelling for spelling, _ in spelled[key].most_common()] for key in keys]
        return cls(label, keys, commonest_first, sizes, counts.total() - int(sizes.sum()), doubtful)

    @property
    def names(self) -> list[str]:
        return [forms[0] for forms in self.spellings]

    @property
    def sizes_by_name(self) -> dict[str, int]:
        return dict(zip(self.names, self.sizes.tolist(), strict=True))

    @property
    def must_stay_text(self) -> bool:
        """Whether a number type would merge exact spellings, or store a possible class as null."""
        return (
            bool(self.label.exact)
            or bool(self.doubtful_missing)
            or any(map(grammar.is_missing, self.names))
        )

    def of_rows(self, cells: pa.RecordBatch) -> IntArray:
        """Return the class of each row, or UNLABELLED."""
        codes, spelled = self.label.read(cells)
        return np.asarray(self.of_spellings(spelled)[codes])

    def of_spellings(self, spelled: list[str]) -> IntArray:
        """Return the class of each spelling, or UNLABELLED."""
        class_of_key: dict[str | None, int] = {key: index for index, key in enumerate(self.keys)}
        keys = map(self.label.key, spelled)
        return np.array([class_of_key.get(key, UNLABELLED) for key in keys], np.int16)

    def check_usable(self) -> None:
        """Raise `DataError` unless there are several classes, and they look like classes."""
        name, n_classes = quoted(self.label.name), len(self.keys)
        self.label.check_few(n_classes)
        if n_classes < 2:
            holds = f"one class, {quoted(self.names[0])}" if n_classes else "no values"
            advice = "Check --label."
            if self.n_unlabelled:
                advice = f"{self.n_unlabelled:,} rows are unlabelled; --count makes a class."
            if n_classes and len(self.spellings[0]) > 1:
                listed = ", ".join(map(quoted, self.spellings[0][:_LISTED_SPELLINGS]))
                advice = f"{listed} count as one; --exact-labels keeps them apart."
            raise DataError(f"The label {name} has {holds}; balancing needs two.\n{advice}")
        n_fractions = sum(map(_is_fraction, self.keys))
        n_rows = int(self.sizes.sum())
        n_lone = int((self.sizes == 1).sum())
        looks_like_ids = (
            n_classes > _FEW_CLASSES
            and 2 * n_lone > n_classes
            and _ROWS_PER_LONE_CLASS * n_lone > n_rows
        )
        if n_fractions > _MAX_FRACTIONS or looks_like_ids:
            raise _not_classes_error(self.label, f"{n_classes:,} values in {n_rows:,} rows")


def _is_fraction(text: str) -> bool:
    number = grammar.parse_number(text, ".") or grammar.parse_number(text, ",")
    return number is not None and number != number.to_integral_value()
