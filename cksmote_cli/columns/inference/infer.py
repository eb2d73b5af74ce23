"""Give each column its role: the one that the user pinned, or else a guess from the sample."""

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import FloatArray
from cksmote_cli.arrays import is_numeric, is_text
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.column import Column
from cksmote_cli.columns.inference.evidence import Evidence, TableHints
from cksmote_cli.columns.inference.guess import guess_role
from cksmote_cli.columns.inference.lists import holds_lists_of_ids
from cksmote_cli.columns.lookup import as_typed
from cksmote_cli.columns.numbers.decimal_marks import decimal_marks
from cksmote_cli.columns.numbers.notation import Notation, could_be_numbers
from cksmote_cli.columns.roles.registry import ROLE_MODULES
from cksmote_cli.errors import DataError
from cksmote_cli.messages import quoted
from cksmote_cli.options.roles import ROLE_FLAGS, Role
from cksmote_cli.options.settings import Settings


def infer_roles(
    sample: pa.RecordBatch, hints: TableHints, settings: Settings
) -> tuple[list[Column], FloatArray]:
    """Return the columns, and the sample's values with shape (number columns, n)."""
    notations, marks = _find_notations(sample, hints, settings)
    columns, numbers = [], []
    for index, name in enumerate(sample.schema.names):
        notation = notations.get(index)
        evidence = Evidence(sample.column(index), notation, index=index, name=name, hints=hints)
        if index in hints.pinned:
            role, reason = hints.pinned[index], "as given"
            _check_pinned_role(role, evidence)
        else:
            role, reason = hints.decided.get(index) or guess_role(evidence)
        reads_numbers = evidence.notation and ROLE_MODULES[role].reads_numbers(evidence)
        columns.append(
            Column(
                index=index,
                name=name,
                role=role,
                reason=reason,
                notation=evidence.notation if reads_numbers else None,
                decimal_mark=marks[index],
                date_format=evidence.date_format if role is Role.CARRY else None,
                is_weight=role is Role.CARRY and evidence.holds_weights,
            )
        )
        if evidence.reading and role is Role.NUMBER:
            numbers.append(evidence.reading.values)
    return columns, np.array(numbers).reshape(len(numbers), len(sample))


def _check_pinned_role(role: Role, evidence: Evidence) -> None:
    """Raise `DataError` if the column's cells do not fit the role."""
    if problem := ROLE_MODULES[role].why_unfit(evidence):
        name = quoted(evidence.name)
        raise DataError(f"{ROLE_FLAGS[role]} does not fit column {name}: {problem}. Try --carry.")


def _find_notations(
    sample: pa.RecordBatch, hints: TableHints, settings: Settings
) -> tuple[dict[int, Notation], list[str]]:
    """Return how to read each column that may hold numbers, and each column's decimal mark."""
    na = tuple(map(as_typed, settings.na))
    names = sample.schema.names
    declared = {names[index] for index, role in hints.pinned.items() if role is Role.NUMBER}
    notations: dict[int, Notation] = {}
    texts: dict[str, Array] = {}
    lists: set[int] = set()
    for index, cells in enumerate(sample.columns):
        if is_numeric(cells.type):
            notations[index] = Notation(na=na)
        elif is_text(cells.type) and index not in hints.decided:
            text = cells.cast(pa.string())
            is_declared = names[index] in declared
            if not is_declared and holds_lists_of_ids(text):
                lists.add(index)
            elif is_declared or could_be_numbers(text, na):
                texts[names[index]] = text

    if settings.decimal:
        marks, usual_mark = dict.fromkeys(texts, settings.decimal), settings.decimal
    else:
        marks, usual_mark = decimal_marks(
            texts,
            comma_delimited=hints.comma_delimited or not hints.untyped,
            declared_numbers=declared,
        )
    for name, mark in marks.items():
        notations[sample.schema.get_field_index(name)] = Notation(mark, na)
    # The comma in a list is no decimal mark, whatever the other columns have.
    own_marks = dict.fromkeys(lists, ".") | {at: each.decimal for at, each in notations.items()}
    return notations, [own_marks.get(index, usual_mark) for index in range(len(names))]
