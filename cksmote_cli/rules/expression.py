"""Parse the text of a declared rule. It is read as arithmetic, and never run as code."""

import ast
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from cksmote_cli.array_types import FloatArray
from cksmote_cli.errors import UsageError
from cksmote_cli.messages import quoted

MAX_RULE_CHARACTERS = 2000
MAX_DEPTH = 200

_TOKEN = re.compile(
    r"\s*(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|`(?P<quoted>(?:[^`]|``)+)`|(?P<name>[^\W\d]\w*)"
    r"|(?P<operator>\*\*|//|[<>=!]=|[-+*/%()<>=])|(?P<other>\S))"
)
_ARITHMETIC: dict[type[ast.AST], np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
    ast.UAdd: np.positive,
    ast.USub: np.negative,
}
_COMPARISONS: dict[type[ast.AST], str] = {
    ast.Eq: "=",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}
_EXAMPLES = "such as 'total = a + b' or 'paid <= loan'"


@dataclass(frozen=True)
class Name:
    name: str


@dataclass(frozen=True)
class Operation:
    function: np.ufunc
    operands: tuple["Expression", ...]


Expression: TypeAlias = float | Name | Operation


@dataclass(frozen=True)
class ParsedRule:
    """`sides`, with one of the `comparisons` between each two. `names` are the columns in them."""

    text: str
    sides: tuple[Expression, ...]
    comparisons: tuple[str, ...]
    names: tuple[str, ...]


def parse_rule(text: str) -> ParsedRule:
    """Parse a rule, or raise `UsageError`."""
    if len(text) > MAX_RULE_CHARACTERS:
        raise _bad_rule(text, f"it is over the limit of {MAX_RULE_CHARACTERS:,} characters")
    source, leaves = _with_placeholders(text)
    try:
        tree = ast.parse(source, mode="eval").body
    except (SyntaxError, RecursionError, MemoryError):
        problem = f"write arithmetic, {_EXAMPLES}, with odd column names in `backticks`"
        raise _bad_rule(text, problem) from None
    if not isinstance(tree, ast.Compare):
        raise _bad_rule(text, f"it compares nothing. Write a rule {_EXAMPLES}")
    names = tuple(dict.fromkeys(leaf.name for leaf in leaves if isinstance(leaf, Name)))
    if not names:
        raise _bad_rule(text, "it names no column")
    return ParsedRule(
        text=text,
        sides=tuple(_convert(side, leaves, text) for side in [tree.left, *tree.comparators]),
        comparisons=tuple(_COMPARISONS[type(comparison)] for comparison in tree.ops),
        names=names,
    )


def evaluate(expression: Expression, values_of: Callable[[str], FloatArray]) -> Any:
    """Return an array, or one number if the expression names no column."""
    if isinstance(expression, Name):
        return values_of(expression.name)
    if isinstance(expression, Operation):
        return expression.function(*(evaluate(each, values_of) for each in expression.operands))
    return expression


def names_in(expression: Expression) -> set[str]:
    if isinstance(expression, Name):
        return {expression.name}
    if isinstance(expression, Operation):
        return {name for operand in expression.operands for name in names_in(operand)}
    return set()


def _with_placeholders(text: str) -> tuple[str, list[float | Name]]:
    """Replace each name and number by `leaf0`, `leaf1` and so on, and return them in that order.

    Python's parser then sees only operators, so a column may be named `class` or `in`.
    """
    words: list[str] = []
    leaves: list[float | Name] = []
    for token in _TOKEN.finditer(text.rstrip()):
        if token["other"]:
            advice = (
                "Write ** for a power" if token["other"] == "^" else "Odd names go in backticks"
            )
            raise _bad_rule(text, f"{quoted(token['other'])} is not arithmetic. {advice}")
        if token["operator"]:
            words.append("==" if token["operator"] == "=" else token["operator"])
            continue
        words.append(f"leaf{len(leaves)}")
        if token["number"]:
            leaves.append(float(token["number"]))
        else:
            leaves.append(Name(token["name"] or token["quoted"].replace("``", "`")))
    return " ".join(words), leaves


def _convert(node: ast.expr, leaves: Sequence[Expression], text: str, depth: int = 0) -> Expression:
    if depth > MAX_DEPTH:
        raise _bad_rule(text, f"it has over {MAX_DEPTH} operations in a row")
    if isinstance(node, ast.Name):
        return leaves[int(node.id.removeprefix("leaf"))]
    if isinstance(node, ast.BinOp):
        operands = [node.left, node.right]
    elif isinstance(node, ast.UnaryOp):
        operands = [node.operand]
    else:
        raise _bad_rule(text, "a rule has only numbers, columns, + - * / // % ** and comparisons")
    converted = tuple(_convert(operand, leaves, text, depth + 1) for operand in operands)
    return Operation(_ARITHMETIC[type(node.op)], converted)


def _bad_rule(text: str, problem: str) -> UsageError:
    return UsageError(f"Cannot read --rule {quoted(text)}: {problem}.")
