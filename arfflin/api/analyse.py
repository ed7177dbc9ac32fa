"""The way to compare an experiment's learners, from Python and from the command line."""

from typing import Any

from arfflin.core.measure import Measure
from arfflin.experiment.analysis import Analysis, AnalysisOptions, compare_learners
from arfflin.experiment.columns import column_of
from arfflin.experiment.records import Records
from arfflin.report.analysis.formats import rendered
from arfflin.report.analysis.sheet import sheets_of


class PrintableAnalysis(Analysis):
    """An analysis that prints as Weka's tables, and shows itself as a page in a notebook."""

    def text(self, format: str = "text", *, whole_page: bool = True, **style: Any) -> str:
        """Return the analysis as "text", "csv", "markdown", "latex", "json" or "html".

        `deviations=True` adds standard deviations to the means, and `decimals` fixes their
        precision. Without `whole_page`, HTML is a fragment for a notebook.
        """
        sheets = sheets_of(self, **style)
        if format != "html":
            return rendered(self, sheets, format)
        from arfflin.report.html.analysis_page import analysis_page  # It needs matplotlib.

        return analysis_page(sheets, whole_page)

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return self.text("html", whole_page=False)


def analyse(
    results: Any, *, metric: Any = None, base: int | str = 1, **options: Any
) -> PrintableAnalysis:
    """Compare the learners in the results of an experiment, ours or Weka's.

    Parameters:
        results: The path of a results file, a DataFrame or a Dataset.
        metric: A column, or a measure as a name, a class or an object. By default it is accuracy
            for a nominal class and RMSE for a numeric one.
        base: The learner to compare with, by name or by number from 1.
        significance: The level of the tests, 0.05 by default.
        holm: Whether to correct each table's p-values by Holm's method.
        lower_is_better, higher_is_better: Set one to True to give the direction of `metric`.

    Returns:
        An `Analysis`, with a table for each kind of class. It prints as Weka's tables.
    """
    if not isinstance(metric, str | None):
        measure = Measure.from_spec(metric)
        metric, options = (
            column_of(measure),
            {"higher_is_better": measure.higher_is_better} | options,
        )
    if options.get("higher_is_better") is False:
        options.setdefault("lower_is_better", True)
    checked = AnalysisOptions.create({"metric": metric, "base": str(base), **options})
    return PrintableAnalysis(*compare_learners(Records.of(results), checked), checked)
