"""A run's result as one page."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from arfflin.common.errors import ArfflinError, pluralize
from arfflin.common.files import PathLike, atomic_write, write_text
from arfflin.common.paths import require_given
from arfflin.common.text import format_statistic
from arfflin.core.measure import Measure, with_class_name
from arfflin.core.model_summary import significance_of
from arfflin.diagnostics.diagnose import Diagnostics
from arfflin.diagnostics.fit import Fit
from arfflin.evaluation.measures import BUILT_IN
from arfflin.evaluation.result import Evaluation, Result
from arfflin.linear.statistics.significance import Significance
from arfflin.linear.statistics.significance_text import overall_rows, test_tables
from arfflin.report.held_out import fold_rows
from arfflin.report.html.classification_pictures import classification_pictures
from arfflin.report.html.coefficient_tables import MAX_TABLE_ROWS, odds_table, regression_table
from arfflin.report.html.drawing import Picture
from arfflin.report.html.effect_pictures import effect_pictures
from arfflin.report.html.importance_picture import importance_picture
from arfflin.report.html.interval_pictures import odds_pictures
from arfflin.report.html.path_pictures import path_pictures
from arfflin.report.html.regression_pictures import influence_pictures, regression_pictures
from arfflin.report.html.templates import rendered
from arfflin.report.html.tree_picture import tree_pictures
from arfflin.report.text import TESTED, Contents, report

MAX_REPORT_CHARACTERS = 300_000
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

    @cached_property
    def _tests(self) -> Significance | None:
        """The model's own table, or else that of the diagnostics."""
        own, diagnostics = significance_of(self.result.model), self._diagnostics
        if own and (own.estimates.labels or (diagnostics and not own.inference.not_computed)):
            return own
        return diagnostics.inference if diagnostics else None

    @property
    def tested(self) -> str:
        name, title = list(self.result.evaluations)[-1], self.result.main.title
        is_special = name == "cross_validation" and title.startswith("Cross-validation ")
        return f"under c{title[1:]}" if is_special else TESTED[name]

    @cached_property
    def pictures(self) -> list[Picture]:
        """The plots that suit the kind of class and the model."""
        result, importance = self.result, self.result.main.importance
        further = [importance_picture(importance)] if importance and importance.names else []
        further = [*effect_pictures(result), *further]
        trees = tree_pictures(result.model)
        if result.data.target.is_nominal:
            odds = [*odds_pictures(self._tests)] if self._tests else []
            further = [*influence_pictures(self._diagnostics), *odds, *further]
            return [*trees, *classification_pictures(result, self.tested), *further]
        pictures = regression_pictures(result, self._diagnostics, self.tested)
        return [*trees, *pictures, *path_pictures(result), *further]

    def html(self, whole_page: bool = True) -> str:
        """Return the page's HTML, or only a fragment for a notebook unless `whole_page`."""
        result, diagnostics = self.result, self._diagnostics
        tests, coefficients, remarks = self._tests, list[list[str]](), list[str]()
        if tests and tests.estimates.labels:
            coefficients, remarks = odds_table(tests)
        elif diagnostics:
            coefficients, remarks = regression_table(diagnostics)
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
            tested=self.tested,
            headlines=headlines(result.main),
            notes=[note[:1].upper() + note[1:1000] for note in result.notes[:30]],
            pictures=self.pictures,
            folds=self._fold_table(),
            diagnostics=diagnostics,
            coefficients=coefficients,
            statistics=overall_rows(tests) if tests else [],
            test_tables=test_tables(tests) if tests else [],
            remarks=remarks,
            influence=diagnostics.influence_table()
            if diagnostics and diagnostics.influential
            else None,
            report=text,
        )

    def tree_html(self) -> str:
        """Return a page with the model's whole tree, at a size at which it can be read."""
        pictures = tree_pictures(self.result.model, is_whole=True)
        return rendered("tree.html", whole_page=True, title="The tree", pictures=pictures)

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


def headlines(evaluation: Evaluation) -> list[tuple[str, str]]:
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


def write_plots(result: Result, folder: PathLike) -> None:
    """Write the pictures of `result` as PNG files in `folder`."""
    ResultPage(result).write_plots(folder)
