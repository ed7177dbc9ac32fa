"""What a fitted scikit-learn estimator has learned, as plain values and as text."""

import itertools
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.text import format_statistic, format_table
from arfflin.data.dataset import Dataset
from arfflin.scikit_models.conditioning import Conditioning

CHOSEN = ("alpha", "l1_ratio", "C", "n_nonzero_coefs", "n_features", "best_threshold")
"""The parameters that a self-tuning estimator reports with an underscore after the name."""
SCALERS = ("StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler")
SHOWN_IMPORTANCES = 20
TRANSFORMED_COLUMNS = "the pipeline's transformed columns"
_PROBED_ROWS = 20


def learned_by(estimator: Any, data: Dataset) -> dict[str, Any]:
    """Return the chosen parameters, coefficients and importances that `estimator` has, for JSON.

    `data` is its training rows. Searches and pipelines are looked into, and scaling is undone.
    """
    chosen: dict[str, Any] = {}
    steps, target_scalers = _unwrap(estimator, chosen)
    *before, last = steps
    learned: dict[str, Any] = {"chosen": chosen} if chosen else {}
    # An estimator may be anyone's, and a fit is not lost for want of its description.
    with suppress(AttributeError, LookupError, NotImplementedError, TypeError, ValueError):
        names = _output_names(before, data)
        if (importances := getattr(last, "feature_importances_", None)) is not None:
            pairs = zip(names, np.asarray(importances, dtype=float).tolist(), strict=True)
            learned["importances"] = dict(sorted(pairs, key=lambda pair: -pair[1]))
        if hasattr(last, "coef_"):
            learned |= _equations(before, last, target_scalers, names, data)
    return learned


def _unwrap(estimator: Any, chosen: dict[str, Any]) -> tuple[list[Any], list[Any]]:
    """Return the steps that the inputs pass, and those of the class. Choices go into `chosen`."""
    if hasattr(estimator, "steps"):
        *before, last = (step for _, step in estimator.steps if step not in (None, "passthrough"))
        inner, of_target = _unwrap(last, chosen)
        return [*before, *inner], of_target
    if hasattr(estimator, "best_estimator_"):
        chosen |= {name: _plain(value) for name, value in estimator.best_params_.items()}
        return _unwrap(estimator.best_estimator_, chosen)
    if hasattr(estimator, "regressor_"):
        inner, of_target = _unwrap(estimator.regressor_, chosen)
        return inner, [*of_target, estimator.transformer_]
    if type(estimator).__name__.endswith(("CV", "IC")):
        found = {name: getattr(estimator, f"{name}_", None) for name in CHOSEN}
        plain = {name: _plain(value) for name, value in found.items() if value is not None}
        chosen |= {name: value for name, value in plain.items() if value is not None}
    return [estimator], []


def _plain(value: Any) -> Any:
    """Return `value` as JSON can hold it. An array of equal values becomes one of them."""
    if isinstance(value, np.ndarray | np.generic):
        items = np.ravel(value).tolist()
        return _plain(items[0]) if len(set(items)) == 1 else [_plain(item) for item in items]
    return value if isinstance(value, int | float | str | None) else repr(value)


def _output_names(steps: list[Any], data: Dataset) -> list[str]:
    """Return the names of the columns that the predictors become after `steps`."""
    names = [attribute.name for attribute in data.predictors]
    for step in steps:
        names = [str(name) for name in step.get_feature_names_out(names)]
    return names


def _is_scaling(steps: list[Any]) -> bool:
    return all(type(s).__name__ in SCALERS and not getattr(s, "clip", False) for s in steps)


def _transform(steps: list[Any], X: Floats) -> Floats:
    for step in steps:
        X = step.transform(X.copy())
    return X


