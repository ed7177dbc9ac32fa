"""Reading a formula's names and function calls as variables, for the columns of some data."""

import ast
import math
import re
from collections.abc import Callable, Sequence
from functools import cached_property

from arfflin.common.errors import DataError, UsageError, did_you_mean, quote, quote_list
from arfflin.common.text import format_shortest
from arfflin.data.attribute import Attribute
from arfflin.data.schema import match_texts, to_number
from arfflin.formula.expressions import FUNCTIONS, Expression
from arfflin.formula.syntax import ALIAS, DOT, Formula
from arfflin.formula.variables import Factor, Offset, Polynomial, Spline, Variable

MAX_DEGREE = 50
MAX_SPLINES = 1000
WHOLE_TERMS = ("poly", "bs", "factor", "C", "relevel", "offset")
"""The functions that give a whole term, and so cannot be inside another."""
KNOWN_FUNCTIONS = (*FUNCTIONS, "scale", "I", *WHOLE_TERMS)
ALLOWED = f"a formula has columns, numbers, arithmetic in I(), and {', '.join(KNOWN_FUNCTIONS)}"

_SIGNS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^",
    ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!=",
}  # fmt: skip
_TRUTHS = {"TRUE": True, "True": True, "T": True, "FALSE": False, "False": False, "F": False}


def _dotted(name: str) -> str:
    """Return a name as R's `read.csv` spells it, in lower case."""
    return re.sub(r"\W", ".", name).casefold()


