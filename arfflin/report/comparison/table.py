"""The rows and cells of a table of models, in no format yet."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, NamedTuple

from arfflin.common.errors import UsageError, did_you_mean
from arfflin.diagnostics.compared import ComparedModel
from arfflin.diagnostics.nested_tests import NestedTest, nested_tests
from arfflin.linear.statistics.estimates import INTERCEPT, Estimate

STARS = {"*": 0.05, "**": 0.01, "***": 0.001}
STATISTICS = {
    "response": "Response",
    "positive_class": "Positive class",
    "learner": "Learner",
    "family": "Family",
    "offset": "Offset",
    "errors": "Standard errors",
    "rows": "Rows",
    "r2": "R²",
    "adjusted_r2": "Adjusted R²",
    "deviance": "Deviance",
    "log_likelihood": "Log-likelihood",
    "aic": "AIC",
    "bic": "BIC",
}
_ERRORS = {"hc3": "HC3", "cluster": "clustered", "newey-west": "Newey-West", "quasi": "scaled"}
_TESTS = {"likelihood ratio": "LR", "Wald chi-squared": "Wald"}


class Cell(NamedTuple):
    """The text of a cell, and the stars or the closing bracket that hang beside its last digit."""

    text: str = ""
    mark: str = ""
    is_number: bool = False


class Row(NamedTuple):
    """A row's name and its cell for each model. A heading has no cells."""

    name: str
    cells: Sequence[Cell] = ()


@dataclass(frozen=True, repr=False)
class ModelTable:
    """Some models side by side.

    Attributes:
        models: One for each column.
        digits: The number of decimals of the estimates.
        omit: The terms or variables whose rows are left out. `*` stands for any text.
    """

    models: Sequence[ComparedModel]
    digits: int
    omit: Sequence[str]

    @property
    def names(self) -> list[str]:
        """The headings of the columns."""
        return [model.name for model in self.models]

    @cached_property
    def tests(self) -> list[NestedTest]:
        """The test of each model against the one before it."""
        return nested_tests(self.models)

    @cached_property
    def keys(self) -> list[tuple[str, str]]:
        """The class and term of each coefficient that is shown, with each intercept last."""
        keys = list(dict.fromkeys(key for model in self.models for key in model.coefficients))
        for pattern in self.omit:
            if not any(is_named(term, pattern) for _, term in keys):
                remedy = did_you_mean(pattern, [t for _, t in keys], "name a row of the table")
                raise UsageError(f"no model has a term {pattern!r} to omit{remedy}")
        classes = list(dict.fromkeys(label for label, _ in keys))
        shown = (key for key in keys if not any(is_named(key[1], p) for p in self.omit))
        return sorted(shown, key=lambda key: (classes.index(key[0]), key[1] == INTERCEPT))

    @cached_property
    def sections(self) -> list[list[Row]]:
        """The rows between rules: each class's estimates, the statistics, and any tests."""
        classes: dict[str, list[Row]] = {}
        for label, term in self.keys:
            pairs = [self._cells(model.coefficients.get((label, term))) for model in self.models]
            estimates, errors = zip(*pairs, strict=True)
            rows = classes.setdefault(label, [Row(label)] if label else [])
            rows.append(Row("Intercept" if term == INTERCEPT else term, estimates))
            rows += [Row("", errors)] if any(cell.text for cell in errors) else []
        facts = [
            Row(title, [self._statistic(key, model.statistics.get(key)) for model in self.models])
            for key, title in STATISTICS.items()
        ]
        columns = [[Cell()] * 4, *map(self._test_cells, self.tests)]
        titles = "Test against previous", "Degrees of freedom", "Statistic", "p"
        tests = list(map(Row, titles, zip(*columns, strict=True)))
        below = [[r for r in rows if any(c.text for c in r.cells)] for rows in (facts, tests)]
        return [*classes.values(), *filter(None, below)]

    def _cells(self, row: Estimate | None) -> tuple[Cell, Cell]:
        if row is None:
            return Cell(), Cell()
        estimate = Cell(_number(row.estimate, self.digits), _stars(row.p), True)
        error = _number(row.standard_error, self.digits)
        return estimate, Cell(f"({error}", ")", True) if error else Cell()

    def _statistic(self, key: str, value: Any) -> Cell:
        if isinstance(value, float):
            digits = self.digits if key.endswith("r2") else min(self.digits, 1)
            return Cell(f"{value:z.{digits}f}" if math.isfinite(value) else "", is_number=True)
        return Cell(_ERRORS.get(value, value) if key == "errors" and value else str(value or ""))

    def _test_cells(self, test: NestedTest) -> list[Cell]:
        if test.test is None or test.statistic is None or test.p is None:
            return [Cell()] * 4
        df = ", ".join(str(each) for each in (test.df, test.denominator_df) if each)
        statistic = Cell(_number(test.statistic, self.digits), _stars(test.p), True)
        p = "<0.001" if test.p < 0.001 else f"{test.p:.3f}"
        return [Cell(_TESTS.get(test.test, test.test)), Cell(df), statistic, Cell(p)]


def is_named(term: str, pattern: str) -> bool:
    """Tell whether `pattern` names `term`, or a variable that it is a label or a column of."""
    if pattern == term or fnmatchcase(term, pattern.replace("[", "[[]")):
        return True
    if term == INTERCEPT:
        return pattern.lower() == "intercept"
    name = re.escape(pattern)
    variable = rf"{name}(=|:|$|(?<=\))[.\[]?\d)|(factor|C|relevel|cut|poly|bs|ns)\({name}[,)]"
    return bool(re.search(f"(^|:)({variable})", term))


def _stars(p: float) -> str:
    return "*" * sum(p < level for level in STARS.values())


def _number(value: float, digits: int) -> str:
    """Return `value` with `digits` decimals, or to two figures where those would show only 0."""
    if not math.isfinite(value):
        return ""
    text = f"{value:z.{digits}f}"
    if abs(value) >= 1e12:
        return f"{value:.{digits}e}"
    return f"{value:.2g}" if value and not float(text) else text
