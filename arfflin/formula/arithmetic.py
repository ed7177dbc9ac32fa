"""Reading a formula's names, arithmetic and conditions as expressions on some data's columns."""

import ast
import math
import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from arfflin.common.errors import DataError, did_you_mean, quote, quote_list
from arfflin.common.text import format_shortest
from arfflin.data.attribute import Attribute, Kind
from arfflin.data.schema import match_texts, to_number
from arfflin.formula.expressions import EXTREMES, FUNCTIONS, Expression
from arfflin.formula.grammar import SIGNS, printed
from arfflin.formula.labels import LabelTest
from arfflin.formula.syntax import ALIAS, DOT, QUOTED, Formula

MAX_ITEMS = 1000
"""The most numbers in a sequence, and the most splines or intervals of one variable."""
WHOLE_TERMS = ("poly", "bs", "ns", "cut", "factor", "C", "relevel", "offset")
"""The functions that give a whole term, and so cannot be inside another."""
KNOWN_FUNCTIONS = (*FUNCTIONS, *EXTREMES, "scale", "I", *WHOLE_TERMS)
ALLOWED = f"a formula has columns, numbers, arithmetic in I(), and {', '.join(KNOWN_FUNCTIONS)}"

TRUTHS = {"TRUE": True, "True": True, "T": True, "FALSE": False, "False": False, "F": False}
_CONSTANTS = {"pi": math.pi, **TRUTHS}
_BEFORE_LABEL = re.compile(rf"([=!]=|%in%) (\w*\(({QUOTED}\d+, )*)?$")


def _dotted(name: str) -> str:
    """Return a name as R's `read.csv` spells it, in lower case."""
    return re.sub(r"\W", ".", name).casefold()


