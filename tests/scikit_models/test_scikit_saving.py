"""scikit-learn's own parts are saved and loaded, and nothing that could run code is."""

import base64

import numpy as np
import pytest
import sklearn
import skops.io
from scipy import sparse, stats
from sklearn import cluster, ensemble, linear_model, metrics, model_selection, preprocessing
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.random_projection import SparseRandomProjection
from support import random_data

import arfflin
from arfflin import DataError
from arfflin.scikit_models import storage

RIDGE, LOGISTIC = linear_model.Ridge(), linear_model.LogisticRegression()
ESTIMATORS = [
    linear_model.TweedieRegressor(),
    model_selection.GridSearchCV(RIDGE, {"alpha": range(1, 3)}, scoring="r2"),
    model_selection.GridSearchCV(LOGISTIC, {"C": [1]}, scoring="roc_auc"),
    model_selection.RandomizedSearchCV(RIDGE, {"alpha": stats.loguniform(1, 9)}, n_iter=2),
    model_selection.RandomizedSearchCV(RIDGE, {"alpha": stats.randint(1, 9)}, n_iter=2),
    model_selection.TunedThresholdClassifierCV(LOGISTIC),
    ensemble.HistGradientBoostingClassifier(max_iter=2, early_stopping=True, scoring="accuracy"),
    make_pipeline(preprocessing.SplineTransformer(), RIDGE),
    make_pipeline(SparseRandomProjection(2), RIDGE),
    make_pipeline(cluster.BisectingKMeans(2), RIDGE),
]


def stored(value):
    data = base64.b64encode(skops.io.dumps(value)).decode()
    return {"scikit-learn": sklearn.__version__, "skops": data}


@pytest.mark.slow
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda e: type(e).__name__)
def test_an_estimator_of_its_own_parts_predicts_the_same_after_loading(estimator, tmp_path):
    data = random_data(1, classes=2 * sklearn.base.is_classifier(estimator))
    model = arfflin.learner("Sklearn", estimator=estimator).fit(data)
    before = model.predict(data)
    model.save(tmp_path / "m.json")
    loaded = arfflin.load_model(tmp_path / "m.json")
    assert loaded.predict(data) == pytest.approx(before, rel=1e-12)
    assert loaded.text() == model.text()
    assert np.array_equal(model.predict(data), before)


@pytest.mark.parametrize(
    "part", [stats.uniform(), metrics.get_scorer, metrics._regression._check_reg_targets, print]
)
def test_a_part_that_is_more_than_data_or_a_score_is_not_loaded(part):
    with pytest.raises(DataError, match="could run code"):
        storage.unpacked(stored(preprocessing.FunctionTransformer(part)))


def test_a_sparse_matrix_with_a_stray_index_is_not_loaded():
    neighbours = KNeighborsRegressor(1).fit(sparse.csr_array(np.eye(3)), [1, 2, 3])
    assert storage.unpacked(stored(neighbours)).predict(np.eye(3)).tolist() == [1, 2, 3]
    neighbours._fit_X.indices[0] = 99
    with pytest.raises(ValueError, match="ind"):
        storage.unpacked(stored(neighbours))
