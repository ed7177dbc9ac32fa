"""The recipe that turns data into a model."""

import functools
from collections.abc import Callable, Mapping, Sequence, Set
from typing import Any, ClassVar, Self

from arfflin.common.arrays import Floats
from arfflin.common.departures import is_collecting, record_departure
from arfflin.common.errors import ArfflinError, PluginError, note
from arfflin.common.options import option
from arfflin.common.plugin_errors import plugin_errors
from arfflin.common.records import fields_of
from arfflin.core import capabilities
from arfflin.core.component import READING_FLAGS, Component
from arfflin.core.model import Model, Provenance, Training, with_training
from arfflin.data.dataset import Dataset, MapBlocks
from arfflin.data.identifiers import identifier_note, mark_identifiers
from arfflin.data.schema import Schema
from arfflin.data.transform import Transform
from arfflin.linear.summary import Layout, Summary, summarise
from arfflin.registry import substitutes
from arfflin.registry.lookup import Registry

RUN_FLAGS = READING_FLAGS | frozenset(
    """
    -t --train -T --test --test-options -c --class --target -x --folds -s --seed -no-cv --no-cv
    -split-percentage --split -preserve-order --preserve-order -d --save -l --load --format
    -v --no-training-stats -o --no-model -do-not-output-per-class-statistics --no-per-class
    -k --entropy -p --predictions -distribution --distribution -classifications --classifications
    --stream --scheduler
    --diagnostics --html --plots -threshold-file --threshold-file -threshold-label --threshold-label
    """.split()
)
"""The flags of `arfflin run`, which no learner may take."""

SKLEARN_LEARNER = "Sklearn"


class Learner(Component):
    """Declare options as fields, say what it predicts in `targets`, and write `fit`."""

    registry: ClassVar[Registry[Any]] = Registry("learner", "run", RUN_FLAGS, substitutes.LEARNERS)

    targets: ClassVar[Set[str]] = frozenset()
    """The kinds of class that it predicts: "numeric", "nominal" or both."""
    handles: ClassVar[Set[str]] = frozenset()
    """What it deals with itself, from `capabilities.ABILITIES`."""

    is_baseline: ClassVar[bool] = False
    """Whether it is what others are judged against, and so needs no warning of its own."""
    example: ClassVar[str] = ""
    """Flags for `check_learner` to use, if the learner has options without a default."""
    hands_data_on: ClassVar[bool] = False
    """Whether it gives the data as it is to other learners."""

    keep_identifiers: bool = option("", "Use columns that only name their rows.", default=False)

    @classmethod
    def from_spec(cls, spec: Any) -> Self:
        """A scikit-learn estimator is a learner too."""
        if hasattr(spec, "get_params") and not isinstance(spec, type | Learner):
            spec = {"name": SKLEARN_LEARNER, "estimator": spec}
        return super().from_spec(spec)

    @classmethod
    def from_words(cls, words: Sequence[str], values: Mapping[str, Any] = {}) -> Self:
        if words and words[0].startswith("sklearn."):
            words = [SKLEARN_LEARNER, "-E", *words]
        return super().from_words(words, values)

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "fit" in vars(cls):
            cls.fit = _framed(cls.fit)  # type: ignore[method-assign]

    def fit(self, data: Dataset) -> Model:
        raise PluginError(f"{type(self).__name__} has no fit method")

    def require(self, data: Dataset) -> None:
        """Raise `DataError` for data that this learner cannot take, before any work starts."""

    def predictable(self) -> list[str]:
        """Those of its `targets` that it can predict with the options that it has."""
        return sorted(self.targets, reverse=True)

    def uses(self, ability: str) -> bool:
        """Whether the model in the end takes account of this, such as "weights"."""
        return ability in self.handles

    @property
    def uses_summaries(self) -> bool:
        return all(
            type(part).layout is not Learner.layout
            for part in self.nested()
            if isinstance(part, Learner)
        )

    def screened(self, rows: Any) -> Any:
        parts = [part for part in self.nested() if isinstance(part, Learner)]
        if any(part.as_weka or part.keep_identifiers for part in parts):
            return rows
        return mark_identifiers(rows)

    def layout(self, data: Dataset) -> Layout | None:
        """Opt in to fitting from summaries, by saying how rows are to be expanded."""
        return None

    def fit_summary(self, summary: Summary) -> Model:
        """The model of the summarised rows. Needed only by a learner that gives a `layout`."""
        raise NotImplementedError

    def finish(self, model: Any, map_blocks: MapBlocks) -> Model:
        """A model from `fit_summary`, improved by whatever needs the rows themselves."""
        return model

    def training_notes(self, data: Dataset, model: Model, confusion_matrix: Floats) -> list[str]:
        """What a classifier's results on its own training rows should tell the user."""
        return []


