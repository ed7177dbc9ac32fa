"""Rules that hold for every registered learner, filter and wrapper, with no code for any one."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest

import arfflin
from arfflin import Dataset, Filter, Learner, MetaLearner, fit_constant, options_of
from arfflin.authoring.checks import checkable, findings
from arfflin.authoring.samples import accepted, samples
from arfflin.core.component import children, parse_flags
from arfflin.data.rows import with_dependence

LEARNERS, FILTERS = Learner.registry.names(), Filter.registry.names()
WRAPPERS = [name for name in LEARNERS if children(checkable(name), Learner)]
CLASSIFIERS = [name for name in LEARNERS if "nominal" in checkable(name).target_kinds()]
SITES = 9


def example_filter(name, **options):
    kind = Filter.registry.find(name)
    return kind.create(parse_flags(kind, kind.example.split()) | options)


def behind(recipe, base):
    return arfflin.learner("FilteredClassifier", filters=[recipe], base=base)


def table(kind, rows=72):
    """The site comes first, as a number that gives the class away. The rarer label comes last."""
    random = np.random.default_rng(7)
    x, z = random.normal(size=(2, rows))
    y = np.sort(2 * x + random.normal(size=rows))
    columns = {
        "site": 2001.0 + np.arange(rows) * SITES // rows,
        "x": 5 + y / 2 + random.normal(size=rows) / 3,
        "z": 5 + z,
        "colour": random.choice(["red", "green", "blue"], rows),
        "class": y if kind == "numeric" else np.where(np.arange(rows) < 0.7 * rows, "no", "yes"),
    }
    return pd.DataFrame(columns)


@pytest.mark.slow
@pytest.mark.parametrize("name", LEARNERS)
def test_every_learner_passes_the_checks(name):
    arfflin.check_learner(name)


@pytest.mark.slow
@pytest.mark.parametrize("name", FILTERS)
def test_every_filter_passes_them_in_front_of_a_learner(name):
    found = findings(behind(example_filter(name), "IBk"))
    assert [str(finding) for finding in found if finding.problem] == []


class Spy(Learner):
    """Keeps the rows of every fit."""

    targets = {"numeric", "nominal"}
    handles = {"nominal", "missing", "weights", "string"}
    seen: ClassVar[list] = []

    K: int = arfflin.option("-K", "Something to tune.", default=1)

    def fit(self, data):
        self.seen.append(data)
        return fit_constant(data)


@pytest.fixture
def seen():
    Spy.seen.clear()
    return Spy.seen


def around_spies(wrapper):
    """The wrapper with a spy in place of each learner inside it."""
    options = {}
    for spec in options_of(type(wrapper)):
        if spec.nests and spec.item_type is Learner:
            options[spec.name] = [Spy(), Spy()] if spec.repeats else Spy()
    return wrapper.with_options(**options)


def assert_sites_reached(seen, role):
    assert seen
    for data in seen:
        assert (data.dependence.role, data.dependence.name) == (role, "site")
        assert not [name for name in data.names if "site" in name]


@pytest.mark.parametrize("formula", [None, "class ~ I(x * 2) + colour"])
@pytest.mark.parametrize("role", ["group", "time"])
@pytest.mark.parametrize("name", WRAPPERS)
def test_groups_and_times_pass_through_every_wrapper(name, role, formula, seen):
    wrapper = around_spies(checkable(name))
    frame = table(wrapper.target_kinds()[0])
    result = arfflin.evaluate(wrapper, frame, folds=2, formula=formula, **{role: "site"})
    assert_sites_reached(seen, role)
    without = result.model.predict(frame.drop(columns="site"))
    assert np.array_equal(without, result.model.predict(frame))


def aimed_at_the_site(name):
    """The filter as it comes, and also aimed at the first column if it takes columns."""
    recipes = [example_filter(name)]
    for spec in options_of(type(recipes[0])):
        if spec.name in ("columns", "column") and name not in ("ClassAssigner", "Reorder"):
            recipes.append(example_filter(name, **{spec.name: "1"}))
    return recipes


@pytest.mark.parametrize("as_labels", [False, True])
@pytest.mark.parametrize("role", ["group", "time"])
@pytest.mark.parametrize("name", FILTERS)
def test_no_filter_loses_a_group_or_a_time(name, role, as_labels, seen):
    frame = table("nominal").astype({"site": int}).astype({"site": str if as_labels else float})
    data, fitted = with_dependence(Dataset.from_pandas(frame), **{role: "site"}), 0
    for recipe in aimed_at_the_site(name):
        try:
            model = behind(recipe, Spy()).fit(data)
        except arfflin.DataError as error:  # It takes only the other kind of column.
            assert error.attribute == "site"
            continue
        fitted += 1
        model.predict(frame.drop(columns="site"))
    assert fitted
    assert_sites_reached(seen, role)


@pytest.mark.parametrize("rebuild", [Dataset.to_pandas, lambda data: data.to_pandas()[::2]])
def test_a_filter_that_builds_a_new_dataset_loses_nothing(rebuild, seen):
    class Rebuilt(arfflin.Transform):
        def apply_to_training(self, data):
            return Dataset.from_pandas(rebuild(data))

    class Rebuilding(Filter):
        def fit(self, data):
            return Rebuilt()

    frame = table("nominal")
    arfflin.evaluate(behind(Rebuilding(), Spy()), frame, group="site", cross_validate=False)
    assert_sites_reached(seen, "group")
    assert seen[0].dependence.values.tolist() == rebuild(Dataset.from_pandas(frame)).site.tolist()
    assert seen[0].target.positive == "yes"


@pytest.mark.parametrize("role", ["group", "time"])
@pytest.mark.parametrize(
    "learner",
    [
        *WRAPPERS,
        "J48 -R",
        "SMO -M -V 5",
        "AttributeSelectedClassifier -E WrapperSubsetEval",
        "AttributeSelectedClassifier -E OneRAttributeEval",
    ],
)
def test_inner_folds_make_do_with_few_groups_or_times(learner, role):
    learner = checkable(learner)
    frame = table(learner.target_kinds()[0])
    frame["site"] = np.arange(len(frame)) % 3
    result = arfflin.evaluate(learner, frame, folds=2, **{role: "site"})
    assert result.instances == len(frame) - (role == "time") * len(frame) // 3


@pytest.mark.parametrize("role", ["group", "time"])
def test_the_innermost_folds_respect_them(role, seen):
    tuner = arfflin.learner("CVParameterSelection", parameters=["K 1,2"], inner_folds=3, base=Spy())
    learner = behind("NumericToNominal -R 1", arfflin.learner("Bagging", base=tuner, iterations=1))
    arfflin.evaluate(learner, table("numeric"), cross_validate=False, **{role: "site"})
    *folds, final = seen
    sites = final.dependence.values
    assert len(folds) == 6
    for fold in folds:
        own = fold.dependence.values
        is_trained = np.isin(sites, own) if role == "group" else sites <= own.max()
        assert len(own) == is_trained.sum() < len(sites)


@pytest.mark.slow
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_sorting_a_table_changes_neither_the_positive_class_nor_a_figure(name):
    frame, learner = table("nominal").drop(columns=["site", "colour"]), checkable(name)
    if getattr(learner, "cost_matrix", None):  # Its rows are in the order of the labels.
        learner = learner.with_options(cost_matrix="[0 1; 1 0]")
    for rows in (frame, frame[::-1]):
        result = arfflin.evaluate(learner, rows, cross_validate=False, measures=["recall"])
        found = result.model.classify(frame)[frame["class"] == "yes"]
        assert result.positive_class == result.model.details().get("positive_class", "yes") == "yes"
        assert result.recall == pytest.approx(np.mean(found == "yes"))


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_every_classifier_takes_a_positive_label_and_a_class_of_zeros_and_ones(name):
    frame, learner = table("nominal").drop(columns=["site", "colour"]), checkable(name)
    if getattr(learner, "cost_matrix", None):
        learner = learner.with_options(cost_matrix="[0 1; 1 0]")
    frame["class"] = (frame["class"] == "no") * 1
    target = learner.with_options(positive=1).fit(frame).schema.target
    assert (target.labels, target.positive) == (("0", "1"), "1")


@pytest.mark.parametrize("name", [n for n in LEARNERS if checkable(n).uses("weights")])
def test_weights_that_sum_to_one_count_as_weights_of_one(name):
    learner = checkable(name)
    kind = learner.target_kinds()[-1]
    data = next(accepted(learner, samples(kind)))
    shares = replace(data, weights=data.weights / len(data))
    expected = learner.fit(data).predict(data)
    # A tuned penalty comes from a fixed grid, which the scale of the weights shifts.
    assert learner.fit(shares).predict(data) == pytest.approx(expected, abs=0.01 * expected.std())


def test_the_wrappers_are_found():
    assert set(WRAPPERS) == {n for n in LEARNERS if isinstance(checkable(n), MetaLearner)}
