"""The result of fitting a learner."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arfflin.common.arrays import Floats
from arfflin.common.errors import ArfflinError, PluginError, UsageError, capture_notes, pluralize
from arfflin.common.files import PathLike
from arfflin.common.immutable import own_fields
from arfflin.common.plugin_errors import plugin_errors
from arfflin.common.records import Record, fields_of
from arfflin.core.capabilities import read_places, require_finite
from arfflin.core.formulas import outermost_formulas, raw_formula, with_row_numbers
from arfflin.core.hooks import wrap_hook
from arfflin.core.incomplete import Needs, incomplete_lines
from arfflin.core.model_summary import ModelSummary, significance_of
from arfflin.core.predictions import checked_predictions, predicted_classes
from arfflin.core.training import (
    Training,
    behind_formula,
    history_of,
    require_training,
    training_of,
    with_training,
)
from arfflin.core.tree_view import TreeView
from arfflin.core.view import LinearView
from arfflin.data.dataset import Dataset
from arfflin.data.history import History
from arfflin.data.origin import pandas_index
from arfflin.data.rows import as_dataset
from arfflin.data.schema import Schema
from arfflin.data.transform import Chain
from arfflin.formula.design import FittedFormula, Inverse
from arfflin.linear.statistics.equation_text import printing_all_terms


class Model(Record):
    """Declare what was learned as fields, and write `predict`.

    A model that comes from a learner's `fit` takes any Dataset or DataFrame that has the training
    columns. Its own code gets them matched, prepared, and with the class hidden.
    """

    def __init_subclass__(cls, **stored_names: Any) -> None:
        for name in own_fields(cls):
            if name in vars(Model) and name != "summary":  # Only users call that one.
                raise PluginError(
                    f"{cls.__name__}.{name} hides a method of Model; rename the field"
                )
        super().__init_subclass__(**stored_names)
        wrap_hook(cls, "predict", _wrap_predict)
        wrap_hook(cls, "view", _wrap_view)
        if cls.__str__ is not Model.__str__:
            wrap_hook(cls, "__str__", _wrap_str)
        wrap_hook(cls, "training_notes", _wrap_training_notes)

    def predict(self, data: Dataset) -> NDArray[Any]:
        """Return numbers of shape (rows,), or probabilities of shape (rows, classes).

        A classifier's own `predict` may instead return the index of one label for each row.
        For a pandas DataFrame, callers get a Series or a DataFrame with the same index.
        """
        raise NotImplementedError("a model needs a predict method")

    def view(self, data: Dataset) -> LinearView | None:
        """Return the model as a linear equation on the rows of `data`, or None if it is not one.

        Intervals, diagnostics and pictures work for any model that gives this.
        """
        return None

    def tree_view(self) -> TreeView | None:
        """Return the model as a decision tree, or None if it is not one. Reports draw it."""
        return None

    def graph(self) -> str | None:
        """Return what `-g` prints, or None. By default that is any tree, in the dot language."""
        view = self.tree_view()
        return None if view is None else view.dot()

    def notes(self) -> list[str]:
        """Return what the user should know about this model. Commands print it on stderr."""
        return []

    def training_notes(self, data: Dataset, evaluation: Any) -> list[str]:
        """Return further notes, from the training rows or a sample, and the evaluation on them."""
        return []

    def details(self) -> dict[str, Any]:
        """Return what `--format json` shows of the model, besides its text."""
        return {k: v for k, v in fields_of(self).items() if isinstance(v, int | float | str)}

    def __str__(self) -> str:
        fields = "".join(f"\n{name} = {_brief(value)}" for name, value in fields_of(self).items())
        training = training_of(self)
        return f"{type(training.learner if training else self).__name__} model\n{fields}"

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(self.text())

    def text(self) -> str:
        """Return any formula, what became of incomplete rows, and `str(model)`."""
        with plugin_errors(f"{type(self).__name__} cannot be printed"):
            text = str(self)
        formula, training = _formula_of(self), training_of(self)
        lines = [formula.description(self.schema.target.name)] if formula else []
        lines += incomplete_lines(training.history) if training else []
        return "\n".join([*lines, "", text]) if lines else text

    @property
    def schema(self) -> Schema:
        """The attributes of the training data, and which of them is the class."""
        return require_training(self).schema

    @property
    def training_history(self) -> History:
        """What filters and wrappers, at any depth, did to the training rows."""
        return history_of(self)

    def summary(self, confidence: float | None = None) -> ModelSummary:
        """Return the coefficient table and the tests, with intervals at level `confidence`."""
        if (found := significance_of(self, confidence)) is None:
            raise UsageError("this model has no tests; fit LeastSquares, Logistic or GLM")
        return ModelSummary(found)

    def classify(self, data: Dataset) -> Any:
        """Return the predicted label of each row, or None where the model gives none."""
        target = self.schema.target
        if not target.is_nominal:
            raise ArfflinError("the class is numeric, so there are no labels; use predict")
        chosen = predicted_classes(self.predict(_as_input(self.schema, data)))
        return _like(data, np.array([*target.labels, None], dtype=object)[chosen], target.name)

    def intervals(self, data: Dataset, level: float = 0.95) -> Any:
        """Return the ends of each row's confidence and prediction interval, of shape (rows,).

        They come by name: in a dict, or for a pandas DataFrame in another with the same index.
        """
        view = self.view(self.schema.apply(_as_input(self.schema, data), with_class=False))
        if view is None or view.inference is None:
            remedy = "fit LeastSquares or GLM, or Logistic to two classes, as --positive makes"
            raise UsageError(f"this model has no intervals; {remedy}")
        return _like(data, _intervals(view, level))

    def save(self, path: PathLike) -> None:
        """Write a model file, which `arfflin.load_model` and `arfflin predict` read."""
        from arfflin.core.saving import save_model  # Most runs save nothing, and start sooner.

        save_model(self, path)


def _intervals(view: LinearView, level: float) -> dict[str, Floats]:
    """Smearing moves the confidence interval to the mean, and leaves that of a single row."""
    ends = view.intervals(level)
    to_means = tuple(i.to_mean if isinstance(i, Inverse) and i.smear else i for i in view.inverses)
    if to_means == view.inverses:
        return ends
    of_mean = replace(view, inverses=to_means).intervals(level)
    return ends | {name: of_mean[name] for name in ("confidence_lower", "confidence_upper")}


def _formula_of(model: object) -> FittedFormula | None:
    """Return a model's formula, which is that of the model inside if its learner handed it on."""
    if not (isinstance(model, Model) and (training := training_of(model))):
        return None
    if training.first_formula or not raw_formula(training.learner):
        return training.first_formula
    return next(filter(None, map(_formula_of, fields_of(model).values())), None)