class ExpressionReader:
    """Turns the trees of `formula` into expressions on the columns that have `attributes`."""

    def __init__(self, formula: Formula, attributes: Sequence[Attribute], source: str) -> None:
        self.formula, self.attributes, self.source = formula, attributes, source
        self.names = [attribute.name for attribute in attributes]

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    def _find(self, name: str) -> int | None:
        """Return the index of the column with this name, or of the only one with nearly it."""
        if name in self._indices:
            return self._indices[name]
        [index] = match_texts([name], self.names)
        dotted = [i for i, other in enumerate(self.names) if _dotted(other) == name.casefold()]
        return dotted[0] if index is None and len(dotted) == 1 else index

    def _index(self, name: str) -> int:
        if (index := self._find(name)) is not None:
            return index
        remedy = did_you_mean(
            name,
            self.names,
            f"besides any --ignore and --weight-column, there are {quote_list(self.names)}",
        )
        for whole in self.names:
            if name in whole and whole in self.formula.text and whole not in self.formula.names:
                remedy = f"; write {quote(whole)} in quotes or backticks"
        raise DataError(f"the formula names {quote(name)}, which is no column{remedy}", self.source)

    def text(self, node: ast.AST) -> str:
        """Return an expression as R prints it, with each column's name as the data has it."""
        code = printed(node)

        def spell(match: re.Match[str]) -> str:
            name = self.formula.spelled(match[0])
            is_column = not re.match(r"\(|=(?!=)", code[match.end() :]) and name not in TRUTHS
            index = self._find(name) if is_column else None
            is_quoted = match[0].startswith(QUOTED)
            if is_quoted and (index is None or _BEFORE_LABEL.search(code, 0, match.start())):
                return f'"{name}"'
            return name if index is None else self.names[index]

        return ALIAS.sub(spell, code)

    def _column(self, index: int) -> Expression:
        return Expression(operator="column", text=self.names[index], value=index)

    def _word(self, node: ast.expr) -> str:
        """Return an expression as the user spelled its names."""
        return self.formula.spelled(printed(node))

    def _column_index(self, node: ast.expr) -> int | None:
        """Return the index of the column that `node` is, also inside patsy's `Q`, or else None."""
        if isinstance(node, ast.Call) and self._function(node) == "Q":
            node = self._arguments(node, "name")["name"]
        if not isinstance(node, ast.Name):
            return None
        if node.id == DOT:
            raise self.formula.error("the . stands for terms, so it cannot be in a function")
        name = self._word(node)
        return self._find(name) if name in _CONSTANTS else self._index(name)

    def _function(self, node: ast.Call) -> str:
        name = self.formula.spelled(node.func.id) if isinstance(node.func, ast.Name) else ""
        return re.sub(r"^(np\.|numpy\.|as\.(?=factor))", "", name)

    def _varying(self, node: ast.expr) -> Expression:
        if not (expression := self._numbers(node)).indices:
            raise self.formula.error(f"{quote(self.text(node))} has no column in it")
        return expression

    def _numbers(self, node: ast.expr) -> Expression:
        """Return the expression of `node`, all of whose columns must hold numbers."""
        if (index := self._column_index(node)) is not None:
            return self._column_numbers(index)
        expression = self._operation(node)
        if not math.isfinite(expression.value):
            raise self.formula.error(f"{quote(self.text(node))} is not a finite number")
        return expression

    def _column_numbers(self, index: int) -> Expression:
        """Return a column of numbers, or one of TRUE and FALSE as a condition."""
        if (attribute := self.attributes[index]).is_number:
            return self._column(index)
        if attribute.labels and {label.upper() for label in attribute.labels} <= {"TRUE", "FALSE"}:
            labels = tuple(label for label in attribute.labels if label.upper() == "TRUE")
            return LabelTest(text=attribute.name, operands=(self._column(index),), labels=labels)
        cause = f"the formula calculates with it, but it is {attribute.kind}"
        remedy = "write it as it is, or compare it with a label by == or %in%"
        if attribute.labels and None not in map(to_number, attribute.labels):
            remedy = f"read it with --numeric {quote(attribute.name)}"
        raise DataError(f"{cause}; {remedy}", self.source, attribute=attribute.name)

    def _operation(self, node: ast.expr) -> Expression:
        text = self.text(node)
        match node:
            case ast.Constant(value=int() | float() as value):
                return Expression.number(float(str(value)))  # Through text, a huge one is inf.
            case ast.Name():
                return Expression.number(float(_CONSTANTS[self._word(node)]))
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return Expression.of("!", text, self._numbers(operand))
            case ast.UnaryOp(op=op, operand=operand):
                zero = Expression.number(0)
                return Expression.of(SIGNS[type(op)], text, zero, self._numbers(operand))
            case ast.BoolOp(op=op, values=operands):
                return Expression.of(SIGNS[type(op)], text, *map(self._numbers, operands))
            case ast.BinOp(left=left, op=ast.MatMult(), right=right):
                return self._membership(left, right, text)
            case (
                ast.BinOp(left=left, op=op, right=right)
                | ast.Compare(left=left, ops=[op], comparators=[right])
            ) if (sign := SIGNS[type(op)]) != ":":
                if sign in ("==", "!=") and (test := self._label_equality(left, right, text)):
                    return test if sign == "==" else Expression.of("!", text, test)
                return Expression.of(sign, text, self._numbers(left), self._numbers(right))
            case ast.Call():
                return self._call(node, text)
        raise self.formula.error(f"{quote(text)} is not allowed; {ALLOWED}")

    def _membership(self, left: ast.expr, right: ast.expr, text: str) -> Expression:
        """As in R, a missing value is among no items, so the result is never missing."""
        if test := self._label_test(left, self._items(right), text):
            return Expression.of("%in%", text, test, Expression.number(1))
        items = map(Expression.number, self._constants(right))
        return Expression.of("%in%", text, self._numbers(left), *items)

    def _label_equality(self, left: ast.expr, right: ast.expr, text: str) -> Expression | None:
        if _is_quoted(left) and not _is_quoted(right) and self._find(self._word(left)) is None:
            left, right = right, left
        return self._label_test(left, [right], text)

    def _label_test(self, node: ast.expr, items: list[ast.expr], text: str) -> Expression | None:
        """Return the test for the labels `items`, or None unless `node` is a column of labels."""
        index = self._column_index(node)
        if index is None or self.attributes[index].kind not in (Kind.NOMINAL, Kind.STRING):
            return None
        for item in items:
            if not _is_quoted(item) and self._word(item) in self.names:
                cause = f"{text} compares two columns, but labels can only be compared with a label"
                raise self.formula.error(f"{cause} in quotes")
        labels = tuple(self._label(item, self.attributes[index]) for item in items)
        return LabelTest(text=text, operands=(self._column(index),), labels=labels)

    def _call(self, node: ast.Call, text: str) -> Expression:
        name = self._function(node)
        if name in WHOLE_TERMS:
            raise self.formula.error(f"{name}() gives a whole term, so it must be outermost")
        if name not in KNOWN_FUNCTIONS:
            cause = f"there is no function {quote(name or self.text(node.func))}"
            if self._find(name) is not None or any(f"{name}(" in n for n in self.names):
                cause += " (a name with brackets goes in quotes)"
            raise self.formula.error(f"{cause}; {ALLOWED}")
        if name in EXTREMES:
            if node.keywords or len(node.args) < 2:
                raise self.formula.error(f"{quote(text)} does not fit {name}(x, y, ...)")
            return Expression.of(name, text, *map(self._numbers, node.args))
        arguments = self._arguments(node, "x", *(["base"] if name == "log" else []))
        operand = (self._varying if name == "scale" else self._numbers)(arguments["x"])
        if name == "I":
            return operand
        result = Expression.of(name, text, operand)
        if "base" not in arguments:
            return result
        if (base := self._constant(arguments["base"])) <= 0 or base == 1:
            raise self.formula.error(f"the base in {text} must be above 0, and not 1")
        return Expression.of("/", text, result, Expression.number(math.log(base)))

    def _arguments(self, node: ast.Call, *names: str) -> dict[str, ast.expr]:
        """Return a call's arguments by their `names`, of which the first is required."""
        given = {self.formula.spelled(word.arg or ""): word.value for word in node.keywords}
        free = [name for name in names if name not in given]
        found = dict(zip(free, node.args, strict=False)) | given
        is_whole = len(found) == len(node.args) + len(node.keywords)
        if not is_whole or names[0] not in found or found.keys() - set(names):
            usage = f"{self._function(node)}({', '.join(names)})"
            raise self.formula.error(f"{quote(self.text(node))} does not fit {usage}")
        return found

    def _constant(self, node: ast.expr) -> float:
        is_unknown = isinstance(node, ast.Name) and self._word(node) not in _CONSTANTS
        if is_unknown or (expression := self._numbers(node)).indices:
            raise self.formula.error(f"{quote(self.text(node))} stands where a number must")
        return expression.value

    def _items(self, node: ast.expr | None) -> list[ast.expr]:
        """Return the items of `c(1, 2)`, `(1, 2)`, `1:3` or `seq(0, 9, 3)`, or `node` alone."""
        match node:
            case ast.Call(args=[_, *_] as items, keywords=[]) if self._function(node) == "c":
                return [part for item in items for part in self._items(item)]
            case ast.Call() if self._function(node) == "seq":
                return self._sequence(node, self._arguments(node, "from", "to", "by"))
            case ast.BinOp(left=first, op=ast.Mod(), right=last):
                return self._sequence(node, {"from": first, "to": last})
        return node.elts if isinstance(node, ast.Tuple) else [node] if node else []

    def _sequence(self, node: ast.expr, arguments: dict[str, ast.expr]) -> list[ast.expr]:
        given = {name: self._constant(value) for name, value in arguments.items()}
        first, last, step = given["from"], given.get("to", math.nan), given.get("by", 1)
        if not (step and 0 <= (steps := (last - first) / step) <= MAX_ITEMS):
            raise self.formula.error(f"{self.text(node)} must reach its end in {MAX_ITEMS} steps")
        # An end that is missed by a rounding error counts as reached.
        return list(map(ast.Constant, (first + step * np.arange(int(steps + 1e-10) + 1)).tolist()))

    def _constants(self, node: ast.expr | None) -> list[float]:
        """Return the numbers among the `_items` of `node`, which may be infinite."""
        words = ((item, self._word(item)) for item in self._items(node))
        return [float(w) if w in ("Inf", "-Inf") else self._constant(item) for item, w in words]

    def _label(self, node: ast.expr, attribute: Attribute, what: str = "label") -> str:
        """Return the label of `attribute` that `node` names, as the data spells it."""
        is_text = isinstance(node, ast.Name)
        text = self._word(node) if is_text else format_shortest(self._constant(node))
        if not attribute.is_nominal:
            number = to_number(text) if attribute.is_number else None
            return text if number is None else format_shortest(number)
        [index] = match_texts([text], attribute.labels)
        if index is None:
            raise unknown_label_error(attribute.name, what, text, attribute.labels, self.source)
        return attribute.labels[index]


def _is_quoted(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and node.id.startswith(QUOTED)


def unknown_label_error(
    name: str, what: str, label: str, labels: Sequence[str], source: str
) -> DataError:
    """Return the error for a `label` that the column or factor `name` does not have."""
    remedy = did_you_mean(label, labels, f"it has {quote_list(labels)}")
    return DataError(f"no row has the {what} {quote(label)}{remedy}", source, None, name)