class VariableReader:
    """Turns the expressions of `formula` into variables of the columns that have `attributes`."""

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
        code = ast.unparse(node).replace(" ** ", "^").replace(" / ", "/")

        def spell(match: re.Match[str]) -> str:
            name = self.formula.spelled(match[0])
            is_column = not re.match(r"\(|=(?!=)", code[match.end() :]) and name not in _TRUTHS
            index = self._find(name) if is_column else None
            return name if index is None else self.names[index]

        return ALIAS.sub(spell, code)

    def column(self, index: int) -> Variable:
        """Return the column at `index` as a variable: a factor, if it holds labels or text."""
        attribute = self.attributes[index]
        source = Expression(operator="column", text=attribute.name, value=index)
        return (Variable if attribute.is_number else Factor)(name=attribute.name, source=source)

    def variable(self, node: ast.expr) -> Variable:
        """Return the variable of a name, of a call, or of arithmetic."""
        if (index := self._column_index(node)) is not None:
            return self.column(index)
        readers: dict[str, Callable[[ast.Call], Variable]] = {
            "poly": self._polynomial,
            "bs": self._spline,
            "offset": self._offset,
            **dict.fromkeys(("factor", "C", "relevel"), self._factor),
        }
        if isinstance(node, ast.Call) and (reader := readers.get(self._function(node))):
            return reader(node)
        return Variable(name=self.text(node), source=self._varying(node))

    def _column_index(self, node: ast.expr) -> int | None:
        """Return the index of the column that `node` is, also inside patsy's `Q`, or else None."""
        if isinstance(node, ast.Call) and self._function(node) == "Q":
            node = self._arguments(node, "name")["name"]
        if not isinstance(node, ast.Name):
            return None
        if node.id == DOT:
            raise self.formula.error("the . stands for terms, so it cannot be in a function")
        return self._index(self.formula.spelled(node.id))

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
            if not (attribute := self.attributes[index]).is_number:
                cause = f"the formula calculates with it, but it is {attribute.kind}"
                remedy = "write it as it is, which gives a column for each label but the reference"
                if None not in map(to_number, attribute.labels):
                    remedy = f"read it with --numeric {quote(attribute.name)}"
                raise DataError(f"{cause}; {remedy}", self.source, attribute=attribute.name)
            return self.column(index).source
        expression = self._operation(node)
        if not math.isfinite(expression.value):
            raise self.formula.error(f"{quote(self.text(node))} is not a finite number")
        return expression

    def _operation(self, node: ast.expr) -> Expression:
        text = self.text(node)
        match node:
            case ast.Constant(value=int() | float() as value):
                return Expression.number(float(str(value)))  # Through text, a huge one is inf.
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                zero = Expression.number(0)
                symbol = "-" if isinstance(sign, ast.USub) else "+"
                return Expression.of(symbol, text, zero, self._numbers(operand))
            case (
                ast.BinOp(left=left, op=op, right=right)
                | ast.Compare(left=left, ops=[op], comparators=[right])
            ) if type(op) in _SIGNS:
                operands = self._numbers(left), self._numbers(right)
                return Expression.of(_SIGNS[type(op)], text, *operands)
            case ast.Call():
                return self._call(node, text)
        raise self.formula.error(f"{quote(text)} is not allowed; {ALLOWED}")

    def _call(self, node: ast.Call, text: str) -> Expression:
        name = self._function(node)
        if name in WHOLE_TERMS:
            raise self.formula.error(f"{name}() gives a whole term, so it must be outermost")
        if name not in KNOWN_FUNCTIONS:
            cause = f"there is no function {quote(name or self.text(node.func))}"
            if self._find(name) is not None or any(f"{name}(" in n for n in self.names):
                cause += " (a name with brackets goes in quotes)"
            raise self.formula.error(f"{cause}; {ALLOWED}")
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
        if isinstance(node, ast.Name) or (expression := self._numbers(node)).indices:
            raise self.formula.error(f"{quote(self.text(node))} stands where a number must")
        return expression.value

    def _whole(self, node: ast.expr | None, what: str, low: int, high: int, default: int) -> int:
        value = default if node is None else self._constant(node)
        if value % 1 or not low <= value <= high:
            raise self.formula.error(f"{what} must be a whole number from {low} to {high}")
        return int(value)

    def _offset(self, node: ast.Call) -> Offset:
        return Offset(name=self.text(node), source=self._varying(self._arguments(node, "x")["x"]))

    def _polynomial(self, node: ast.Call) -> Polynomial:
        arguments = self._arguments(node, "x", "degree", "raw")
        is_raw = _TRUTHS.get(self.text(arguments["raw"])) if "raw" in arguments else False
        if is_raw is None:
            raise self.formula.error("raw must be TRUE or FALSE")
        return Polynomial(
            name=self.text(node),
            source=self._varying(arguments["x"]),
            degree=self._whole(arguments.get("degree"), "the degree of poly", 1, MAX_DEGREE, 1),
            is_raw=is_raw,
        )

    def _spline(self, node: ast.Call) -> Spline:
        arguments = self._arguments(node, "x", "df", "knots", "degree")
        degree = self._whole(arguments.get("degree"), "the degree of bs", 1, 10, 3)
        knots = tuple(sorted(set(map(self._constant, self._items(arguments.get("knots"))))))
        df = self._whole(arguments.get("df"), "df", degree, MAX_SPLINES, degree + len(knots))
        if knots and df != degree + len(knots):
            raise self.formula.error("bs takes df or knots, not both")
        source = self._varying(arguments["x"])
        return Spline(name=self.text(node), source=source, degree=degree, df=df, inner_knots=knots)

    def _items(self, node: ast.expr | None) -> list[ast.expr]:
        """Return the items of R's `c(1, 2)` or of `(1, 2)`, or else `node` alone."""
        if isinstance(node, ast.Call) and self._function(node) == "c" and not node.keywords:
            return node.args
        return node.elts if isinstance(node, ast.Tuple) else [node] if node else []

    def _factor(self, node: ast.Call) -> Factor:
        second = {"C": ["contrast"], "relevel": ["ref"]}.get(self._function(node), [])
        arguments = self._arguments(node, "x", *second)
        inner = self.variable(arguments["x"])
        if not isinstance(inner, Factor) and type(inner) is not Variable:
            raise self.formula.error(f"{inner.name} gives several columns, so it is no factor")
        factor = Factor(name=inner.name, source=inner.source)
        reference = arguments.get("ref") or self._treatment_base(arguments.get("contrast"))
        if reference is not None:
            return factor.changed(reference=self._label(reference, factor))
        if second == ["ref"]:
            raise self.formula.error('relevel needs the reference, as in relevel(x, ref="b")')
        return inner if isinstance(inner, Factor) else factor

    def _treatment_base(self, node: ast.expr | None) -> ast.expr | None:
        """Return the label in `Treatment("b")` or `contr.treatment(base="b")`, if there is one."""
        if node is None:
            return None
        function = self._function(node) if isinstance(node, ast.Call) else self.text(node)
        if function not in ("Treatment", "contr.treatment"):
            raise self._contrast_error()
        if not isinstance(node, ast.Call) or not (node.args or node.keywords):
            return None
        name = "reference" if function == "Treatment" else "base"
        return self._arguments(node, name)[name]

    def _contrast_error(self) -> UsageError:
        return self.formula.error('the only contrast is a reference, as in C(x, Treatment("b"))')

    def _label(self, node: ast.expr, factor: Factor) -> str:
        """Return the label of `factor` that `node` names, as the data spells it."""
        is_text = isinstance(node, ast.Name)
        text = self.formula.spelled(ast.unparse(node)) if is_text else ""
        number = to_number(text) if is_text else self._constant(node)
        text = text if is_text else format_shortest(number or 0.0)
        attribute = self.attributes[factor.source.indices[0]]
        if not attribute.is_nominal:
            return format_shortest(number) if attribute.is_number and number is not None else text
        [index] = match_texts([text], attribute.labels)
        if index is None:
            raise unknown_reference_error(factor.name, text, attribute.labels, self.source)
        return attribute.labels[index]


def unknown_reference_error(name: str, label: str, labels: Sequence[str], source: str) -> DataError:
    """Return the error for a reference `label` that the factor `name` does not have."""
    remedy = did_you_mean(label, labels, f"it has {quote_list(labels)}")
    return DataError(f"no row has the reference label {quote(label)}{remedy}", source, None, name)