def _brief(value: Any) -> str:
    if isinstance(value, list | tuple) and value and isinstance(value[0], Model):
        return pluralize(len(value), "model")
    text = str(value)
    return text if len(text) <= 2000 else text[:2000] + " ..."


def _as_input(schema: Schema, data: Any) -> Dataset:
    """A DataFrame may have further columns of any type, since those are never converted."""
    return as_dataset(data, columns=[attribute.name for attribute in schema.attributes])


def _like(data: Any, values: Any, name: str = "", columns: Sequence[str] | None = None) -> Any:
    """Return `values` as they are, or with the index of `data` if that is a pandas DataFrame."""
    if (index := pandas_index(data)) is None:
        return values
    import pandas as pd

    if isinstance(values, dict) or values.ndim > 1:
        return pd.DataFrame(values, index, columns)
    return pd.Series(values, index, values.dtype, name)


def _prepared(
    training: Training, data: Dataset
) -> tuple[Dataset, list[tuple[FittedFormula, Dataset]]]:
    """Return `data` for the model's own code, and each formula with its input, innermost first."""
    inputs = []
    for step in training.preparation:
        inputs += [(step, data)] if isinstance(step, FittedFormula) else []
        data = step.apply(data)
    return data, inputs[::-1]


def _without_left_out(training: Training, data: Dataset) -> Dataset:
    """Return `data` without the class of the rows that the fit would have left out."""
    if not training.history.left_out:
        return data
    needs = Needs(range(len(data.attributes)))
    if formula := training.first_formula:
        sources = Needs.of_formula(variable.source for variable in formula.variables.values())
        whole = (term for term in formula.terms if isinstance(term, int))
        needs = replace(sources, places={*sources.places, *whole})
    return needs.hide(training.history.lacking, data)


