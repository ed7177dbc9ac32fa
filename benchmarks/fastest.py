"""The fastest script that we know for each job: `python fastest.py NAME FILE`.

Each reads with polars and prints one figure, by which its answer is compared with ours.
"""

import sys
from pathlib import Path

import numpy as np
from peers import header_lines


def read(path):
    import polars as pl

    if path.endswith(".parquet"):
        return pl.read_parquet(path)
    if path.endswith(".arff"):
        return pl.read_csv(path, skip_rows=header_lines(path), has_header=False, quote_char="'")
    return pl.read_csv(path)


def read_xy(path):
    frame = read(path)
    return frame[:, :-1].to_numpy(), frame[:, -1].to_numpy()


def rmse(actual, predicted):
    return np.sqrt(np.mean((actual - predicted) ** 2))


def folds():
    from sklearn.model_selection import KFold

    return KFold(10, shuffle=True, random_state=1)


def _held_out(frame):
    """Ten folds from one cross-product a fold, as an expert would write them."""
    rows = frame.to_numpy()
    rows = np.column_stack([np.ones(len(rows)), rows])
    parts = [
        rows[test] for test in np.array_split(np.random.default_rng(1).permutation(len(rows)), 10)
    ]
    grams = [part.T @ part for part in parts]
    others = [sum(grams) - gram for gram in grams]
    slopes = [np.linalg.solve(gram[:-1, :-1], gram[:-1, -1]) for gram in others]
    predicted = [part[:, :-1] @ slope for part, slope in zip(parts, slopes, strict=True)]
    return np.concatenate([part[:, -1] for part in parts]), np.concatenate(predicted)


def regression(path):
    return rmse(*_held_out(read(path)))


def product_and_square(path):
    frame = read(path)
    terms = frame.select(product=frame[:, 0] * frame[:, 1], square=frame[:, 2] ** 2)
    return rmse(*_held_out(terms.hstack(frame)))


def predict(path, model, output):
    import json

    import polars as pl

    frame, equation = read(path), json.loads(Path(model).read_text())["model"]
    slopes = [equation["coefficients"].get(f"x{i}", 0) for i in range(frame.width - 1)]
    predicted = frame[:, :-1].to_numpy() @ slopes + equation["intercept"]
    frame.with_columns(pl.Series("predicted", predicted)).write_csv(output)


def convert(path, output):
    read(path).write_csv(output)


def standardize(path, output):
    import polars as pl

    frame = read(path)
    predictors = pl.col(frame.columns[:-1])
    scaled = (predictors - predictors.mean()) / predictors.std()
    frame.with_columns(scaled).write_csv(output)


def describe(path):
    frame = read(path)
    print(frame.describe(), frame.select([frame[name].n_unique() for name in frame.columns[-1:]]))
    return frame[:, -1].mean()


def summary(path):
    import statsmodels.api as sm

    X, y = read_xy(path)
    fit = sm.OLS(y, sm.add_constant(X)).fit()
    print(fit.summary())
    return np.sqrt(fit.ssr / len(y))


def clustered(path, name):
    import pyfixest

    frame = read(path).to_pandas()
    formula = f"y ~ {' + '.join(frame.columns[1:-1])}"
    return getattr(pyfixest, name)(formula, frame, vcov={"CRV1": "firm"}).se()["x0"]


def leave_one_out(path):
    from sklearn.linear_model import RidgeCV

    return np.sqrt(-RidgeCV([1e-8]).fit(*read_xy(path)).best_score_)


def _cross_validate(estimator, X, y):
    from sklearn.model_selection import cross_val_predict

    estimator.fit(X, y).predict(X)
    return cross_val_predict(estimator, X, y, cv=folds())


def ridge(path):
    from sklearn.linear_model import Ridge

    X, y = read_xy(path)
    return rmse(y, _cross_validate(Ridge(1), X, y))


def sparse_ridge(path):
    from sklearn.datasets import load_svmlight_file
    from sklearn.linear_model import Ridge

    X, y = load_svmlight_file(path)
    return rmse(y, _cross_validate(Ridge(1), X, y))


def sparse_lasso(path, l1_ratio):
    from sklearn.datasets import load_svmlight_file
    from sklearn.linear_model import ElasticNetCV

    X, y = load_svmlight_file(path)
    X.indices, X.indptr = X.indices.astype("int32"), X.indptr.astype("int32")
    return rmse(y, ElasticNetCV(l1_ratio=float(l1_ratio)).fit(X, y).predict(X))


def _one_hot(frame):
    """Return the predictors as a sparse matrix, with an indicator for each label."""
    import polars.selectors as cs
    from scipy import sparse
    from sklearn.preprocessing import OneHotEncoder

    predictors = frame[:, :-1]
    labels = OneHotEncoder().fit_transform(predictors.select(cs.string()).to_numpy())
    return sparse.hstack([labels, predictors.select(cs.numeric()).to_numpy()], format="csr")


def one_hot(path, name):
    from sklearn import linear_model

    frame = read(path)
    y = frame[:, -1].to_numpy()
    return rmse(y, _cross_validate(getattr(linear_model, name)(), _one_hot(frame), y))


def one_hot_logistic(path):
    from sklearn.linear_model import LogisticRegression

    frame = read(path)
    y = (frame[:, -1] == "yes").to_numpy()
    return 100 * np.mean(_cross_validate(LogisticRegression(), _one_hot(frame), y) == y)


def classifier(path, name):
    from sklearn import linear_model, naive_bayes, neighbors, tree

    estimator = {
        "Logistic": linear_model.LogisticRegression(C=1e8),
        "NaiveBayes": naive_bayes.GaussianNB(),
        "DecisionStump": tree.DecisionTreeClassifier(max_depth=1, criterion="entropy"),
        "IBk": neighbors.KNeighborsClassifier(1),
    }[name]
    X, labels = read_xy(path)
    y = np.unique(labels, return_inverse=True)[1]
    return 100 * np.mean(_cross_validate(estimator, X, y) == y)


def fit_in_python(library):
    """Print the seconds that one fit of 200 rows takes, without the imports."""
    import timeit

    random = np.random.default_rng(1)
    X = random.normal(size=(200, 20))
    y = X.sum(axis=1) + random.normal(size=200)
    if library == "arfflin":
        import arfflin

        learner, arguments = arfflin.learner("LeastSquares"), [arfflin.Dataset.from_numpy(X, y)]
    else:
        from sklearn.linear_model import LinearRegression

        learner, arguments = LinearRegression(), [X, y]
    return min(timeit.repeat(lambda: learner.fit(*arguments), number=100, repeat=5)) / 100


if __name__ == "__main__":
    print(globals()[sys.argv[1]](*sys.argv[2:]))
