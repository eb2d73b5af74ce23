"""Describe some rows by the few column values that set them apart from others."""

import math

import numpy as np

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray
from cksmote_cli.report.analysis.bins import BinnedRows
from cksmote_cli.report.analysis.ranges import best_ranges
from cksmote_cli.report.model import SHARE_DECIMALS, Trait

MAX_TRAITS = 3
# A trait is true of at least this share of the rows, and of this much less of the others.
MIN_SHARE = 0.6
MIN_LEAD = 0.2
# A further trait must lead by this much among the rows that meet the earlier ones. That leaves out
# columns that only say the same again.
MIN_FURTHER_LEAD = 0.1
# A range should miss few of the rows that it describes, so they weigh more than the others.
_OWN_ROWS_WEIGHT = 1.5
# A range with two ends must lead by this much more than an open one, and by more for few rows,
# which lie close together in some column by chance.
_TWO_SIDED_COST = 0.1
_TWO_SIDED_COST_OF_ONE_ROW = 1.0
# Further traits are sought among the columns that lead most by themselves.
_CANDIDATE_COLUMNS = 16


def find_traits(
    binned: BinnedRows, rows: IntArray, others: IntArray, other_shares: FloatArray
) -> list[Trait]:
    """Return the traits that set `rows` apart from `others`, which have `other_shares` by bin."""
    if not len(rows) or not len(others):
        return []
    shares = binned.shares(rows)
    two_sided_cost = _TWO_SIDED_COST + _TWO_SIDED_COST_OF_ONE_ROW / math.sqrt(len(rows))
    gain = _OWN_ROWS_WEIGHT * shares - other_shares
    ranges = best_ranges(gain, binned.is_ordered, two_sided_cost)
    share, share_elsewhere = ranges.total(shares), ranges.total(other_shares)

    lead = np.where(share >= MIN_SHARE, share - share_elsewhere, 0)
    candidates = np.argsort(-lead, kind="stable")[:_CANDIDATE_COLUMNS]
    candidates = candidates[lead[candidates] >= MIN_LEAD]
    codes = binned.codes[candidates]
    meets = (codes >= ranges.first[candidates, None]) & (codes <= ranges.last[candidates, None])
    return [
        Trait(
            column=binned.columns[column].name,
            text=binned.describe(column, ranges.first[column], ranges.last[column]),
            share=round(float(share[column]), SHARE_DECIMALS),
            share_elsewhere=round(float(share_elsewhere[column]), SHARE_DECIMALS),
        )
        for column in candidates[_most_telling(meets[:, rows], meets[:, others])]
    ]


def _most_telling(own_meet: BoolArray, others_meet: BoolArray) -> list[int]:
    """Choose conditions one at a time, given which of the (conditions, rows) meet each."""
    chosen: list[int] = []
    while len(chosen) < MAX_TRAITS and own_meet.size and others_meet.size:
        lead = own_meet.mean(axis=1) - others_meet.mean(axis=1)
        best = int(lead.argmax())
        if lead[best] < MIN_FURTHER_LEAD:
            break
        chosen.append(best)
        own_meet, others_meet = own_meet[:, own_meet[best]], others_meet[:, others_meet[best]]
    return chosen
