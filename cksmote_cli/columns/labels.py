"""The label column: its classes, and how many new rows each of them needs."""

from collections import Counter
from dataclasses import dataclass, field
from difflib import get_close_matches

import numpy as np
import pyarrow as pa

from cksmote_cli.arrays import is_nested
from cksmote_cli.columns import grammar
from cksmote_cli.columns.names import as_typed
from cksmote_cli.columns.values import encode, fold, spellings
from cksmote_cli.errors import DataError, UsageError
from cksmote_cli.messages import quoted
from cksmote_cli.options.settings import Settings

MAX_CLASSES = 1000
UNLABELLED = -1
_LABEL_NAMES = {"label", "class", "target", "y", "outcome"}
_YES_AND_NO = {"true", "false", "yes", "no"}
# A column with more values than this is not offered as a label, and its fractions are not classes.
_FEW_CLASSES = 20
_TINY_CLASS, _TINY_CLASS_GROWTH = 10, 100
# Among numbers these are how programs write a missing value, and nobody's name for a class.
_WRITTEN_BY_PROGRAMS = grammar.MISSING_WORDS | {"na", "."}


@dataclass(frozen=True)
class Label:
    """Which column holds the classes, and which spellings are the same class or none.

    The sets hold folded spellings. Those in `missing` are never a class, and those in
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
    def of(cls, index: int, field: pa.Field, settings: Settings) -> "Label":
        if is_nested(field.type):
            raise DataError(
                f"The label {quoted(field.name)} is a nested column. Choose another --label."
            )
        exact = settings.exact_labels
        if settings.labels_as_given:
            return cls(index, field.name, exact, missing=frozenset({""}))
        counted = {fold(as_typed(name)) for name in settings.counts or {}}
        declared = frozenset(fold(as_typed(marker)) for marker in settings.na)
        return cls(
            index,
            field.name,
            exact,
            missing=(grammar.MISSING_SYMBOLS | grammar.MISSING_WORDS | declared) - counted,
            missing_among_numbers=grammar.MISSING_AMONG_NUMBERS - counted,
            declared_missing=declared,
        )

    def key(self, spelling: str) -> str | None:
        """Equal for spellings of the same class; None for a missing label."""
        folded = fold(spelling)
        if folded in self.missing:
            return None
        return spelling if self.exact else folded

    def read(self, cells: pa.RecordBatch) -> tuple[np.ndarray, list[str]]:
        """Each row's place among the spellings of the label."""
        codes, values = encode(cells.column(self.index))
        self.check_few(len(values) // 4)  # a class may have several spellings
        return codes, spellings(values)

    def check_few(self, n_classes: int) -> None:
        if n_classes > MAX_CLASSES:
            raise _continuous(self, f"over {MAX_CLASSES:,} values, the limit on classes")


def count_spellings(codes: np.ndarray, spelled: list[str]) -> Counter[str]:
    """In order of appearance. Null and an empty text are spelled alike."""
    counts: Counter[str] = Counter()
    for spelling, count in zip(spelled, np.bincount(codes, minlength=len(spelled)), strict=True):
        counts[spelling] += int(count)
    return counts


def _continuous(label: Label, evidence: str) -> DataError:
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
    sizes: np.ndarray
    n_unlabelled: int
    doubtful_missing: dict[str, int] = field(default_factory=dict)

    @classmethod
    def from_counts(cls, label: Label, counts: Counter[str]) -> "Classes":
        """`counts` has the rows of each spelling, in order of appearance."""
        spelled: dict[str, Counter[str]] = {}
        for spelling, count in counts.items():
            if count and (key := label.key(spelling)) is not None:
                spelled.setdefault(key, Counter())[spelling] = count
        gaps = {key for key in spelled if fold(key) in label.missing_among_numbers}
        others = [fold(key) for key in spelled if key not in gaps]
        if len(others) > 1 and all(key in _YES_AND_NO or grammar.is_number(key) for key in others):
            spelled = {key: found for key, found in spelled.items() if key not in gaps}

        surely_missing = grammar.MISSING_SYMBOLS | label.declared_missing
        if all(map(grammar.is_number, others)):
            surely_missing |= _WRITTEN_BY_PROGRAMS
        doubtful = {
            spelling: count
            for spelling, count in counts.items()
            if count and label.key(spelling) not in spelled and fold(spelling) not in surely_missing
        }
        keys = sorted(spelled, key=lambda key: -spelled[key].total())
        sizes = np.array([spelled[key].total() for key in keys], np.int64)
        by_use = [[spelling for spelling, _ in spelled[key].most_common()] for key in keys]
        return cls(label, keys, by_use, sizes, counts.total() - int(sizes.sum()), doubtful)

    @property
    def names(self) -> list[str]:
        return [found[0] for found in self.spellings]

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

    def of_rows(self, cells: pa.RecordBatch) -> np.ndarray:
        """The class of each row, or UNLABELLED."""
        codes, spelled = self.label.read(cells)
        return np.asarray(self.of_spellings(spelled)[codes])

    def of_spellings(self, spelled: list[str]) -> np.ndarray:
        place: dict[str | None, int] = {key: at for at, key in enumerate(self.keys)}
        return np.array([place.get(self.label.key(text), UNLABELLED) for text in spelled], np.int16)

    def check_usable(self) -> None:
        name, n_classes = quoted(self.label.name), len(self.keys)
        self.label.check_few(n_classes)
        if n_classes < 2:
            holds = f"one class, {quoted(self.names[0])}" if n_classes else "no values"
            advice = "Check --label."
            if self.n_unlabelled:
                advice = f"{self.n_unlabelled:,} rows are unlabelled; --count makes a class."
            if n_classes and len(self.spellings[0]) > 1:
                listed = ", ".join(map(quoted, self.spellings[0][:3]))
                advice = f"{listed} count as one; --exact-labels keeps them apart."
            raise DataError(f"The label {name} has {holds}; balancing needs two.\n{advice}")
        n_fractions = sum(map(_is_fraction, self.keys))
        n_rows = int(self.sizes.sum())
        if n_fractions > _FEW_CLASSES or (
            n_classes > 5 and 2 * (self.sizes == 1).sum() > max(n_classes, n_rows // 5)
        ):
            raise _continuous(self.label, f"{n_classes:,} values in {n_rows:,} rows")


def _is_fraction(text: str) -> bool:
    number = grammar.parse_number(text, ".") or grammar.parse_number(text, ",")
    return number is not None and number != number.to_integral_value()


def needed_rows(classes: Classes, targets: Settings) -> tuple[np.ndarray, list[str]]:
    """How many new rows each class gets, and what to warn of."""
    sizes, names = classes.sizes, classes.names
    ratio = targets.ratio or (0.0 if targets.counts else 1.0)
    needed = np.maximum(_row_count(ratio * int(sizes[0]) + 0.5, "--ratio") - sizes, 0)
    for typed, count in (targets.counts or {}).items():
        at = _find_class(classes, as_typed(typed))
        if count < sizes[at]:
            raise DataError(
                f"--count asks for {count:,} rows of {quoted(names[at])}, which has {sizes[at]:,}. "
                "It is the final size, and rows are never removed."
            )
        if count > sizes[at] == 1:
            raise DataError(f"Class {quoted(names[at])} has one row; interpolating needs two.")
        needed[at] = _row_count(count, "--count") - sizes[at]

    warnings = []
    if (single := (sizes == 1) & (needed > 0)).any():
        listed = ", ".join(quoted(names[at]) for at in np.flatnonzero(single)[:10])
        needed[single] = 0
        if not needed.any():
            raise DataError(
                f"Nothing can be made: interpolating needs two rows, and {listed} has one."
            )
        warnings.append(
            f"Classes of one row cannot be interpolated and stay as they are: {listed}."
        )
    for at in np.flatnonzero(
        (sizes < _TINY_CLASS) & (sizes + needed >= _TINY_CLASS_GROWTH * sizes)
    ).tolist():
        warnings.append(
            f"Class {quoted(names[at])} grows from {sizes[at]} rows to {sizes[at] + needed[at]:,}; "
            "so few rows say little about it."
        )
    return needed, warnings


def _row_count(asked: float, flag: str) -> int:
    if asked > 10**12:
        raise UsageError(f"{flag} asks for more than 10^12 rows, which is the limit.")
    return int(asked)


def _find_class(classes: Classes, typed: str) -> int:
    key = classes.label.key(typed)
    if key in classes.keys:
        return classes.keys.index(key)
    near = get_close_matches(typed, classes.names, 3) or classes.names[:10]
    raise UsageError(
        f"--count: there is no class {quoted(typed)}. Try {', '.join(map(quoted, near))}."
    )


def named_like_label(names: list[str]) -> list[int]:
    loose = [name.strip().casefold() for name in names]
    wanted = _LABEL_NAMES - {"y"} if "x" in loose else _LABEL_NAMES  # beside x, y is a coordinate
    return [at for at, name in enumerate(loose) if name in wanted]


def likely_labels(sample: pa.RecordBatch, settings: Settings) -> list[Classes]:
    """The columns that could be the label, likeliest first: by name, last, fewest values."""
    named = named_like_label(sample.schema.names)
    likely = []
    for at in reversed(range(sample.num_columns)):
        if is_nested(sample.field(at).type):
            continue
        codes, values = encode(sample.column(at))
        if len(values) > (MAX_CLASSES if at in named else 5 * _FEW_CLASSES):
            continue
        counts = count_spellings(codes, spellings(values))
        classes = Classes.from_counts(Label.of(at, sample.field(at), settings), counts)
        try:
            classes.check_usable()
        except DataError:
            continue
        if 2 * len(classes.keys) <= max(len(sample), 4):
            likely.append(classes)
    last = sample.num_columns - 1
    return sorted(
        likely, key=lambda c: (c.label.index not in named, c.label.index != last, len(c.keys))
    )