def _framed(fit: Callable[[Any, Dataset], Model]) -> Any:
    """Let a `fit` written for prepared data take raw data, and return a model that does too."""

    @functools.wraps(fit)
    def framed(learner: Learner, data: Dataset) -> Model:
        name = type(learner).__name__
        if isinstance(given := data, Dataset):
            data = learner.screened(data)
        capabilities.require_suitable(learner, data)
        steps, prepared = capabilities.prepare(learner, data)
        with plugin_errors(f"{name} failed to fit", passing=(ArfflinError,)):
            if capabilities.has_only_identifiers(learner, data):
                model = Learner.from_spec("ZeroR").fit(prepared)
            else:
                model = fit(learner, prepared)
        if not isinstance(model, Model):
            raise PluginError(f"{name}.fit returned {type(model).__name__}, not a Model")
        if model._training:  # It came from another learner, whose preparation follows ours.
            steps += (model._training.schema, *model._training.preparation)
        model = attach(learner, model, data, steps, Provenance.of(data))
        if data is not given and model.schema.identifiers and not is_collecting():
            note(identifier_note(model.schema.identifiers))
        return model

    return framed


def attach(
    learner: Learner,
    model: Model,
    header: Dataset,
    steps: tuple[Transform, ...],
    provenance: Provenance,
) -> Model:
    """Give `model` what it needs to take raw data with the attributes of `header`."""
    unused = capabilities.unused_identifiers(learner, header)
    if not unused and (inner := _inner_schemas(model)):
        marked = [attribute.name for attribute in header.attributes if attribute.is_identifier]
        unused = [name for name in marked if all(name in schema.identifiers for schema in inner)]
    elif unused and not learner.is_baseline:
        record_departure(identifier_note(unused))
    return with_training(model, Training(learner, Schema.of(header, unused), steps, provenance))


def _inner_schemas(model: Model) -> list[Schema]:
    """The schemas of the fitted models that `model` is, or holds in its fields."""
    fields = [f if isinstance(f, tuple | list) else [f] for f in fields_of(model).values()]
    values = [model, *(value for field in fields for value in field)]
    return [value.schema for value in values if isinstance(value, Model) and value._training]


class SummaryLearner(Learner):
    """A learner that needs only a `Summary`, and so cross-validates in one pass over the rows."""

    handles = frozenset({"nominal", "missing", "weights"})

    def layout(self, data: Dataset) -> Layout:
        return Layout.of(data)

    def fit(self, data: Dataset) -> Model:
        model = self.fit_summary(summarise(data, self.layout(data)))
        return self.finish(model, data.map_blocks)


class MetaLearner(Learner):
    """A learner that hands the data as it is to another, whose own preparation then applies."""

    handles = capabilities.ABILITIES
    hands_data_on = True

    def predictable(self) -> list[str]:
        """What the learner inside can predict too, unless this one declares only one kind."""
        inner = [v.predictable() for v in self.option_values().values() if isinstance(v, Learner)]
        own = super().predictable()
        return own if len(own) == 1 else [kind for kind in own if all(kind in k for k in inner)]

    def uses(self, ability: str) -> bool:
        values = self.option_values().values()
        return all(value.uses(ability) for value in values if isinstance(value, Learner))
