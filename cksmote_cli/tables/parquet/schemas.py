"""Find the one schema in which all the files of a Parquet table are read.

Each part is typed by its own rows, so pandas stores a column with no values as null or as floats,
and numbers a part's categories in the smallest integer type that they fit.
"""

from functools import partial

import pyarrow as pa

from cksmote_cli.arrow_types import Field
from cksmote_cli.errors import DataError
from cksmote_cli.mapper import Mapper
from cksmote_cli.messages import quoted
from cksmote_cli.tables.failures import failing_as
from cksmote_cli.tables.input_file import InputFile
from cksmote_cli.tables.parquet.piece import open_by_page

_WIDE_INDEX = pa.int32()


def column_order(first: pa.Schema, other: pa.Schema, file: InputFile) -> list[int]:
    """Return where `file`, whose schema is `other`, has each of the first part's columns."""
    if other.names == first.names:
        return list(range(len(first)))
    order = [other.get_field_index(name) for name in first.names]  # -1 if absent or repeated
    if sorted(order) == list(range(len(other))):
        return order
    difference = "it has columns of one name in other places"
    if absent := [name for name in first.names if name not in other.names]:
        difference = f"it has no column {quoted(absent[0])}"
    elif extra := [name for name in other.names if name not in first.names]:
        difference = f"it also has a column {quoted(extra[0])}"
    raise DataError(f"{file.name} has another schema than the first part: {difference}.")


def common_fields(files: list[InputFile], parts: list[list[Field]], mapper: Mapper) -> list[Field]:
    """Return fields that hold the values of all `parts`, whose own fields are in one order."""
    by_column = list(zip(*parts, strict=True))
    disputed = [own[0].name for own in by_column if any(each.type != own[0].type for each in own)]
    filled = list(mapper(partial(_filled_columns, disputed), files)) if disputed else []
    fields = []
    for own in by_column:
        field = own[0]
        if field.name in disputed:
            # A part without a value in the column has no say in its type.
            voters = [index for index, names in enumerate(filled) if field.name in names] or [0]
            field = own[voters[0]]
            for index in voters[1:]:
                field = field.with_type(_common_type(field, own[index], files[index]))
        fields.append(field.with_nullable(any(each.nullable for each in own)))
    return fields


def _filled_columns(names: list[str], file: InputFile) -> set[str]:
    """Return those of the named columns that have any value in `file`."""
    filled: set[str] = set()
    with failing_as(f"read {file.name}"), open_by_page(file, "ms") as reader:
        for name in names:
            batches = reader.iter_batches(columns=[name])
            if any(cells.null_count < len(cells) for batch in batches for cells in batch.columns):
                filled.add(name)
    return filled


def _common_type(known: Field, other: Field, file: InputFile) -> pa.DataType:
    """Return a type that holds the values of both fields, the second of which is in `file`."""
    types: list[pa.DataType] = [known.type, other.type]
    if types[0] == types[1]:
        return types[0]
    orderings = {each.ordered if isinstance(each, pa.DictionaryType) else None for each in types}
    if len(orderings) > 1:
        types = [each.value_type if isinstance(each, pa.DictionaryType) else each for each in types]
    error = DataError(
        f"{file.name} has another schema than the parts before it: "
        f"it has {quoted(other.name)} as {other.type}, not {known.type}."
    )
    if any(map(pa.types.is_decimal, types)) and any(map(pa.types.is_floating, types)):
        raise error  # Arrow would round the decimals
    schemas = [pa.schema([("column", each)]) for each in types]
    try:
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        raise error from None


def with_room_for_categories(
    fields: list[Field], files: list[InputFile], mapper: Mapper
) -> list[Field]:
    """Widen the indices of each dictionary column that cannot number all the table's values."""
    narrow = [
        field.name
        for field in fields
        if isinstance(field.type, pa.DictionaryType)
        and field.type.index_type.bit_width < _WIDE_INDEX.bit_width
    ]
    if not narrow:
        return fields
    categories: dict[str, set[object]] = {name: set() for name in narrow}
    for found in mapper(partial(_categories, narrow), files):
        for name, values in found.items():
            categories[name] |= values

    def widened(field: Field) -> Field:
        data_type = field.type
        if field.name not in categories or not isinstance(data_type, pa.DictionaryType):
            return field
        if len(categories[field.name]) < 2 ** (data_type.index_type.bit_width - 1):
            return field
        return field.with_type(pa.dictionary(_WIDE_INDEX, data_type.value_type, data_type.ordered))

    return list(map(widened, fields))


def _categories(names: list[str], file: InputFile) -> dict[str, set[object]]:
    """Return the values that the dictionaries of the named columns list, used or not."""
    found: dict[str, set[object]] = {name: set() for name in names}
    with failing_as(f"read {file.name}"), open_by_page(file, "ms") as reader:
        for group in range(reader.num_row_groups):
            table = reader.read_row_group(group, names)
            for name, column in zip(table.column_names, table.columns, strict=True):
                for cells in column.chunks:
                    if isinstance(cells, pa.DictionaryArray):
                        found[name].update(cells.dictionary.to_pylist())
    return found