def _wrap_predict(predict: Callable[[Any, Dataset], Any]) -> Any:
    @functools.wraps(predict)
    def wrapped(model: Model, data: Dataset) -> Any:
        if (training := training_of(model)) is None:  # It is a part of another model.
            return predict(model, data)
        predicted, target = predict_raw(model, training, data), training.schema.target
        return _like(data, predicted, target.name, target.labels or None)

    def predict_raw(model: Model, training: Training, data: Dataset) -> Floats:
        data = training.schema.apply(_as_input(training.schema, data), with_class=False)
        read = read_places(data.names, training.schema.unused)
        require_finite(data, [index for index in read if index != data.target_index])
        if outermost_formulas(training.learner):
            data = with_row_numbers(data)
        bare, name = with_training(model, None), type(training.learner).__name__
        if formula := training.first_formula:
            with plugin_errors(f"{name} failed to predict"):
                formula.check(data)

        def predict_block(block: Dataset) -> Floats:
            with plugin_errors(f"{name} failed to predict"):
                prepared, inputs = _prepared(training, block.mask_target())
                predicted = predict(bare, prepared) if len(block) else np.zeros(0)
            predicted = checked_predictions(predicted, block, name)
            for formula, rows in inputs:
                predicted = formula.restored(predicted, rows)
            return predicted

        # Weka's IBk learns from each test row, so it needs them all.
        if getattr(training.learner, "as_weka", False):
            return predict_block(data)
        return np.concatenate(list(data.map_blocks(predict_block)))

    return wrapped


def _wrap_view(view: Callable[[Any, Dataset], LinearView | None]) -> Any:
    @functools.wraps(view)
    def wrapped(model: Model, data: Dataset) -> LinearView | None:
        if (training := training_of(model)) is None:
            return view(model, data)
        if view is Model.view:
            return None
        data = _without_left_out(training, training.schema.apply(_as_input(training.schema, data)))
        with plugin_errors(f"{type(training.learner).__name__} failed to give its view"):
            prepared, inputs = _prepared(training, data)
            found = view(with_training(model, None), prepared)
        if found is None:
            return None
        inference = found.inference and found.inference.after(training.history)
        own = tuple(step.inverse(rows) for step, rows in inputs if not step.keeps_class)
        found = replace(found, inference=inference, inverses=found.inverses + own)
        return _with_guesses(found, training, data)

    return wrapped


def _with_guesses(view: LinearView, training: Training, data: Dataset) -> LinearView:
    """Return `view` without intervals for the rows in which the preparation makes a guess."""
    if not (training.formulas or (training.preparation and data.has_missing.any())):
        return view
    with capture_notes():  # Any notes came when the view was prepared.
        return view.with_guesses(Chain(steps=training.preparation).stands_in(data))


def _wrap_str(text: Callable[[Any], str]) -> Any:
    @functools.wraps(text)
    def wrapped(model: Model) -> str:
        training = training_of(model)
        if not (training and getattr(training.learner, "as_weka", False)):
            return text(model)
        with printing_all_terms():
            return text(model)

    return wrapped


def _wrap_training_notes(notes: Callable[[Any, Dataset, Any], list[str]]) -> Any:
    @functools.wraps(notes)
    def wrapped(model: Model, data: Dataset, evaluation: Any) -> list[str]:
        training = training_of(model)
        if notes is Model.training_notes or training is None:
            return notes(model, data, evaluation)
        if training.history.left_out:
            data = _without_left_out(training, training.schema.apply(data)).labelled()
        if training.first_formula:  # The model's own code knows only the formula's columns.
            data = training.first_formula.apply(training.schema.apply(data))
            model = behind_formula(model)
        return notes(model, data, evaluation)

    return wrapped
