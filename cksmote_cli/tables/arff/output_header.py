"""Edit the input's header for an output whose columns or kind differ. Other lines stay."""

import pyarrow as pa

from cksmote_cli.columns.declared import DeclaredType
from cksmote_cli.tables.arff.cells import token_for
from cksmote_cli.tables.arff.header import Attribute
from cksmote_cli.tables.arff.reader import ArffTable
from cksmote_cli.tables.format import OutputSpec


def output_header(table: ArffTable, spec: OutputSpec, *, is_keel: bool) -> str:
    """Return the text above the output's rows."""
    header, line_end = table.header, table.header.line_end
    lines = list(header.lines)
    if not lines[-1].endswith(("\r", "\n")):
        lines[-1] += line_end  # the first part has no rows
    is_converted = is_keel != table.is_keel
    added = []
    for index, attribute in enumerate(table.attributes):
        if attribute.line is None:
            added += [] if index in spec.dropped_columns else [_declaration(attribute)]
        elif index in spec.dropped_columns:
            lines[attribute.line] = ""
        elif is_converted and attribute.type not in (DeclaredType.TEXT, DeclaredType.DATE):
            lines[attribute.line] = _declaration(attribute.as_plain_arff()) + line_end
    for field in spec.added_fields:
        number_type = "integer" if pa.types.is_integer(field.type) else "real"
        added.append(f"@attribute {token_for(field.name)} {number_type}")

    if added or spec.dropped_columns or is_converted:
        for listed in filter(None, (header.inputs, header.outputs)):
            lines[listed.line] = ""
        if is_keel:  # an added column is in neither list, so no model learns from it
            added += _name_list("@inputs", table.input_columns, table, spec)
            added += _name_list("@outputs", table.output_columns, table, spec)
    last_attribute = header.attributes[-1].line
    assert last_attribute is not None
    lines[last_attribute] += "".join(line + line_end for line in added)
    return "".join(lines)


def _declaration(attribute: Attribute) -> str:
    """Return the line that declares a nominal or numeric attribute."""
    is_nominal = attribute.type is DeclaredType.NOMINAL
    data_type = "{" + ",".join(attribute.tokens) + "}" if is_nominal else "numeric"
    return f"@attribute {token_for(attribute.name)} {data_type}"


def _name_list(keyword: str, columns: list[int], table: ArffTable, spec: OutputSpec) -> list[str]:
    """Return the line that lists those of `columns` that are kept, or no line if none is."""
    kept = [table.attributes[index] for index in columns if index not in spec.dropped_columns]
    return [f"{keyword} {', '.join(token_for(each.name) for each in kept)}"] if kept else []
