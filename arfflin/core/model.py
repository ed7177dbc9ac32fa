"""The result of fitting a learner."""

import copy
import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from arfflin.common.arrays import Floats
from arfflin.common.errors import ArfflinError, DataError, PluginError, UsageError, pluralize
from arfflin.common.files import PathLike
from arfflin.common.parallel import thread_map
from arfflin.common.plugin_errors import plugin_errors
from arfflin.common.records import Record, fields_of
from arfflin.core.capabilities import require_finite
from arfflin.data.dataset import Dataset
from arfflin.data.schema import Schema
from arfflin.data.transform import Transform, apply_all

if TYPE_CHECKING:
    from arfflin.core.learner import Learner

M = TypeVar("M", bound="Model")


@dataclass(frozen=True)
class Provenance:
    """The data that a model was fitted on."""

    relation: str
    rows: int
    hash: str

    @classmethod
    def of(cls, data: Dataset) -> "Provenance":
        return cls(data.relation, len(data), data.fingerprint)


@dataclass(frozen=True)
class Training:
    """What the framework adds to a model so that it can take raw data, and be saved."""

    learner: "Learner"
    schema: Schema
    preparation: tuple[Transform, ...]
    provenance: Provenance


class Model(Record):
    """Declare what was learned as fields, and write `predict`."""

    _training: ClassVar[Training | None] = None

    def __init_subclass__(cls, **stored_names: Any) -> None:
        for name in inspect.get_annotations(cls).keys() & vars(Model).keys():
            raise PluginError(f"{cls.__name__}.{name} hides a method of Model; rename the field")
        super().__init_subclass__(**stored_names)
        if "predict" in vars(cls):
            cls.predict = _framed(cls.predict)  # type: ignore[method-assign]

    def predict(self, data: Dataset) -> NDArray[Any]:
        """One number a row, or for a nominal class one row of probabilities a row.

        A classifier's own `predict` may instead give the place of one label a row.
        """
        raise NotImplementedError("a model needs a predict method")

    def classify(self, data: Dataset) -> NDArray[np.object_]:
        """The predicted label of each row, or None where the model gives none."""
        target = self.schema.target
        if not target.is_nominal:
            raise ArfflinError("the class is numeric, so there are no labels; use predict")
        return np.array([*target.labels, None], dtype=object)[winners(self.predict(data))]

    @property
    def is_pure(self) -> bool:
        """Whether `predict` never looks at the class, and may run in several threads at once."""
        return False

    def wrapped_model(self) -> "Model | None":
        """The model that makes this one's predictions, if this one only wraps it."""
        return None

    def passed_on(self, data: Dataset) -> Dataset:
        """What the inner model is given of `data`."""
        return data

    def innermost(self) -> "Model":
        return inner.innermost() if (inner := self.wrapped_model()) else self

    def unwrapped(self, data: Dataset) -> tuple["Model", Dataset]:
        """The innermost model, and `data` as that one's own code sees it."""
        prepared, inner = self.prepare(data), self.wrapped_model()
        return (
            inner.unwrapped(self.passed_on(prepared))
            if inner
            else (with_training(self, None), prepared)
        )

    def intervals(self, data: Dataset, level: float = 0.95) -> dict[str, Floats]:
        """The lower and upper ends of each row's confidence interval and prediction interval."""
        model, prepared = self.unwrapped(self.schema.apply(data, with_class=False))
        found = [model.prepared_intervals(part, level) for _, part in prepared.blocks()]
        return {name: np.concatenate([part[name] for part in found]) for name in found[0]}

    def prepared_intervals(self, data: Dataset, level: float) -> dict[str, Floats]:
        raise UsageError("this model has no intervals; fit LeastSquares or LinearRegression")

    def notes(self) -> list[str]:
        """What the user should know about this model. The command line prints it on stderr."""
        return []

    def details(self) -> dict[str, Any]:
        """What `--format json` shows of the model, besides its text."""
        return {k: v for k, v in fields_of(self).items() if isinstance(v, int | float | str)}

    def __str__(self) -> str:
        fields = "".join(f"\n{name} = {_brief(value)}" for name, value in fields_of(self).items())
        return (
            f"{type(self._training.learner if self._training else self).__name__} model\n{fields}"
        )

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(self.text())

    def text(self) -> str:
        """`str(model)`, with a fault in it blamed on the plugin."""
        with plugin_errors(f"{type(self).__name__} cannot be printed"):
            return str(self)

    def save(self, path: PathLike) -> None:
        """Write a model file, which `arfflin.load_model` and `arfflin predict` read."""
        from arfflin.storage.model_file import save_model

        save_model(self, path)

    @property
    def schema(self) -> Schema:
        return self.require_training().schema

    def require_training(self) -> Training:
        if self._training is None:
            raise ArfflinError("this model did not come from a learner's fit, so it has no schema")
        return self._training

    def prepare(self, data: Dataset) -> Dataset:
        """`data` as the model's own code sees it: matched to the schema, then prepared."""
        return apply_all(self.require_training().preparation, self.schema.apply(data))


