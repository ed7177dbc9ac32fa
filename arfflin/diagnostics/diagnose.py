"""All the diagnostics of a linear regression, each with its reading in plain words."""

import textwrap
from dataclasses import asdict, astuple
from typing import Any

from arfflin.common.errors import UsageError
from arfflin.common.text import format_statistic, format_table
from arfflin.core.model import Model
from arfflin.core.model_summary import significance_of
from arfflin.core.training import require_training
from arfflin.data.dataset import Dataset
from arfflin.data.identifiers import identifier_note
from arfflin.data.rows import as_dataset
from arfflin.diagnostics.fit import Fit
from arfflin.diagnostics.readings import Reading, interpret
from arfflin.diagnostics.summary import DiagnosticSummary
from arfflin.evaluation.result import Result
from arfflin.linear.statistics.equation_text import largest_terms
from arfflin.linear.statistics.significance_text import significance_text


class Diagnostics(DiagnosticSummary):
    """The diagnostic statistics with their interpretation. It prints as a report."""

    @property
    def readings(self) -> list[Reading]:
        """The interpretation of each statistic, in the order of the report."""
        return interpret(self)

    def as_dict(self) -> dict[str, Any]:
        """Return the statistics and their interpretations, under their keys in JSON."""
        moments = {"skewness": self.skewness, "kurtosis": self.kurtosis}
        return {
            "response": self.fit.view.data.target.name,
            "inference": self.inference.as_dict(),
            "vif": self.vif,
            "condition_number": self.condition_number,
            "scaled_condition_number": self.scaled_condition_number,
            "jarque_bera": asdict(self.jarque_bera) | moments,
            "breusch_pagan": asdict(self.breusch_pagan),
            "overdispersion": asdict(self.overdispersion),
            "hosmer_lemeshow": asdict(self.hosmer_lemeshow),
            "durbin_watson": self.durbin_watson,
            "influential": list(map(asdict, self.influential)),
            "leverage_one_rows": list(self.leverage_one_rows),
            "leave_one_out": {
                "mse": self.leave_one_out_mse,
                "rmse": self.leave_one_out_rmse,
                "exact": not self.inference.caveats,
            },
            "readings": {reading.name: reading.explanation for reading in self.readings},
        }

    def influence_table(self) -> list[list[str]]:
        """Return the cells of the table of influential rows, with the headings first."""
        rows = [
            [str(row), *(format_statistic(value, 4) for value in values)]
            for row, *values in map(astuple, self.influential)
        ]
        return [["Row", "Leverage", "Studentised residual", "Cook's distance"], *rows]

    def __repr__(self) -> str:
        parts = ["=== Diagnostics ===", *filter(None, [self.fit.scale_remark])]
        if not self.fit.view.shows_significance:
            parts.append(significance_text(self.inference))
        for reading in self.readings:
            explanation = textwrap.fill(
                reading.explanation, 88, initial_indent="  ", subsequent_indent="  "
            )
            parts.append(f"{reading.name}: {reading.value}\n{explanation}")
        if self.vif:
            factors = list(self.vif.values())
            shown, cut = largest_terms(list(self.vif), factors)
            rows = [[name, format_statistic(factors[index], 4)] for index, name in shown.items()]
            parts += [format_table([["Variance inflation", "VIF"], *rows]), *filter(None, [cut])]
        if self.influential:
            parts.append("Most influential rows\n" + format_table(self.influence_table(), left=()))
        return "\n\n".join(parts) + "\n"


def diagnose(fitted: Result | Model, data: Dataset | None = None) -> Diagnostics:
    """Return the diagnostics of a linear or generalised linear model. Others are refused.

    Parameters:
        fitted: A result of `evaluate`, or a fitted model.
        data: With a model, the Dataset or DataFrame that it was fitted on.
    """
    return Diagnostics.of(training_fit(fitted, data))


def training_fit(fitted: Result | Model, data: Dataset | None) -> Fit:
    """Return a linear model on its training rows, or raise `UsageError`; see `diagnose`."""
    model, data = (fitted.model, fitted.data) if isinstance(fitted, Result) else (fitted, data)
    training, data = require_training(model), None if data is None else as_dataset(data)
    if (
        data is None
        or len(data.names) < len(model.schema.attributes)
        or model.schema.apply(data).fingerprint != training.provenance.hash
    ):
        raise UsageError(
            "diagnostics need the rows that the model was fitted on; give them with -t"
        )
    if (fit := Fit.of(model, data)) is None:
        if model.schema.identifiers and not model.schema.predictors:
            cause = f"the model is ZeroR's, since it {identifier_note(model.schema.identifiers)}"
            raise UsageError(f"--diagnostics is for linear regressions, and {cause}")
        if (tests := significance_of(model)) and len(tests.equations) > 1:
            raise UsageError("--diagnostics is for two classes; choose one with --positive")
        raise UsageError(
            f"--diagnostics is for linear models that were fitted on the rows as they are, "
            f"with fewer terms than rows, which {training.learner} does not give; "
            "try LeastSquares, GLM or Logistic --odds-ratios"
        )
    return fit
