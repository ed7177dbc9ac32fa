"""The built-in families predict from plain arrays as scikit-learn's own estimators do."""

import base64
import io
import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import sklearn
import skops.io
from sklearn.linear_model import Ridge
from sklearn.preprocessing import FunctionTransformer
from support import ROOT, random_data

import arfflin
from arfflin import DataError, Dataset
from arfflin.learners.scikit.families import CART
from arfflin.scikit_models import storage
from arfflin.storage.migrations.documents import models, records
from arfflin.storage.model_file import _checksum

RELEASE = ROOT / "tests" / "stored" / "release-0.1.0"
SPECS = [
    "CART",
    "CART -depth 2 -A 0.01",
    "RandomForest -I 7",
    "GradientBoosting -I 6 -L 0.3",
    "SVM",
    "SVM -K linear",
    "SVM -K poly -G 0.5",
    "MLP -H 5 -H 3 -N 30",
]


def numbers(seed, classes, **options):
    return random_data(seed, classes=classes, **options).select([0, 1, 2, 4])


def rewritten(source, change, path):
    """A copy of a model file that was edited, and then given the checksum of its new values."""
    document = json.loads(source.read_text("utf-8"))
    change(document)
    path.write_text(json.dumps(document | {"checksum": _checksum(document)}))
    return path


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("classes", [0, 2, 4])
@pytest.mark.parametrize("spec", SPECS)
def test_predictions_are_scikit_learns(spec, classes, tmp_path):
    data, new = numbers(1, classes, weighted=True), numbers(2, classes, rows=9000)
    learner = arfflin.learner(spec)
    estimator = learner.build(bool(classes))
    last = getattr(estimator, "regressor", estimator).steps[-1][0]
    keyword = f"{last}__sample_weight"
    estimator.fit(data.X.copy(), data.y, **{keyword: data.weights / data.weights.mean()})
    if hasattr(estimator, "predict_proba"):
        expected = estimator.predict_proba(new.X)
    else:
        expected = (
            np.eye(classes)[estimator.predict(new.X)] if classes else estimator.predict(new.X)
        )

    model = learner.fit(data)
    np.testing.assert_allclose(model.predict(new), expected, rtol=1e-9, atol=1e-11)
    model.save(tmp_path / "m.json")
    assert "skops" not in (tmp_path / "m.json").read_text()
    assert np.array_equal(arfflin.load_model(tmp_path / "m.json").predict(new), model.predict(new))


@pytest.mark.parametrize("spec", ["CART", "GradientBoosting -I 2", "SVM", "MLP -N 5"])
@pytest.mark.parametrize("present", [[1], [0, 2]])
def test_labels_without_training_rows_get_no_probability(spec, present, tmp_path):
    data = numbers(1, 3)
    arfflin.learner(spec).fit(data.take(np.isin(data.y, present))).save(tmp_path / "m.json")
    predicted = arfflin.load_model(tmp_path / "m.json").predict(data)
    assert predicted[:, present].sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("spec", ["CART", "GradientBoosting -I 2", "SVM"])
def test_a_constant_class_needs_no_split_and_no_vector(spec, tmp_path):
    data = Dataset.from_numpy(np.arange(9.0)[:, None], np.full(9, 2.5))
    arfflin.learner(spec).fit(data).save(tmp_path / "m.json")
    assert arfflin.load_model(tmp_path / "m.json").predict(data) == pytest.approx(2.5)


def test_a_plugins_subclass_keeps_its_own_estimator():
    class Straight(CART):
        def build(self, nominal):
            return Ridge()

        def describe(self, estimator, data):
            return "a line"

    data = numbers(1, 0)
    assert Straight().fit(data).predict(data) == pytest.approx(
        Ridge().fit(data.X, data.y).predict(data.X)
    )


@pytest.mark.slow
def test_version_1_files_open_without_scikit_learn():
    script = """
import sys
sys.modules.update(sklearn=None, skops=None)
import arfflin
data = arfflin.load(f"{sys.argv[1]}/data/orchard-weighted.arff")
for name in ("cart", "forest", "boosting", "svm", "mlp"):
    model = arfflin.load_model(f"{sys.argv[1]}/models/{name}-numeric.json")
    print(arfflin.evaluate(model, data).rmse > 0)
"""
    done = subprocess.run([sys.executable, "-c", script, RELEASE], capture_output=True, text=True)
    assert done.stdout.split() == ["True"] * 5, done.stderr


