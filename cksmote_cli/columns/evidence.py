"""What a sample shows of one column, from which its role is decided."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cksmote_cli.arrays import is_text
from cksmote_cli.columns.grammar import parse_number
from cksmote_cli.columns.numbers import Notation, matches, tidy
from cksmote_cli.columns.values import EXACT_INTEGERS, encode, fold, level_key, spellings

# Enough for countries and makes; towns and product codes are carried.
MOST_LEVELS = 250
_NEARLY_ALL = 0.95
_PROBE_CELLS = 200


class Evidence:
    """One column of the sample, looked at only as far as a decision needs."""

    def __init__(self, cells: pa.Array, notation: Notation | None) -> None:
        self.cells = cells.cast(pa.string()) if is_text(cells.type) else cells
        self.is_text = is_text(cells.type)
        self.reading = notation.read(cells) if notation else None
        self.notation = None
        if notation and self.reading and self.reading.fits:
            self.notation = replace(notation, is_plain=self.reading.is_plain)

    @cached_property
    def numbers(self) -> NDArray[np.float64]:
        assert self.reading is not None
        return np.asarray(self.reading.values[np.isfinite(self.reading.values)])

    @cached_property
    def is_whole(self) -> bool:
        return self.notation is not None and bool((self.numbers == np.rint(self.numbers)).all())

    @property
    def is_nearly_whole(self) -> bool:
        if self.notation is None:
            return False
        return bool((self.numbers == np.rint(self.numbers)).mean() >= _NEARLY_ALL)

    @cached_property
    def n_filled(self) -> int:
        return len(self.numbers) if self.notation else len(self.cells) - self.cells.null_count

    @cached_property
    def n_values(self) -> int:
        if self.notation and np.abs(self.numbers).max(initial=0) < EXACT_INTEGERS:
            return int((np.diff(np.sort(self.numbers)) > 0).sum()) + bool(len(self.numbers))
        values = encode(self.cells)[1].drop_null()
        if len(values) > 2 * MOST_LEVELS:
            return len(values)
        return len({level_key(spelling) for spelling in spellings(values)} - {""})

    @property
    def is_distinct(self) -> bool:
        return self.n_values >= _NEARLY_ALL * self.n_filled

    @cached_property
    def has_two_spellings_of_a_number(self) -> bool:
        """Whether cells such as 250.1 and 250.10, or 7 and 007, both occur. 1 and 1.0 are one."""
        if not (self.is_text and self.notation):
            return False
        spelled = pc.unique(tidy(self.cells))
        spelled = spelled.filter(matches(spelled, rf"[0-9]+(?:[{self.notation.decimal}][0-9]+)?"))
        keys = set(map(fold, spelled.to_pylist()))
        return len({parse_number(key, self.notation.decimal) for key in keys}) < len(keys)

    def share_matching(self, pattern: str) -> float:
        probe = self.cells.filter(pc.not_equal(self.cells, "")).slice(0, _PROBE_CELLS)
        return float(pc.match_substring_regex(probe, pattern).true_count / max(len(probe), 1))
