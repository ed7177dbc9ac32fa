"""Pictures of a model of a numeric class."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from arfflin.common.arrays import Floats, distinct
from arfflin.core.formulas import outermost_formulas, without_omitted
from arfflin.core.model import Model
from arfflin.core.predictions import Predictions
from arfflin.core.training import require_training
from arfflin.data.attribute import Kind
from arfflin.data.dataset import Dataset
from arfflin.diagnostics.diagnose import Diagnostics
from arfflin.evaluation.result import Result
from arfflin.numerics.distributions import critical_t, normal_cdf, normal_quantiles
from arfflin.report.html import drawing
from arfflin.report.html.drawing import GREY, ORANGE, Picture, points, sample
from arfflin.report.html.interval_pictures import coefficients_picture


def regression_pictures(
    result: Result, diagnostics: Diagnostics | None, tested: str
) -> Iterator[Picture]:
    """Yield the plots of `result`, with those of its `diagnostics` if it has any.

    `tested` tells the captions which rows were predicted.
    """
    first = next(iter(result.evaluations.values()))
    data, predictions = without_omitted(first.data), first.predictions
    remark = drawing.sample_remark(len(data))
    if drawable_predictors(data) == 1:
        view = result.model.view(data.take(slice(0)))
        has_band = view is not None and view.inference is not None
        caption = "The model against the data."
        caption += (
            " The dark band is the 95% interval of the mean, the light one that of a new row."
            if has_band
            else ""
        )
        yield Picture(
            "fitted-line", "Fitted line", caption + remark, partial(_line, result, data, has_band)
        )
    yield Picture(
        "predicted-against-actual",
        "Predicted against actual",
        f"Predictions {tested}. A perfect model puts every point on the diagonal."
        + drawing.sample_remark(len(result.main.data)),
        partial(_against_actual, result.main.predictions),
    )
    residuals = (predictions.actual - predictions.predicted) * np.sqrt(
        np.where(predictions.weights > 0, predictions.weights, np.nan)
    )
    fitted = predictions.predicted
    if diagnostics and (fit := diagnostics.fit).scale_remark:
        fitted, residuals = fit.fitted, fit.deviance_residuals
    if diagnostics and not diagnostics.fit.has_errors:
        residuals = residuals * 0
    yield Picture(
        "residuals-against-fitted",
        "Residuals against fitted",
        "Look for an even band around 0. A curve means a missing term; a funnel, uneven spread."
        + (f" {diagnostics.fit.scale_remark}".rstrip() if diagnostics else "")
        + remark,
        partial(_residuals, fitted, residuals, data),
    )
    is_normal = diagnostics and not diagnostics.fit.view.family
    qq_residuals = diagnostics.fit.standardised if diagnostics and is_normal else residuals
    if len(np.unique(qq_residuals[np.isfinite(qq_residuals)][:1000])) > 1:
        caption = "Normal residuals follow the line. Ends that bend away from it mean heavy tails."
        yield Picture("q-q", "Normal Q–Q plot", caption, partial(_quantiles, qq_residuals))
    yield from influence_pictures(diagnostics)
    if diagnostics and diagnostics.vif:
        yield coefficients_picture(diagnostics, is_wide=drawable_predictors(data) != 1)


def influence_pictures(diagnostics: Diagnostics | None) -> Iterator[Picture]:
    """Yield the plot of residuals against leverage, if any row has an influence."""
    if diagnostics and diagnostics.influential:
        caption = "Rows far right and far from 0 weigh most. Any dashes mark Cook's distance 0.5."
        caption += drawing.sample_remark(len(diagnostics.fit.view.data))
        yield Picture("influence", "Influence", caption, partial(_influence, diagnostics))


def drawable_predictors(data: Dataset) -> int:
    """Return the number of predictors if it is 1 or 2 and each can be an axis, or else 0."""
    indices = data.predictor_places
    is_drawable = len(indices) <= 2 and all(
        not data.attributes[index].is_pooled
        and len(data.attributes[index].labels) <= 20
        and np.isfinite(data.column(index)).any()
        for index in indices
    )
    return len(indices) if is_drawable else 0


def predictable(model: Model, grid: Floats, column: Floats) -> Floats:
    """Return `grid`, or under a formula the nearest values of `column`, at which it is defined."""
    if not outermost_formulas(require_training(model).learner):
        return grid
    seen = np.unique(column[~np.isnan(column)])
    return seen[np.searchsorted((seen[1:] + seen[:-1]) / 2, grid)]


def _line(result: Result, data: Dataset, has_band: bool, axes: Axes) -> None:
    [attribute], x = data.predictors, data.column(data.predictor_places[0])
    grid = np.unique(predictable(result.model, drawing.span(attribute, x, 200), x))
    new = Dataset.from_columns([attribute], [grid])
    fitted, bounds = result.model.predict(new), result.model.intervals(new) if has_band else {}
    for kind, alpha in (("prediction", 0.1), ("confidence", 0.22)) if bounds else ():
        low, high = bounds[f"{kind}_lower"], bounds[f"{kind}_upper"]
        if attribute.is_nominal:
            axes.bar(grid, high - low, 0.4, low, color=ORANGE, alpha=alpha)
        else:
            axes.fill_between(grid, low, high, color=ORANGE, alpha=alpha, linewidth=0)
    if attribute.is_nominal:
        axes.hlines(fitted, grid - 0.2, grid + 0.2, color=ORANGE, linewidth=2, zorder=4)
    else:
        axes.plot(grid, fitted, color=ORANGE, linewidth=1.8, zorder=4)
    rows, axes.use_sticky_edges = sample(x, np.where(data.weights > 0, data.y, np.nan)), False
    points(axes, x[rows], data.y[rows])
    drawing.label_axis(axes.xaxis, attribute)
    drawing.label_axis(axes.yaxis, data.target)


def _against_actual(predictions: Predictions, axes: Axes) -> None:
    counted = np.where(predictions.weights > 0, predictions.actual, np.nan)
    rows = sample(counted, predictions.predicted)
    actual, predicted = predictions.actual[rows], predictions.predicted[rows]
    points(axes, actual, predicted)
    if len(rows):
        bounds = [min(actual.min(), predicted.min()), max(actual.max(), predicted.max())]
        axes.plot(bounds, bounds, color=GREY, linewidth=1)
    drawing.label_axis(axes.xaxis, predictions.target, "Actual ")
    drawing.label_axis(axes.yaxis, predictions.target, "Predicted ")


def _residuals(fitted: Floats, residuals: Floats, data: Dataset, axes: Axes) -> None:
    rows = sample(fitted, residuals)
    points(axes, fitted[rows], residuals[rows])
    axes.axhline(0, color=GREY, linewidth=1)
    axes.set(xlabel="Fitted value", ylabel="Residual × √weight" if data.is_weighted else "Residual")
    drawing.fit_ticks(axes.xaxis, data.target.kind is Kind.DATE)


def _quantiles(residuals: Floats, axes: Axes) -> None:
    ordered = np.sort(residuals[np.isfinite(residuals)])
    count = len(ordered)
    rows = np.arange(count)
    if count > drawing.MAX_VECTOR_POINTS:  # Those rows are drawn that lie evenly along the axis.
        end = normal_quantiles(np.array([0.625 / (count + 0.25)]))[0]
        ranks = normal_cdf(np.linspace(end, -end, 390)) * (count + 0.25) - 0.625
        rows = distinct(np.ceil(ranks - 1e-6).astype(int).clip(0, count - 1))
    normal = normal_quantiles((rows + 0.625) / (count + 0.25))
    points(axes, normal, ordered[rows])
    low, high = np.quantile(ordered, [0.25, 0.75])
    slope = (high - low) / (2 * critical_t(0.5))
    axes.plot(normal[[0, -1]], (low + high) / 2 + slope * normal[[0, -1]], color=GREY, linewidth=1)
    axes.set(xlabel="Normal quantile", ylabel="Residual quantile")


def _influence(diagnostics: Diagnostics, axes: Axes) -> None:
    fit = diagnostics.fit
    rows = sample(fit.leverage, fit.standardised, fit.cooks_distance)
    points(axes, fit.leverage[rows], fit.standardised[rows])
    named = {}
    for row in diagnostics.influential[:3]:
        index = int((fit.rows == row.row).argmax())
        if np.isfinite(row.cooks_distance):
            named[f"row {row.row}"] = fit.leverage[index], fit.standardised[index]
    axes.axhline(0, color=GREY, linewidth=1)
    axes.margins(0.08)
    axes.set(xlim=(0, axes.get_xlim()[1]), ylim=axes.get_ylim())
    leverage = np.linspace(1e-6, min(axes.get_xlim()[1], 0.999), 200)
    limit = np.sqrt(0.5 * fit.inference.rank * (1 - leverage) / leverage)
    axes.plot(leverage, limit, "--", leverage, -limit, "--", color=GREY, linewidth=1)
    axes.set(xlabel="Leverage", ylabel="Standardised residual")
    _name_points(axes, named)


def _name_points(axes: Axes, named: dict[str, tuple[float, float]]) -> None:
    """Mark some points and write their names beside them, each below any that it would touch."""
    above = 1.04
    for name, point in sorted(named.items(), key=lambda item: -item[1][1]):
        x, y = axes.transLimits.transform(point)
        above = min(y + 0.02, above - 0.05)
        side, shift = ("right", -0.02) if x > 0.3 else ("left", 0.02)
        points(axes, [point[0]], [point[1]], ORANGE, alpha=1, s=26)
        axes.text(x + shift, above, name, transform=axes.transAxes, ha=side, va="center", size=8.5)
