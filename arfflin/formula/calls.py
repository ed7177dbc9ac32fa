"""Reading a formula's names and function calls as variables, for the columns of some data."""

import ast
from collections.abc import Callable, Sequence

import numpy as np

from arfflin.common.errors import DataError, UsageError, pluralize
from arfflin.data.attribute import Attribute
from arfflin.formula.arithmetic import MAX_ITEMS, TRUTHS, ExpressionReader, unknown_label_error
from arfflin.formula.grammar import is_deeper
from arfflin.formula.labels import MAX_DIGITS, Cut
from arfflin.formula.variables import (
    Condition,
    Factor,
    NaturalSpline,
    Offset,
    Polynomial,
    Spline,
    Variable,
)

MAX_DEGREE = 50
MAX_DEPTH = 100
"""The most levels in the tree of one variable, which is read and worked out by recursion."""


class VariableReader(ExpressionReader):
    """Turns the trees of a formula into variables."""

    def column(self, index: int) -> Variable:
        """Return the column at `index` as a variable: a factor, if it holds labels or text."""
        attribute = self.attributes[index]
        source = self._column(index)
        return (Variable if attribute.is_number else Factor)(name=attribute.name, source=source)

    def variable(self, node: ast.expr) -> Variable:
        """Return the variable of a name, of a call, or of arithmetic."""
        if is_deeper(node, MAX_DEPTH):
            raise self.formula.error(f"a term has over {MAX_DEPTH} operations in a row; split it")
        if (index := self._column_index(node)) is not None:
            return self.column(index)
        readers: dict[str, Callable[[ast.Call], Variable]] = {
            "poly": self._polynomial,
            "bs": self._spline,
            "ns": self._natural_spline,
            "cut": self._cut,
            "offset": self._offset,
            **dict.fromkeys(("factor", "C", "relevel"), self._factor),
        }
        if isinstance(node, ast.Call) and (reader := readers.get(self._function(node))):
            return reader(node)
        source = self._varying(node)
        return (Condition if source.is_condition else Variable)(name=self.text(node), source=source)

    def _whole(self, node: ast.expr | None, what: str, low: int, high: int, default: int) -> int:
        value = default if node is None else self._constant(node)
        if value % 1 or not low <= value <= high:
            raise self.formula.error(f"{what} must be a whole number from {low} to {high}")
        return int(value)

    def _truth(self, arguments: dict[str, ast.expr], name: str, default: bool) -> bool:
        truth = TRUTHS.get(self._word(arguments[name])) if name in arguments else default
        if truth is None:
            raise self.formula.error(f"{name} must be TRUE or FALSE")
        return truth

    def _offset(self, node: ast.Call) -> Offset:
        return Offset(name=self.text(node), source=self._varying(self._arguments(node, "x")["x"]))

    def _polynomial(self, node: ast.Call) -> Polynomial:
        arguments = self._arguments(node, "x", "degree", "raw")
        return Polynomial(
            name=self.text(node),
            source=self._varying(arguments["x"]),
            degree=self._whole(arguments.get("degree"), "the degree of poly", 1, MAX_DEGREE, 1),
            is_raw=self._truth(arguments, "raw", False),
        )

    def _spline(self, node: ast.Call) -> Spline:
        arguments = self._arguments(node, "x", "df", "knots", "degree")
        degree = self._whole(arguments.get("degree"), "the degree of bs", 1, 10, 3)
        knots = tuple(sorted(set(map(self._constant, self._items(arguments.get("knots"))))))
        df = self._whole(arguments.get("df"), "df", degree, MAX_ITEMS, degree + len(knots))
        if knots and df != degree + len(knots):
            raise self.formula.error("bs takes df or knots, not both")
        source = self._varying(arguments["x"])
        return Spline(name=self.text(node), source=source, degree=degree, df=df, inner_knots=knots)

    def _natural_spline(self, node: ast.Call) -> NaturalSpline:
        arguments = self._arguments(node, "x", "df", "knots", "Boundary.knots")
        knots, ends = (
            tuple(sorted(map(self._constant, self._items(arguments.get(name)))))
            for name in ("knots", "Boundary.knots")
        )
        df = self._whole(arguments.get("df"), "df", 1, MAX_ITEMS, 1 + len(knots))
        if knots and df != 1 + len(knots):
            raise self.formula.error("ns takes df or knots, not both")
        if ends and (len(ends) != 2 or ends[0] == ends[1]):
            raise self.formula.error("Boundary.knots must be two numbers, as in c(0, 100)")
        name, source = self.text(node), self._varying(arguments["x"])
        return NaturalSpline(
            name=name, source=source, degree=3, df=df, inner_knots=knots, ends=ends
        )

    def _cut(self, node: ast.Call) -> Factor:
        names = "x", "breaks", "labels", "include.lowest", "right", "dig.lab"
        arguments = self._arguments(node, *names)
        breaks, count = sorted(self._constants(arguments.get("breaks"))), 0
        if len(breaks) == 1:
            what = "the number of intervals"
            breaks, count = (
                [],
                self._whole(self._items(arguments["breaks"])[0], what, 2, MAX_ITEMS, 0),
            )
        elif not breaks or len(set(breaks)) < len(breaks):
            raise self.formula.error("cut needs a number of intervals, or breaks that all differ")
        labels = tuple(map(self._word, self._items(arguments.get("labels"))))
        if labels and not len(labels) == len(set(labels)) == (count or len(breaks) - 1):
            needed = pluralize(count or len(breaks) - 1, "different label")
            raise self.formula.error(f"{self.text(node)} needs {needed}, one for each interval")
        source = Cut(
            text=self.text(node),
            operands=(self._varying(arguments["x"]),),
            count=count,
            breaks=np.array(breaks, dtype=float),
            is_right=self._truth(arguments, "right", True),
            includes_lowest=self._truth(arguments, "include.lowest", False),
            digits=self._whole(arguments.get("dig.lab"), "dig.lab", 1, MAX_DIGITS, 3),
            labels=labels,
        )
        return Factor(name=source.text, source=source)

    def _factor(self, node: ast.Call) -> Factor:
        second = {"C": ["contrast"], "relevel": ["ref"]}.get(self._function(node), [])
        arguments = self._arguments(node, "x", *second)
        inner = self.variable(arguments["x"])
        if isinstance(inner, Polynomial | Spline | Offset):
            raise self.formula.error(f"{inner.name} is a whole term, so it cannot be a factor")
        factor = Factor(name=inner.name, source=inner.source)
        reference = arguments.get("ref") or self._treatment_base(arguments.get("contrast"))
        if reference is not None:
            column = self.attributes[inner.source.indices[0]]
            attribute = column if inner.source.is_column else Attribute(inner.name)
            return factor.changed(reference=self._label(reference, attribute, "reference label"))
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


def unknown_reference_error(name: str, label: str, labels: Sequence[str], source: str) -> DataError:
    """Return the error for a reference `label` that the factor `name` does not have."""
    return unknown_label_error(name, "reference label", label, labels, source)
