"""A model's coefficient table and tests for Python, as DataFrames."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import TYPE_CHECKING, Any

from arfflin.linear.statistics.estimates import JointTest
from arfflin.linear.statistics.significance import Significance
from arfflin.linear.statistics.significance_text import significance_text

if TYPE_CHECKING:
    import pandas as pd


def significance_of(model: object, confidence: float | None = None) -> Significance | None:
    """Return the coefficient table of a model, or of the one `model` that a wrapper holds."""
    if callable(own := getattr(model, "significance", None)):
        return found if isinstance(found := own(confidence), Significance) else None
    inner = getattr(model, "model", None)
    return None if inner is None else significance_of(inner, confidence)


@dataclass(frozen=True, repr=False)
class ModelSummary:
    """It prints as the coefficient table, and has statistics such as `rows`, `r2` and `aic`."""

    significance: Significance

    @property
    def coefficients(self) -> "pd.DataFrame":
        """The coefficient table, by term, and first by class if there are several equations."""
        import pandas as pd

        labels, equations = self.significance.estimates.labels[:-1], self.significance.equations
        tables = []
        for rows in equations:
            table = pd.DataFrame(map(asdict, rows.values()), index=pd.Index(rows, name="term"))
            if labels:
                ratios = ["odds_ratio", "odds_ratio_lower", "odds_ratio_upper"]
                table[ratios] = [row.ratios for row in rows.values()]
            tables.append(table.rename(columns={"t": "z"}) if labels else table)
        return pd.concat(tables, keys=labels, names=["class"]) if len(tables) > 1 else tables[0]

    @property
    def covariance(self) -> "pd.DataFrame":
        """The covariance of the coefficients, under the model's kind of standard errors."""
        import pandas as pd

        index = self.coefficients.index
        matrix = self.significance.estimates.covariance[: len(index), : len(index)]
        return pd.DataFrame(matrix, index=index, columns=index)

    def anova(self) -> "pd.DataFrame":
        """Return the type II test of each attribute and interaction."""
        return _test_frame(self.significance.estimates.anova(), "term")

    def test(self, *hypotheses: str) -> "pd.DataFrame":
        """Return the Wald test of each text such as "a = 2 * b, c = 0", or of those of the fit."""
        texts, estimates = self.significance.asked.hypotheses, self.significance.estimates
        tests = {text: estimates.hypothesis(text) for text in hypotheses or texts}
        return _test_frame(tests, "hypothesis")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "significance" or hasattr(ModelSummary, name):
            raise AttributeError(name)
        return getattr(self.significance, name)

    def __repr__(self) -> str:
        return significance_text(self.significance)


def _test_frame(tests: Mapping[str, JointTest], title: str) -> "pd.DataFrame":
    import pandas as pd

    columns = [field.name for field in fields(JointTest)]
    return pd.DataFrame(map(asdict, tests.values()), pd.Index(tests, name=title), columns)