def _equations(
    before: list[Any], last: Any, of_target: list[Any], names: list[str], data: Dataset
) -> dict[str, Any]:
    """Return the equations of the linear estimator `last`, in the data's units if they can be."""
    found = last.coef_.toarray() if hasattr(last.coef_, "toarray") else last.coef_
    slopes = np.atleast_2d(np.asarray(found, dtype=float))
    intercepts = np.zeros(len(slopes)) + np.ravel(getattr(last, "intercept_", 0))
    is_linked = False
    if not data.target.is_nominal:
        # PLS leaves its centring out of `intercept_`, and a GLM predicts through a link function.
        X = _transform(before, data.take(slice(None, None, max(1, len(data) // _PROBED_ROWS))).X)
        predicted = np.ravel(last.predict(X.copy()))
        offsets = predicted - X @ slopes[0]
        size = (np.abs(X) @ np.abs(slopes[0]) + np.abs(predicted)).max()
        is_linked = bool(np.ptp(offsets) > 1e-9 * size) or hasattr(last, "_base_loss")
        intercepts = intercepts if is_linked else offsets[:1]
    remarks = ["the estimator's link function"] if is_linked else []
    if before and _is_scaling(before):
        ends = np.array([data.X.min(axis=0), data.X.max(axis=0)])
        scaled, spans = _transform(before, ends), np.ptp(ends, axis=0)
        factors = np.divide(scaled[1] - scaled[0], spans, out=np.ones(len(spans)), where=spans > 0)
        intercepts, slopes = intercepts + slopes @ (scaled[0] - factors * ends[0]), slopes * factors
    elif before:
        remarks.append(TRANSFORMED_COLUMNS)
    if of_target and _is_scaling(of_target) and not is_linked:
        for scaler in of_target:
            zero, one = np.ravel(scaler.inverse_transform([[0.0], [1.0]]))
            intercepts, slopes = zero + (one - zero) * intercepts, (one - zero) * slopes
    elif of_target:
        remarks.append("the transformed class")
    equations = [
        {"coefficients": dict(zip(names, row, strict=True)), "intercept": intercept}
        for row, intercept in zip(slopes.tolist(), intercepts.tolist(), strict=True)
    ]
    return _by_class(equations, last, data) | ({"scale": " and ".join(remarks)} if remarks else {})


def _by_class(equations: list[dict[str, Any]], last: Any, data: Dataset) -> dict[str, Any]:
    """Return `equations` under the labels of the classes, or pairs of classes, that they score."""
    if not data.target.is_nominal:
        return equations[0]
    labels = [data.target.labels[index] for index in last.classes_]
    if len(labels) == 2 and len(equations) == 1:
        return equations[0] | {"classes": {labels[1]: equations[0]}, "reference_class": labels[0]}
    if hasattr(last, "support_vectors_"):
        pairs = [f"{a} against {b}" for a, b in itertools.combinations(labels, 2)]
        return {"pairs": dict(zip(pairs, equations, strict=True))}
    return {"classes": dict(zip(labels, equations, strict=True))}


def in_data_units(learned: dict[str, Any], conditioning: Conditioning) -> dict[str, Any]:
    """Return `learned` with its equations, if it has any, for the columns before `conditioning`."""
    has_predictors = TRANSFORMED_COLUMNS not in learned.get("scale", "")
    convert = partial(conditioning.equation, has_predictors=has_predictors)
    changes = convert(learned) if "coefficients" in learned else {}
    for key in learned.keys() & {"classes", "pairs"}:
        changes[key] = {name: convert(equation) for name, equation in learned[key].items()}
    return learned | changes


def learned_text(learned: dict[str, Any]) -> list[str]:
    """Return a paragraph for each part of what `learned_by` has found."""
    parts = []
    if chosen := learned.get("chosen"):
        values = (f"{n} = {v:.6g}" if type(v) is float else f"{n} = {v}" for n, v in chosen.items())
        parts.append(f"Chosen in the training rows: {', '.join(values)}")
    single = {"Coefficient": learned} if "coefficients" in learned else None
    if equations := learned.get("classes") or learned.get("pairs") or single:
        against = f" against {learned['reference_class']}" if "reference_class" in learned else ""
        columns = [["", *next(iter(equations.values()))["coefficients"], "(intercept)"]]
        for title, equation in equations.items():
            numbers = [*equation["coefficients"].values(), equation["intercept"]]
            columns.append([title + against, *map(format_statistic, numbers)])
        scale = learned.get("scale")
        units = f"on the scale of {scale}" if scale else "in the data's units"
        parts += [f"Coefficients, {units}:", format_table(list(zip(*columns, strict=True)))]
    if importances := learned.get("importances"):
        shown = itertools.islice(importances.items(), SHOWN_IMPORTANCES)
        rows = [[name, f"{value:.4f}"] for name, value in shown]
        parts += ["Importances in the training rows:", format_table(rows)]
        if hidden := len(importances) - len(rows):
            parts[-1] += f"\nand {hidden:,} more, which --format json lists"
    return parts
