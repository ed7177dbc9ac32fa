"""Fitted estimators in model files, by skops, which builds only types that it trusts."""

import base64
import copy
import importlib
import inspect
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from arfflin.common.errors import DataError, PluginError, note, quote_list
from arfflin.common.text import escape_controls, shorten

_DATA_MODULES = frozenset(
    {
        "sklearn._loss.link",
        "sklearn._loss.loss",
        "sklearn.calibration",
        "sklearn.ensemble._hist_gradient_boosting.predictor",
        "sklearn.gaussian_process.kernels",
        "sklearn.gaussian_process._gpc",
        "sklearn.metrics._dist_metrics",
        "sklearn.metrics._scorer",
        "sklearn.model_selection._split",
        "sklearn.multiclass",
        "sklearn.neighbors._ball_tree",
        "sklearn.neighbors._kd_tree",
        "sklearn.neural_network._stochastic_optimizers",
        "sklearn.tree._tree",
        "sklearn.utils._bunch",
    }
)
"""Their classes are parts of scikit-learn's own models, beyond those that skops trusts."""

_DATA_CLASSES = frozenset(
    {
        "builtins.range",
        "functools.partial",
        "numpy.dtype",
        "scipy.interpolate._bsplines.BSpline",
        "scipy.sparse._csc.csc_array",
        "scipy.sparse._csc.csc_matrix",
        "scipy.sparse._csr.csr_array",
        "scipy.sparse._csr.csr_matrix",
        "sklearn.cluster._bisect_k_means._BisectingTree",
        "sklearn.impute._iterative._ImputerTriplet",
        "sklearn.utils._metadata_requests.MetadataRequest",
        "sklearn.utils._metadata_requests.MethodMetadataRequest",
    }
)
"""In scikit-learn 1.7 a grid search holds the last two, which only list names of arguments."""

_FUNCTION_MODULES = frozenset(
    {
        "sklearn.feature_selection._mutual_info",
        "sklearn.feature_selection._univariate_selection",
        "sklearn.metrics._classification",
        "sklearn.metrics._ranking",
        "sklearn.metrics._regression",
        "sklearn.metrics.cluster._supervised",
    }
)
"""Their public functions are the scores of searches and selectors: numbers made from arrays."""

_FUNCTIONS = frozenset(
    {
        "numpy.mean",
        "numpy.median",
        "scipy._lib.array_api_compat.numpy._aliases.asarray",
        "sklearn.metrics._scorer.negative_likelihood_ratio",
        "sklearn.metrics._scorer.positive_likelihood_ratio",
        "sklearn.utils.validation.check_array",
    }
)
"""Further functions of arrays that scikit-learn's own parts hold."""

_FOR_FITTING_ONLY = ("param_distributions", "_kmeans_single", "_raw_predict")
"""Attributes that are not saved. A distribution of scipy's runs text as code when it is loaded."""


def packed(estimator: Any) -> dict[str, str]:
    """Return an estimator as text for a model file, with the version of scikit-learn."""
    import sklearn
    import skops.io

    try:
        data = skops.io.dumps(_for_predicting(estimator), compression=8)
    except skops.io.exceptions.UnsupportedTypeException as error:
        raise PluginError(f"skops cannot save the estimator: {error}") from None
    if foreign := _foreign(skops.io.get_untrusted_types(data=data)):
        raise PluginError(
            f"the estimator holds {quote_list(foreign)}, and loading that could run code; "
            "only scikit-learn's own parts can be saved"
        )
    return {"scikit-learn": sklearn.__version__, "skops": base64.b64encode(data).decode()}


def _for_predicting(estimator: Any) -> Any:
    """Return `estimator`, or a copy if it has attributes that only its fit needed."""

    def unwanted(whole: Any) -> list[tuple[Any, str]]:
        own = [p for p in _parts(whole, set()) if type(p).__module__.startswith("sklearn.")]
        return [(p, n) for p in own for n in _FOR_FITTING_ONLY if n in getattr(p, "__dict__", ())]

    if unwanted(estimator):
        estimator = copy.deepcopy(estimator)
        for part, name in unwanted(estimator):
            delattr(part, name)
            if name in inspect.signature(type(part)).parameters:  # Its `repr` reads those.
                setattr(part, name, None)
    return estimator


