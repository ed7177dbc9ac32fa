"""The recipe that turns data into a model, and the one function that applies it."""

import functools
from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, ClassVar, Literal, Self, TypeVar, cast

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.departures import is_collecting, record_departure
from arfflin.common.errors import DataError, PluginError, UsageError, note
from arfflin.common.options import option
from arfflin.common.plugin_errors import plugin_errors
from arfflin.core import capabilities, formulas
from arfflin.core.classes import wants_labels, with_chosen_positive, with_condition_class
from arfflin.core.component import Component, as_weka_option, children, inherited_option, nested
from arfflin.core.constant import fit_constant
from arfflin.core.formulas import AppliedFormula, has_factor_class, own_formula, plan_for
from arfflin.core.hooks import wrap_hook
from arfflin.core.incomplete import LEFT_OUT, Gaps, Incomplete, Needs, incomplete_notes
from arfflin.core.inner_models import inner_history, read_as_text, unused_by_inner_models
from arfflin.core.model import Model
from arfflin.core.smearing import require_logarithm, smeared
from arfflin.core.summary_fit import SummaryFit
from arfflin.core.training import Provenance, Training, require_training, training_of, with_training
from arfflin.core.weka_flags import RUN_FLAGS
from arfflin.data.class_labels import with_class_as_labels
from arfflin.data.dataset import Dataset, MapBlocks
from arfflin.data.history import History
from arfflin.data.identifiers import identifier_note, mark_identifiers
from arfflin.data.mostly_missing import label_mostly_missing
from arfflin.data.roles import Role
from arfflin.data.rows import Rows, as_rows
from arfflin.data.schema import Schema
from arfflin.data.transform import Transform
from arfflin.data.weights import with_countable_weights
from arfflin.data.wild_values import without_wild_values
from arfflin.linear.summaries.summary import AnySummary, Summary
from arfflin.registry import substitutes
from arfflin.registry.lookup import Registry

R = TypeVar("R", bound=Rows)

_enclosing_is_final: ContextVar[bool | None] = ContextVar("enclosing_is_final", default=None)
"""Inside a fit, whether its model is final. Only the outermost model needs a hash of its rows."""

ANY_ESTIMATOR = "Sklearn"
"""The name of the learner that runs a scikit-learn estimator."""


