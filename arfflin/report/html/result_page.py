"""A run's result as one page."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from arfflin.common.errors import ArfflinError, pluralize
from arfflin.common.files import PathLike, atomic_write, write_text
from arfflin.common.paths import require_given
from arfflin.common.text import format_p_value, format_statistic
from arfflin.core.measure import Measure, with_class_name
from arfflin.diagnostics.diagnose import Diagnostics
from arfflin.diagnostics.fit import Fit
from arfflin.evaluation.measures import BUILT_IN
from arfflin.evaluation.result import Evaluation, Result
from arfflin.linear.statistics.significance import Estimate
from arfflin.linear.statistics.significance_text import remarks
from arfflin.report.held_out import fold_rows
from arfflin.report.html.classification_pictures import classification_pictures
from arfflin.report.html.drawing import Picture, short_labels
from arfflin.report.html.effects import Effect, effects_of
from arfflin.report.html.importance_picture import importance_picture
from arfflin.report.html.path_pictures import path_pictures
from arfflin.report.html.regression_pictures import regression_pictures
from arfflin.report.html.templates import rendered
from arfflin.report.html.tree_picture import tree_pictures
from arfflin.report.text import TESTED, Contents, report

MAX_REPORT_CHARACTERS = 300_000
MAX_TABLE_ROWS = 300
REGRESSION_HEADLINES = ("r2", "rmse", "mae", "correlation")
CLASSIFICATION_HEADLINES = ("accuracy", "kappa", "weighted_roc_area")


@dataclass(frozen=True)
class ResultPage:
    """The page of a `result`, whose text report has the parts in `contents`."""

    result: Result
    contents: Contents = Contents()  # noqa: RUF009

    @cached_property
    def _diagnostics(self) -> Diagnostics | None:
        result = self.result
        fit = Fit.of(result.model, result.data) if "training" in result.evaluations else None
        return Diagnostics.of(fit) if fit else None

    @property
    def _tested(self) -> str:
        name, title = list(self.result.evaluations)[-1], self.result.main.title
        is_special = name == "cross_validation" and title.startswith("Cross-validation ")
        return f"under c{title[1:]}" if is_special else TESTED[name]

    @cached_property
    def pictures(self) -> list[Picture]:
        """The plots that suit the kind of class and the model."""
        result, importance = self.result, self.result.main.importance
        further = [importance_picture(importance)] if importance and importance.names else []
        trees = tree_pictures(result.model)
        if result.data.target.is_nominal:
            return [*trees, *classification_pictures(result, self._tested), *further]
        pictures = regression_pictures(result, self._diagnostics, self._tested)
        return [*trees, *pictures, *path_pictures(result), *further]

    def html(self, whole_page: bool = True) -> str:
        """Return the page's HTML, or only a fragment for a notebook unless `whole_page`."""
        result, diagnostics = self.result, self._diagnostics
        effects = effects_of(diagnostics) if diagnostics else []
        text = report(result, self.contents).strip()
        if len(text) > MAX_REPORT_CHARACTERS:
            half = MAX_REPORT_CHARACTERS // 2
            text = f"{text[:half]}\n\n[The middle is left out of this page.]\n\n{text[-half:]}"
        return rendered(
            "result.html",
            whole_page=whole_page,
            title=f"{type(result.learner).__name__} on {result.data.relation}",
            command=str(result.learner),
            rows=pluralize(len(result.data), "row"),
            predictors=pluralize(len(result.model.schema.predictors), "predictor"),
            target=result.data.target.name,
            tested=self._tested,
            headlines=_headlines(result.main),
            notes=[note[:1].upper() + note[1:1000] for note in result.notes[:30]],
            pictures=self.pictures,
            folds=self._fold_table(),
            diagnostics=diagnostics,
            coefficients=_coefficient_table(diagnostics, effects) if diagnostics else None,
            remarks=_remarks(diagnostics, effects) if diagnostics else [],
            influence=diagnostics.influence_table()
            if diagnostics and diagnostics.influential
            else None,
            format_statistic=format_statistic,
            format_p_value=format_p_value,
            report=text,
        )

    def _fold_table(self) -> list[list[str]]:
        """Return any table of the folds, which for very many has only their mean and spread."""
        main = self.result.main
        rows = fold_rows(main) if self.contents.per_fold and main.splits else []
        return rows if len(rows) <= MAX_TABLE_ROWS else [rows[0], *rows[-2:]]

    def write(self, path: PathLike) -> None:
        """Write the page to the file `path`."""
        write_text(path, self.html())

    def write_plots(self, folder: PathLike) -> None:
        """Write each plot as a PNG file in `folder`, which is created if necessary."""
        require_given(folder)
        try:
            Path(folder).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ArfflinError(f"cannot make the folder {folder}: {error.strerror}") from None
        for picture in self.pictures:
            with atomic_write(Path(folder, f"{picture.name}.png")) as file:
                file.write(picture.png())


