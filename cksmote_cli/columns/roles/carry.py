"""A carried column adds nothing to distances, and new rows take their parent's cell."""

from cksmote_cli.columns.column import Column
from cksmote_cli.columns.inference.codes import has_lettered_codes
from cksmote_cli.columns.inference.evidence import Evidence
from cksmote_cli.columns.new_cells.copies import CopiedCells
from cksmote_cli.columns.roles.protocol import EncoderSample, SourceRows


def why_unfit(evidence: Evidence) -> None:
    return None


def reads_numbers(evidence: Evidence) -> bool:
    """Return False for codes such as V57 beside 250.83, of which none is missing or a stray."""
    return evidence.n_values > 0 and not has_lettered_codes(evidence)


def fit_features(columns: list[Column], sample: EncoderSample) -> None:
    return None


def cell_makers(columns: list[Column], source: SourceRows) -> list[CopiedCells]:
    return [CopiedCells(each.index, source.cells.column(each.index)) for each in columns]