class Learner(Component):
    """Declare options as fields, say what it predicts in `targets`, and write `fit`."""

    registry: ClassVar[Registry[Any]] = Registry(
        "learner", "run", RUN_FLAGS, substitutes.LEARNERS, {"sklearn.": [ANY_ESTIMATOR, "-E"]}
    )
    targets: ClassVar[Set[str]] = frozenset()
    """The kinds of class that it predicts: "numeric", "nominal" or both."""
    handles: ClassVar[Set[str]] = frozenset()
    """What it deals with itself, from `capabilities.ABILITIES`."""
    is_thread_safe: ClassVar[bool] = True
    """Whether a built-in may fit several folds at once, in threads. A plugin never does."""
    caveat: ClassVar[str] = ""
    """A note for every run that uses this learner, also inside another."""
    is_baseline: ClassVar[bool] = False
    """Whether it is what others are judged against, and so needs no warning of its own."""
    clips_wild_values: ClassVar[bool] = False
    """Whether it scales by a range or a deviation, so that a lone wild value is first pulled in."""
    drops_incomplete: ClassVar[Literal["never", "with formula", "always"]] = "never"
    """When it leaves out the training rows that lack a predictor, unless `incomplete` is given."""
    _fit_is_overridden: ClassVar[bool] = False

    as_weka: bool = as_weka_option()
    keep_identifiers: bool = option(
        "", "Use identifier columns as predictors instead of leaving them out.", default=False
    )
    formula: str | None = option(
        "",
        'An R-style formula for the class and the predictors, as in "log(price) ~ area + rooms * '
        'district".',
        default=None,
        metavar="TEXT",
    )
    positive: Any = option(
        "",
        "The class that recall, curves and odds refer to. Default: the first label of an ARFF "
        "file, and the rarest of a table.",
        default=None,
        metavar="LABEL",
    )
    incomplete: Literal["drop", "fill"] | None = option(
        "",
        "What to do with training rows that lack a predictor. Default: LeastSquares, GLM and any "
        "linear learner with a formula drop them, unless they are over half; others keep them.",
        default=None,
    )
    smearing: bool = option(
        "",
        "With a logarithm on the left side of the formula, predict the mean and not the median.",
        default=False,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if (formula := own_formula(self)) is not None and not formula.strip():
            raise UsageError('the formula is empty; write one such as "price ~ area + rooms"')
        if formula and capabilities.FORWARDS_FORMULA in self.handles:
            for name, value in formulas.forwarded_formula(self).items():
                object.__setattr__(self, name, value)
        for name, value in formulas.handed_down(self).items():
            object.__setattr__(self, name, value)

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        offers = bool(vars(cls).keys() & {"summary_fit", "summary_shortcut"})
        if wrap_hook(cls, "fit", _wrap_fit) or offers:
            cls._fit_is_overridden = not offers

    @classmethod
    def from_spec(cls, spec: Any) -> Self:
        """A scikit-learn estimator is a learner too."""
        if hasattr(spec, "get_params") and not isinstance(spec, type | Learner):
            spec = {"name": ANY_ESTIMATOR, "estimator": spec}
        return super().from_spec(spec)

    def fit(self, data: Dataset) -> Model:
        """Return the model of `data`.

        Callers may give raw data, also as a DataFrame and with `target=` for its class. The
        learner's own code gets it checked and prepared, as `handles` asks.
        """
        raise PluginError(f"{type(self).__name__} has no fit method")

    def require(self, data: Dataset) -> None:
        """Raise `DataError` for data that this learner cannot take, before any work starts."""

    def summary_fit(self) -> SummaryFit | None:
        """Return how to fit from summaries, if it can. A subclass's own `fit` switches that off."""
        return None

    def summary_shortcut(self, data: Dataset) -> SummaryFit | None:
        """Return a fit from summaries that gives what `fit` does on any rows of `data`, if any."""
        return None

    def target_kinds(self) -> list[str]:
        """Return those of its `targets` that it can predict with the options that it has."""
        return sorted(self.targets, reverse=True)

    def reseeded(self, seed: Callable[[], int]) -> "Learner":
        """Return the learner with `seed()` as its seed, if what contains it is to choose that."""
        return self

    def uses(self, ability: str) -> bool:
        """Tell whether the model in the end takes account of an ability, such as "weights"."""
        return ability in self.handles


def summary_fit_of(learner: Learner, rows: Rows | None = None) -> SummaryFit | None:
    """Return the learner's `summary_fit`, or else any shortcut that it has for `rows`.

    A learner with a formula or its own `fit` has neither.
    """
    if learner._fit_is_overridden or own_formula(learner):
        return None
    with plugin_errors(f"{type(learner).__name__} failed to offer its summary fit"):
        offer = learner.summary_fit()
        offer = offer or (learner.summary_shortcut(rows) if isinstance(rows, Dataset) else None)
    rule = incomplete_rule(learner)  # A wrapper's offer has that of the learner inside.
    return replace(offer, incomplete=rule) if offer and rule is not Incomplete.KEEP else offer


def incomplete_rule(learner: Learner) -> Incomplete:
    """Return what becomes of incomplete rows before the learner's formula or code sees them."""
    formula = own_formula(learner)
    if isinstance(learner, MetaLearner) and not formula:
        return Incomplete.KEEP  # Only the learners inside know which columns they use.
    if chosen := inherited_option(learner, "incomplete"):
        return Incomplete.DROP if chosen == "drop" else Incomplete.KEEP
    drops = learner.drops_incomplete in (("always", "with formula") if formula else ("always",))
    return Incomplete.DROP_FEW if drops and not learner.as_weka else Incomplete.KEEP


def _training_rows(learner: Learner, rows: Rows) -> Rows:
    """Return `rows` without the class of any incomplete ones that the learner leaves out."""
    if offer := summary_fit_of(learner):  # Even if it keeps them, the history names what it fills.
        return offer.gaps(rows).training_rows(offer.incomplete)
    if (rule := incomplete_rule(learner)) is Incomplete.KEEP:
        return rows
    if own_formula(learner):
        return formulas.formula_gaps(learner, rows).training_rows(rule)
    return Gaps.find(rows, Needs(set(rows.header.used_places))).training_rows(rule)


def can_stream(learner: Learner) -> bool:
    """Tell whether the learner, behind any formula of its own, fits from summaries."""
    bare = learner.with_options(formula=None) if own_formula(learner) else learner
    return summary_fit_of(bare) is not None


def is_built_in(learner: Learner) -> bool:
    """Tell whether no part of `learner` comes from a plugin."""
    return all(type(part).__module__.startswith("arfflin.") for part in nested(learner))


def may_use_threads(learner: Learner) -> bool:
    """Tell whether several folds of `learner` may be fitted and predicted at once."""
    is_safe = all(getattr(part, "is_thread_safe", True) for part in nested(learner))
    return is_safe and is_built_in(learner)


def is_final_fit() -> bool:
    """Tell, inside a learner's `fit`, whether the model is for more than scoring a fold."""
    return _enclosing_is_final.get() is not False


def refine_model(model: Model, map_blocks: MapBlocks) -> Model:
    """Return a model that `fit_model` gave as not final, after further passes over its rows."""
    training = require_training(model)
    offer = summary_fit_of(cast(Learner, training.learner))
    if offer is None or offer.refine is None:
        return model
    return with_training(offer.refine(with_training(model, None), map_blocks), training)


def screen(learner: Learner, rows: R) -> R:
    """Return `rows` with what must be decided once, so that all folds and inner learners agree.

    That is whether the class is labels, which label is positive, which columns are identifiers or
    are omitted by a formula, and whether a missing mark that fills a column is a label.
    """
    # Inside another learner, predictions must be of the kind that it expects.
    is_outermost = _enclosing_is_final.get() is None
    rows = with_condition_class(learner, learner.target_kinds(), rows, is_outermost)
    if is_outermost and wants_labels(learner, learner.target_kinds(), rows):
        rows = with_class_as_labels(rows)
    rows = formulas.mark_omitted(learner, with_chosen_positive(learner, rows))
    parts = [part for part in nested(learner) if isinstance(part, Learner)]
    keeps = any(part.as_weka or part.keep_identifiers for part in parts)
    return label_mostly_missing(rows if keeps else mark_identifiers(rows))


def _hidden_columns(learner: Learner, header: Dataset) -> list[str]:
    """Return the names of those unused columns that the learner's own code is not to see."""
    unused = header.unused
    if unused and (formula := own_formula(learner)):
        used = {header.names[index] for index in plan_for(formula, header).used}
        return [name for name in unused if name not in used]
    handles = frozenset() if unused and summary_fit_of(learner) else learner.handles
    if "identifiers" in handles:
        return []
    texts = {a.name for a in header.attributes if a.is_pooled} if "string" in handles else set()
    return [name for name, role in unused.items() if role.divides_rows or name not in texts]


def has_only_identifiers(learner: Learner, header: Dataset) -> bool:
    """Tell whether leaving out the identifiers leaves the learner no predictor."""
    unused = [] if own_formula(learner) else _hidden_columns(learner, header)
    return 0 < len(unused) == len(header.attributes) - 1


def check_attributes(learner: Learner, data: Dataset) -> None:
    """Refuse, with the remedy, attributes that `learner` cannot be fitted on."""
    name = type(learner).__name__
    if formula := own_formula(learner):
        formulas.bare_learner(learner, plan := plan_for(formula, data))  # It may need an intercept.
        if plan.offset:
            formulas.check_offset(learner, data)
        if data.target.is_number and has_factor_class(learner, data):
            raise UsageError(f"{name} cannot predict labels; take factor() off the left side")
    if (
        inherited_option(learner, "smearing")
        and capabilities.FORWARDS_FORMULA not in learner.handles
    ):
        require_logarithm(plan.response if formula else None)
    capabilities.require_target(name, learner.targets, data)
    # A formula's columns depend on the rows, so they are checked when they are made.
    if formula or has_only_identifiers(learner, data):
        return
    if unused := _hidden_columns(learner, data):
        data = capabilities.drop_columns(data, unused).apply(data)
    offer = summary_fit_of(learner)
    if offer or "string" not in learner.handles:
        capabilities.refuse_text(name, data)
    with plugin_errors(f"{name} failed to check the data"):
        learner.require(data)
    if offer:
        offer.layout(data)  # It may be too wide.


def check_rows(learner: Learner, rows: Rows) -> None:
    """Refuse, with the remedy, attributes and values that `learner` cannot be fitted on."""
    if not (isinstance(rows, Dataset) or can_stream(learner)):
        raise UsageError(
            f"{learner} needs all the rows in memory, so it cannot stream; load the file, "
            "or use LinearRegression, LeastSquares or LinearRegressionClassifier"
        )
    if not len(rows):
        raise DataError("there are no rows to learn from", rows.header.source)
    check_attributes(learner, rows.header)
    capabilities.require_finite(rows)
    if formula := formulas.raw_formula(learner):
        from arfflin.formula.fitting import require_defined

        require_defined(plan_for(formula, rows.header), rows)
    classes = rows.classes
    is_labelled = ~np.isnan(classes.column(classes.class_index))
    capabilities.require_labelled_weight(classes.weights[is_labelled].sum(), classes)


def fit_model(
    learner: Learner,
    rows: Rows,
    summary: AnySummary | None = None,
    *,
    is_final: bool = True,
    fit: Callable[[Any, Dataset], Model] | None = None,
    applied: AppliedFormula | None = None,
    kept: Rows | None = None,
) -> Model:
    """Fit `learner`, and return a model that takes raw data and hides the class from its own code.

    With a `summary` of some of the rows, the model is fitted to those; `rows` must then have passed
    `screen` and `check_rows`. A model that is not final only scores a fold, and is
    neither refined nor given a hash of its rows; nor are the models inside it. `fit` is the method
    to run, if not the learner's. If its formula is `applied` to the rows already, they must have
    passed the same checks, and any `summary` is of that formula's columns. `kept` is `rows`
    as they were summarised, if the class of incomplete ones was hidden for that.
    """
    name, given, enclosing = type(learner).__name__, rows, _enclosing_is_final.get()
    is_final = is_final and enclosing is not False
    if summary is not None:
        capabilities.require_labelled_weight(summary.weight, rows.header)
    elif applied is None:
        check_rows(learner, rows := screen(learner, rows))
        kept = _training_rows(learner, rows)
    kept = rows if kept is None else kept
    header, prepared = rows.header, kept.header
    steps = tuple[Transform, ...]()
    unused = _hidden_columns(learner, header)
    with plugin_errors(f"{name} failed to fit"), _fitting(is_final):
        if has_only_identifiers(learner, header):
            model = fit_constant(rows.classes)
        elif formula := own_formula(learner):
            applied = applied or AppliedFormula.of(learner, rows, kept)
            step = applied.final_formula() if is_final else applied.formula
            bare = formulas.bare_learner(learner, plan_for(formula, header))
            prepared = applied.rows.header
            model = fit_model(bare, applied.rows, summary, is_final=is_final, fit=fit)
            is_smeared = inherited_option(learner, "smearing")
            steps = (smeared(step, model, applied.rows) if is_smeared else step,)
        elif offer := summary_fit_of(learner, None if summary is None else kept):
            model = offer.fit_rows(kept, summary, refine=is_final)
        else:
            steps, prepared = capabilities.prepare(
                _tamed(learner, prepared), learner.handles, unused
            )
            model = (fit or type(learner).fit.__wrapped__)(learner, prepared)  # type: ignore[attr-defined]
    if not isinstance(model, Model):
        raise PluginError(f"{name}.fit returned {type(model).__name__}, not a Model")
    if inner := training_of(model):  # It came from another learner, whose preparation follows ours.
        steps += (inner.schema, *inner.preparation)
    schema = Schema.of(header, unused or unused_by_inner_models(model, header))
    schema = schema.with_texts(read_as_text(model, header))
    if unused:
        record_identifiers(learner, header)
    if rows is not given and schema.identifiers and not is_collecting():
        note(identifier_note(schema.identifiers))
    is_outermost = is_final and enclosing is None
    provenance = Provenance(header.relation, len(rows), rows.fingerprint if is_outermost else "")
    history = prepared.history | inner_history(model)
    _tell_of_incomplete_rows(learner, history, is_outermost)
    ranges = _predictor_ranges(rows, schema) if is_outermost else None
    return with_training(model, Training(learner, schema, steps, provenance, history, ranges))


def _tell_of_incomplete_rows(learner: Learner, history: History, is_outermost: bool) -> None:
    if history.left_out and all(
        inherited_option(p, "incomplete") != "drop" for p in nested(learner)
    ):
        record_departure(LEFT_OUT)
    if is_outermost and not is_collecting():
        for message in incomplete_notes(history):
            note(message)


def record_identifiers(learner: Learner, header: Dataset) -> None:
    """Record, as a departure from Weka, any identifiers that the learner does not get to see."""
    hidden = set(_hidden_columns(learner, header))
    names = [n for n, role in header.unused.items() if role is Role.IDENTIFIER and n in hidden]
    if names and not learner.is_baseline:
        record_departure(identifier_note(names))


def _tamed(learner: Learner, data: Dataset) -> Dataset:
    """Return `data` without weights or values that would wreck the model.

    A wrapper leaves that to the learners inside it.
    """
    if learner.as_weka or isinstance(learner, MetaLearner):
        return data
    return with_countable_weights(without_wild_values(data) if learner.clips_wild_values else data)


def _predictor_ranges(rows: Rows, schema: Schema) -> Floats:
    """Return the ends (2, attributes) of the numeric predictors, and NaN for other columns."""
    numbers = {attribute.name for attribute in schema.predictors if attribute.is_number}
    return np.where([name in numbers for name in rows.header.names], rows.ranges, np.nan)


@contextmanager
def _fitting(is_final: bool) -> Iterator[None]:
    token = _enclosing_is_final.set(is_final)
    try:
        yield
    finally:
        _enclosing_is_final.reset(token)


def _wrap_fit(fit: Callable[[Any, Dataset], Model]) -> Any:
    @functools.wraps(fit)
    def wrapped(learner: Learner, data: Any, *, target: int | str | None = None) -> Model:
        rows = formulas.with_formula_class(learner, as_rows(data, target), target is not None)
        return fit_model(learner, rows, fit=fit)

    return wrapped


class SummaryLearner(Learner):
    """A learner that needs only a `Summary`, and so cross-validates in one pass over the rows."""

    handles = frozenset({"nominal", "missing", "weights"})

    def fit_summary(self, summary: Summary) -> Model:
        """Return the model of the summarised rows."""
        raise NotImplementedError("a SummaryLearner needs a fit_summary method")

    def summary_fit(self) -> SummaryFit:
        return SummaryFit(self.fit_summary)

    def fit(self, data: Dataset) -> Model:
        return self.summary_fit().fit_rows(data)


class MetaLearner(Learner):
    """A learner that hands the data as it is to others, whose own preparation then applies."""

    handles = capabilities.ABILITIES

    def target_kinds(self) -> list[str]:
        """Return what all the learners inside can predict, unless this one has only one kind."""
        own, inner = super().target_kinds(), [c.target_kinds() for c in children(self, Learner)]
        return own if len(own) == 1 else [kind for kind in own if all(kind in k for k in inner)]

    def uses(self, ability: str) -> bool:
        return all(child.uses(ability) for child in children(self, Learner))