def _headlines(evaluation: Evaluation) -> list[tuple[str, str]]:
    """Return the title and value of the usual measures, and of those that were asked for."""
    is_nominal = evaluation.data.target.is_nominal
    names, digits = (CLASSIFICATION_HEADLINES, 3) if is_nominal else (REGRESSION_HEADLINES, 4)
    lines = [
        _headline(evaluation, BUILT_IN[name], evaluation.score(name), digits) for name in names
    ]
    if is_nominal and evaluation.has_baseline:
        lines.insert(1, ("ZeroR's percent correct", f"{evaluation.baseline_accuracy:.1%}"))
    return lines + [
        _headline(evaluation, measure, evaluation.scores[name], digits)
        for name, measure in evaluation.further.items()
        if name not in names
    ]


def _headline(
    evaluation: Evaluation, measure: Measure, value: float, digits: int
) -> tuple[str, str]:
    title = measure.title or measure.column.replace("_", " ") or str(measure)
    title = with_class_name(title, measure, evaluation.data.target)
    return title, f"{value:.1%}" if measure.is_fraction else format_statistic(value, digits)


def _coefficient_table(diagnostics: Diagnostics, effects: list[Effect]) -> list[list[str]]:
    tests = diagnostics.inference
    level, mark = f"{tests.confidence:.0%}", "*" if tests.caveats else ""
    error = "HC3 error" if tests.robust else "Standard error"
    rows = [["Term", "Estimate", error, "t", f"p{mark}", f"{level} from", "to", "VIF"]]
    names = short_labels([effect.name for effect in effects[:MAX_TABLE_ROWS]], 200)
    for name, effect in zip(names, effects, strict=False):
        vif = format_statistic(diagnostics.vif[effect.name], 3) if effect.is_term else ""
        rows.append([name, *_estimate_cells(effect.estimate), vif])
    if tests.intercept:
        rows.append(["(intercept)", *_estimate_cells(tests.intercept), ""])
    return rows


def _estimate_cells(e: Estimate | None) -> list[str]:
    if e is None:
        return ["0", "reference", "", "", "", ""]
    return [
        format_statistic(e.estimate, 5),
        format_statistic(e.standard_error, 4),
        format_statistic(e.t, 3),
        format_p_value(e.p),
        format_statistic(e.lower, 4),
        format_statistic(e.upper, 4),
    ]


def _remarks(diagnostics: Diagnostics, effects: list[Effect]) -> list[str]:
    """Return sentences that say how to read the coefficient table, and what it leaves out."""
    sentences = []
    if any(effect.terms and not effect.is_term for effect in effects):
        sentences.append(
            "A label's estimate is its difference from the reference: the sum of the terms that "
            "hold it in the equation below. Labels that the model does not tell apart share one."
        )
    if len(effects) > MAX_TABLE_ROWS:
        left_out = pluralize(len(effects) - MAX_TABLE_ROWS, "further row")
        sentences.append(f"The table leaves out {left_out}; --format json has every coefficient.")
    return sentences + remarks(diagnostics.inference)


def write_plots(result: Result, folder: PathLike) -> None:
    """Write the pictures of `result` as PNG files in `folder`."""
    ResultPage(result).write_plots(folder)