def _brief(value: Any) -> str:
    if isinstance(value, list | tuple) and value and isinstance(value[0], Model):
        return pluralize(len(value), "model")
    text = str(value)
    return text if len(text) <= 2000 else text[:2000] + " ..."


def with_training(model: M, training: Training | None) -> M:
    twin = copy.copy(model)
    object.__setattr__(twin, "_training", training)
    return twin


def winners(probabilities: Floats) -> NDArray[np.intp]:
    """The first largest probability of each row, or -1 where all are 0."""
    return np.where(probabilities.any(axis=1), probabilities.argmax(axis=1), -1)


def _framed(predict: Callable[[Any, Dataset], Any]) -> Any:
    """Let a `predict` written for prepared data take any data that has the training columns."""

    @functools.wraps(predict)
    def framed(model: Model, data: Dataset) -> Any:
        training = model._training
        if training is None:
            return predict(model, data)
        if not isinstance(data, Dataset):
            raise DataError("predict takes a Dataset; see arfflin.load and Dataset.from_pandas")
        data = training.schema.apply(data, with_class=False)
        require_finite(data, data.predictor_places)
        bare, name = with_training(model, None), type(training.learner).__name__

        def of_block(block: Dataset) -> Floats:
            with plugin_errors(f"{name} failed to predict", passing=(ArfflinError,)):
                rows = block if model.is_pure else _mask_target(block)
                predicted = (
                    predict(bare, apply_all(training.preparation, rows))
                    if len(block)
                    else np.zeros(0)
                )
            return checked_predictions(predicted, block, name)

        # Weka's IBk learns from each test row, so it must get them all in one call.
        blocks = (
            [data]
            if training.learner.as_weka and not model.is_pure
            else (block for _, block in data.blocks())
        )
        return np.concatenate(list((thread_map if model.is_pure else map)(of_block, blocks)))

    return framed


def _mask_target(data: Dataset) -> Dataset:
    return data.with_columns({data.class_index: [(data.target, np.full(len(data), np.nan))]})


def checked_predictions(predicted: Any, data: Dataset, name: str) -> Floats:
    """Predictions in their public shape, or an error that names the learner."""
    rows, classes = len(data), len(data.target.labels)
    try:
        array = np.asarray(predicted, dtype=float)
    except (TypeError, ValueError):
        raise PluginError(f"{name}'s predictions are not numbers") from None
    shapes = [(rows, classes), (rows,)] if data.target.is_nominal else [(rows,)]
    if array.shape not in shapes:
        wanted = " or ".join(map(str, shapes))
        raise PluginError(f"{name}'s predictions have the shape {array.shape}, not {wanted}")
    if not np.isfinite(array).all():
        raise PluginError(f"{name}'s predictions are not all finite: some are NaN or infinite")
    if not data.target.is_nominal:
        return array
    if array.ndim == 1:
        if not np.isin(array, np.arange(classes)).all():
            raise PluginError(f"{name}'s predictions are not label places from 0 to {classes - 1}")
        return np.eye(classes)[array.astype(np.intp)]
    totals = array @ np.ones(classes)
    if array.min(initial=0) < 0 or ((np.abs(totals - 1) > 1e-5) & (totals != 0)).any():
        raise PluginError(f"{name}'s predictions are not probabilities that sum to 1 in each row")
    return array