def unpacked(stored: dict[str, str]) -> Any:
    """Return the estimator that `packed` stored, or raise `DataError` if that is not safe."""
    import sklearn

    saved, installed = stored["scikit-learn"], sklearn.__version__
    if saved == installed:
        return _loaded(stored["skops"])
    saved = shorten(escape_controls(saved), 30)
    try:
        # scikit-learn warns of the version once for each part, and one note is enough.
        with warnings.catch_warnings(action="ignore"):
            estimator = _loaded(stored["skops"])
            _require_attributes(estimator)
    except DataError:  # Private classes move between versions, and then look like foreign ones.
        raise DataError(
            f"its estimator needs scikit-learn {saved}, and does not load under {installed}; "
            f"install scikit-learn=={saved}, or fit the model again"
        ) from None
    note(f"the model was saved with scikit-learn {saved}, not this version")
    return estimator


def _loaded(text: str) -> Any:
    import skops.io

    try:
        data = base64.b64decode(text)
        needed = skops.io.get_untrusted_types(data=data)
        foreign = _foreign(needed)
        estimator = None if foreign else skops.io.loads(data, trusted=needed)
    except Exception:  # skops lets the errors of zip, JSON and each estimator through.
        raise DataError(
            "its estimator is damaged, or needs a newer skops; upgrade that, or fit the model again"
        ) from None
    if foreign:
        raise DataError(f"it names {quote_list(foreign)}, and loading that could run code")
    parts = list(_parts(estimator, set()))
    _require_sound_trees(parts)
    _require_sound_arrays(parts)
    return estimator


def _require_attributes(estimator: Any) -> None:
    """Predict one row, since another version's estimator may load and yet lack an attribute."""
    if estimator is None:
        return
    try:
        estimator.predict(np.zeros((1, getattr(estimator, "n_features_in_", 1))))
    except (AttributeError, TypeError, KeyError) as error:
        raise DataError("its estimator cannot predict") from error
    except Exception:  # It may refuse this made-up row and yet take real ones.
        return


def _foreign(names: list[str]) -> list[str]:
    def is_trusted(name: str) -> bool:
        module, _, attribute = name.rpartition(".")
        if module not in _DATA_MODULES | _FUNCTION_MODULES or name in _FUNCTIONS:
            return name in _DATA_CLASSES | _FUNCTIONS
        found: Any = getattr(importlib.import_module(module), attribute, None)
        is_function = inspect.isfunction(found) and not attribute.startswith("_")
        is_of_kind = isinstance(found, type) if module in _DATA_MODULES else is_function
        return is_of_kind and found.__module__ == module

    return [name for name in names if not is_trusted(name)]


def _parts(value: Any, seen: set[int]) -> Iterator[Any]:
    if id(value) in seen:
        return
    seen.add(id(value))
    yield value
    inner = getattr(value, "__dict__", value)
    if isinstance(inner, np.ndarray):
        inner = inner.ravel().tolist() if inner.dtype == object else []
    if isinstance(inner, dict | list | tuple):
        for item in inner.values() if isinstance(inner, dict) else inner:
            yield from _parts(item, seen)


def _require_sound_trees(parts: list[Any]) -> None:
    """Compiled code follows a tree's links unchecked, so a wrong one would read stray memory."""
    width = max((getattr(p, "__dict__", {}).get("n_features_in_", 0) for p in parts), default=0)
    for part in parts:
        if type(part).__name__ == "Tree":
            inner = part.children_left != -1
            links, features = np.array([part.children_left, part.children_right]), part.feature
        elif type(part).__name__ == "TreePredictor":
            inner, features = part.nodes["is_leaf"] == 0, part.nodes["feature_idx"]
            links = np.array([part.nodes["left"], part.nodes["right"]])
        else:
            continue
        lead_on = (links > np.arange(len(inner))) & (links < len(inner))
        if not len(inner) or not (lead_on & (features >= 0) & (features < width))[:, inner].all():
            raise DataError("a tree in its estimator is damaged; fit the model again")


def _require_sound_arrays(parts: list[Any]) -> None:
    """Compiled code also relies on the indices of a sparse matrix and the knots of a spline."""
    for part in parts:
        if type(part).__module__.startswith("scipy.sparse."):
            part.check_format(full_check=True)
        elif type(part).__name__ == "BSpline":
            type(part)(part.t, part.c, part.k)