def edit_archive(document, change):
    estimator, output = document["parameters"]["estimator"], io.BytesIO()
    source = zipfile.ZipFile(io.BytesIO(base64.b64decode(estimator["skops"])))
    with zipfile.ZipFile(output, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, change(name, source.read(name)))
    estimator["skops"] = base64.b64encode(output.getvalue()).decode()


def test_a_version_1_file_may_name_classes_that_have_moved(tmp_path):
    def moved(document):
        edit_archive(document, lambda _, data: data.replace(b'"sklearn.', b'"elsewhere.'))

    source = RELEASE / "models" / "boosting-numeric.json"
    data = arfflin.load(RELEASE / "data" / "orchard.arff")
    model = arfflin.load_model(rewritten(source, moved, tmp_path / "m.json"))
    assert np.array_equal(model.predict(data), arfflin.load_model(source).predict(data))


def pickled_array():
    np.save(file := io.BytesIO(), np.array([None]), allow_pickle=True)
    return file.getvalue()


@pytest.mark.parametrize(
    "change",
    [
        lambda name, data: data[:-9],
        lambda name, data: data if name == "schema.json" else data[:-9],
        lambda name, data: data if name == "schema.json" else pickled_array(),
        lambda name, data: data.replace(b'"tree_"', b'"bush_"'),
    ],
)
def test_a_damaged_archive_is_refused(change, tmp_path):
    source = RELEASE / "models" / "forest-numeric.json"
    with pytest.raises(DataError, match="damaged"):
        arfflin.load_model(rewritten(source, lambda d: edit_archive(d, change), tmp_path / "m"))


@pytest.mark.parametrize("version", [0, -1, "1", None, 1.5])
def test_a_version_that_never_was_is_damage(version, tmp_path):
    source = RELEASE / "models" / "zeror-numeric.json"
    with pytest.raises(DataError, match="damaged"):
        arfflin.load_model(rewritten(source, lambda d: d.update(version=version), tmp_path / "m"))


@pytest.mark.parametrize(
    ("spec", "field", "value"),
    [
        ("RandomForest -I 1", "children", 0),
        ("RandomForest -I 1", "children", -2),
        ("RandomForest -I 1", "children", 10**6),
        ("RandomForest -I 1", "feature", 3),
        ("RandomForest -I 1", "roots", 1),
        ("RandomForest -I 1", "threshold", {"$float": "nan"}),
        ("RandomForest -I 1", "input_scale", 0),
        ("CART", "parent", 0),
        ("CART", "feature", -1),
        ("CART", "threshold", {"$float": "nan"}),
        ("CART", "margins", {"$float": "inf"}),
        ("GradientBoosting -I 2", "initial", {"$float": "inf"}),
        ("SVM", "counts", 1000),
    ],
)
def test_damaged_arrays_are_refused(spec, field, value, tmp_path):
    def change(document):
        [record] = (record for record in records(document) if field in record)
        record[field]["$array"]["values"][0] = value

    arfflin.learner(spec).fit(numbers(1, 3)).save(path := tmp_path / "m.json")
    with pytest.raises(DataError, match="damaged"):
        arfflin.load_model(rewritten(path, change, path))


def test_the_walk_reaches_nested_models_and_records_innermost_first():
    inner = {"parameters": {"$type": "A", "part": {"$list": [{"$type": "B"}]}}}
    array = {"$array": {"dtype": "object", "values": [{"$type": "B"}]}}
    document = {"parameters": {"$type": "C", "models": [{"$model": inner}], "more": array}}
    assert list(models(document)) == [inner, document]
    assert [record["$type"] for record in records(document)] == ["B", "A", "B", "C"]
    assert len(list(records(document, "A", "C"))) == 2


def packed_by(version, estimator):
    return {"scikit-learn": version, "skops": base64.b64encode(skops.io.dumps(estimator)).decode()}


def test_another_estimator_names_the_version_that_it_needs():
    ridge = Ridge().fit([[0], [1]], [0, 1])
    assert storage.unpacked(packed_by("1.2.3", ridge)).coef_ == ridge.coef_
    del ridge.intercept_
    for estimator in (ridge, FunctionTransformer(print)):
        with pytest.raises(DataError, match=r"install scikit-learn==1\.2\.3") as caught:
            storage.unpacked(packed_by("1.2.3", estimator))
        assert sklearn.__version__ in str(caught.value)
