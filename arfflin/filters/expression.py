"""Weka's language of expressions, as plain records that a fixed table of functions works out.

It is not a formula's arithmetic: `not` binds tightly, conditions are no numbers, infinities are
values, and a missing value counts only where it is reached.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from arfflin import DataError, Dataset, Floats, Mask, Record, Role, UsageError, quote

if TYPE_CHECKING:
    from lark import Lark, Token, Tree

MAX_DEPTH = 100

# Each rule binds more tightly than the one before it.
_GRAMMAR = r"""
?either: both | either ("or" | "|") both -> or
?both: compared | both ("and" | "&") compared -> and
?compared: sum | sum COMPARISON sum -> operation | COLUMN "is" LABEL -> is
?sum: term | sum SIGN term -> operation
?term: signed | term TIMES signed -> operation
?signed: power | SIGN signed -> sign | ("not" | "!") signed -> not
?power: atom | atom POWER signed -> operation
?atom: COLUMN -> column | NUMBER -> number | "true" -> true | "false" -> false | "(" either ")"
    | "ismissing" "(" COLUMN ")" -> ismissing | FUNCTION "(" either ("," either)* ")" -> call

COMPARISON: /[<>]=?|=/
SIGN: "+" | "-"
TIMES: "*" | "/"
POWER: "^"
COLUMN.2: /(ATT|A|a)[0-9]{1,9}|CLASS/
FUNCTION: /[a-z]+/
LABEL: /'[^']*'|"[^"]*"/
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/
%ignore /\s+/
"""
_FUNCTIONS = "abs sqrt log exp sin cos tan rint floor ceil".split()
_SYNTAX = (
    f"it may have columns such as a1, numbers, + - * / ^, {', '.join(_FUNCTIONS)}, pow(x, y) and "
    "ifelse(a1 > 0 and not (a2 = 1), x, y)"
)
# A signature has "n" for a number and "c" for a condition: the operands, and last the result.
_OPERATIONS: dict[str, tuple[str, Callable[..., Any]]] = {
    **{name: ("nn", getattr(np, name)) for name in _FUNCTIONS},
    "positive": ("nn", np.positive),
    "negative": ("nn", np.negative),
    "+": ("nnn", np.add),
    "-": ("nnn", np.subtract),
    "*": ("nnn", np.multiply),
    "/": ("nnn", np.divide),
    "^": ("nnn", np.power),
    "pow": ("nnn", np.power),
    "<": ("nnc", np.less),
    "<=": ("nnc", np.less_equal),
    ">": ("nnc", np.greater),
    ">=": ("nnc", np.greater_equal),
    "=": ("nnc", np.equal),
    "not": ("cc", np.logical_not),
    "and": ("ccc", np.logical_and),
    "or": ("ccc", np.logical_or),
    "ifelse": ("cnnn", np.where),
}


class WekaExpression(Record):
    """A "number", a "column", an "ismissing" of a column, or an operation on `operands`.

    `value` is the number, or the index of the column.
    """

    operator: str
    operands: tuple["WekaExpression", ...] = ()
    value: float = 0

    @property
    def indices(self) -> set[int]:
        """The indices of the columns that it reads."""
        own = {int(self.value)} if self.operator in ("column", "ismissing") else set()
        return own.union(*(operand.indices for operand in self.operands))

    def evaluate(self, data: Dataset) -> tuple[Floats, Mask]:
        """Return its values, and whether each took a missing value, both of shape (rows,)."""
        nowhere = np.zeros(len(data), dtype=bool)
        if self.operator == "number":
            return np.full(len(data), float(self.value)), nowhere
        if self.operator in ("column", "ismissing"):
            missing = np.isnan(column := data.column(int(self.value)))
            return (column, missing) if self.operator == "column" else (missing * 1.0, nowhere)
        values, gaps = zip(*(operand.evaluate(data) for operand in self.operands), strict=True)
        with np.errstate(all="ignore"):
            result = _OPERATIONS[self.operator][1](*values).astype(float)
        if self.operator == "ifelse":
            return result, gaps[0] | np.where(values[0], gaps[1], gaps[2])
        if self.operator in ("and", "or"):
            return result, gaps[0] | (gaps[1] & (values[0] == (self.operator == "and")))
        return result, np.logical_or.reduce(gaps)


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr", start="either")


def _error(text: str, cause: str) -> UsageError:
    return UsageError(f"in the expression {quote(text)}, {cause}; {_SYNTAX}")


def parse(text: str) -> "Tree[Token]":
    """Return the tree of an expression, or refuse its syntax."""
    from lark import LarkError

    try:
        return _parser().parse(text)
    except LarkError:
        raise _error(text, "something is unknown, missing or out of place") from None


@dataclass(frozen=True)
class ExpressionReader:
    """Reads the expression `text` for the columns of `data`."""

    text: str
    data: Dataset

    def read(self) -> WekaExpression:
        """Return the expression, which must give a number."""
        expression, kind = self._typed(parse(self.text), 0)
        if kind != "n":
            raise _error(self.text, "the result is a condition, which must go in ifelse")
        return expression

    def _typed(self, node: Any, depth: int) -> tuple[WekaExpression, str]:
        """Return the expression of a node, and the letter of its type."""
        if depth > MAX_DEPTH:
            raise _error(self.text, f"over {MAX_DEPTH} operations build on each other")
        operator, parts = str(node.data), node.children
        match operator:
            case "number":
                return WekaExpression(operator=operator, value=float(parts[0])), "n"
            case "true" | "false":
                return WekaExpression(operator="number", value=float(operator == "true")), "c"
            case "ismissing":
                return WekaExpression(operator=operator, value=self._index(parts[0])), "c"
            case "column":
                return self._numbers(self._index(parts[0])), "n"
            case "is":
                return self._label_test(self._index(parts[0]), parts[1][1:-1]), "c"
        return self._operation(operator, parts, depth)

    def _operation(self, operator: str, parts: list[Any], depth: int) -> tuple[WekaExpression, str]:
        match operator:
            case "operation":
                operator, parts = str(parts[1]), parts[::2]
            case "sign":
                operator, parts = "negative" if parts[0] == "-" else "positive", parts[1:]
            case "call":
                operator, parts = str(parts[0]), parts[1:]
        if operator not in _OPERATIONS:
            raise _error(self.text, f"there is no function {quote(operator)}")
        operands, kinds = zip(*(self._typed(part, depth + 1) for part in parts), strict=True)
        *wanted, result = list(_OPERATIONS[operator][0])
        if list(kinds) != wanted:
            words = ", ".join("number" if kind == "n" else "condition" for kind in wanted)
            raise _error(self.text, f"{quote(operator)} takes ({words})")
        return WekaExpression(operator=operator, operands=operands), result

    def _index(self, name: str) -> int:
        index = self.data.class_index if name == "CLASS" else int(name.lstrip("aAT")) - 1
        if not 0 <= index < (count := len(self.data.names)):
            cause = f"the expression names {name}, but the columns are a1 to a{count}"
            raise DataError(cause, self.data.source)
        # Rows to predict may lack such columns.
        if (role := self.data.role(index)).divides_rows:
            raise self._column_error(index, f"it is the rows' {role}; name it in --formula")
        if role is Role.IDENTIFIER:
            raise self._column_error(index, "it is an identifier; give --keep-identifiers")
        return index

    def _numbers(self, index: int) -> WekaExpression:
        if not (attribute := self.data.attributes[index]).is_number:
            remedy = f"test a label as in ifelse(a{index + 1} is 'yes', 1, 0)"
            raise self._column_error(index, f"it is {attribute.kind}, and no number; {remedy}")
        return WekaExpression(operator="column", value=index)

    def _label_test(self, index: int, label: str) -> WekaExpression:
        if label not in (labels := self.data.attributes[index].labels):
            raise self._column_error(index, f"it has no label {quote(label)}")
        column = WekaExpression(operator="column", value=index)
        code = WekaExpression(operator="number", value=labels.index(label))
        return WekaExpression(operator="=", operands=(column, code))

    def _column_error(self, index: int, fault: str) -> DataError:
        cause = f"the expression reads it as a{index + 1}, but {fault}"
        return DataError(cause, self.data.source, attribute=self.data.names[index])
