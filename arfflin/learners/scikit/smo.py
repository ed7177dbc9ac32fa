"""Weka's SMO (Platt, 1998) and SMOreg, solved by scikit-learn's libsvm (Chang and Lin, 2011)."""

from itertools import combinations
from typing import Any

import numpy as np

from arfflin import (
    Attribute,
    CrossValidation,
    Dataset,
    Floats,
    Kind,
    Learner,
    Model,
    UsageError,
    fit_constant,
    interruptibly,
    option,
    record_departure,
    register,
)
from arfflin.learners.scikit.kernels import DEFAULT_KERNEL, PACKAGE, Kernel, Machines
from arfflin.learners.scikit.weka_engines import (
    OTHER_ENGINE,
    ColumnScale,
    EngineLearner,
    nested_flags,
    predictor_matrix,
)

SCALINGS = {0: ("range", "(normalized) "), 1: ("standard", "(standardized) "), 2: ("none", "")}
COUPLING_STEPS, COUPLING_TOLERANCE = 1000, 1e-6
MAX_MEAN_WEIGHT = 100
"""Weights multiply C, and on overlapping rows the solver's time grows with C without bound."""
SPARSE_WIDTH, SPARSE_SHARE = 100, 0.1
"""The indicators of many labels make over so many columns, with under this share of cells set."""
_SHARED = {"-L": 0.001, "-P": 1e-12, "-W": 1}
_OPTIMISERS = {"RegSMOImproved": {"-T": 0.001, "-V": False, **_SHARED}, "RegSMO": _SHARED}


class _MachineModel(Model):
    """`names` are the columns as they are printed, and `scale` is applied to them first."""

    names: list[str]
    scale: ColumnScale
    machines: Machines

    def _outputs(self, data: Dataset) -> Floats:
        return self.machines.outputs(self.scale.apply(predictor_matrix(data)))


class PairwiseModel(_MachineModel):
    """One machine for each pair of `labels`, whose value is above 0 for the second of the pair.

    Attributes:
        pairs: The indices of each machine's two labels, of shape (machines, 2).
        counts: The training weight of each pair, of shape (machines,).
        calibrations: For each machine, any model of its first label from its value.
    """

    labels: tuple[str, ...]
    pairs: np.ndarray
    counts: Floats
    calibrations: tuple[Model, ...] = ()

    def predict(self, data: Dataset) -> Floats:
        """Return the shares of the machines' votes or else probabilities, as (rows, classes)."""
        outputs, sides = self._outputs(data), np.eye(len(self.labels))[self.pairs.T]
        if not self.calibrations:
            votes = (outputs <= 0) @ sides[0] + (outputs > 0) @ sides[1]
            return np.asarray(votes / len(self.pairs))
        each = zip(self.calibrations, outputs.T, strict=True)
        first = np.column_stack([model.predict(_outputs_table(v))[:, 0] for model, v in each])
        return _coupled(first, sides * self.counts[:, None], self.pairs)

    def __str__(self) -> str:
        parts = ["SMO", f"Kernel used:\n  {self.machines.kernel}"]
        for machine, pair in enumerate(self.pairs.tolist()):
            parts += [
                f"Classifier for classes: {', '.join(self.labels[i] for i in pair)}",
                "BinarySMO",
            ]
            if self.machines.kernel.is_linear:
                parts.append("Machine linear: showing attribute weights, not support vectors.")
            parts.append("\n".join(self.machines.lines(machine, self.names)))
        return "\n\n".join(parts)


def _outputs_table(outputs: Floats, classes: Any = np.nan, weights: Any = None) -> Dataset:
    attributes = [Attribute("pred"), Attribute("class", Kind.NOMINAL, ("first", "second"))]
    return Dataset.from_columns(attributes, np.broadcast_arrays(outputs, classes), weights=weights)


def _coupled(first: Floats, sides: Floats, pairs: np.ndarray) -> Floats:
    """Return probabilities (rows, classes) by Hastie and Tibshirani's pairwise coupling.

    `first` (rows, machines) is the probability of each pair's first label, and `sides`
    (2, machines, classes) has each pair's weight in the places of its two labels.
    """
    wanted = first @ sides[0] + (1 - first) @ sides[1]
    found = wanted / wanted.sum(axis=1, keepdims=True)
    active = np.arange(len(found) if len(pairs) > 1 else 0)
    for _ in range(COUPLING_STEPS):
        if not len(active):
            break
        current = found[active]
        shares = current[:, pairs[:, 0]] / np.maximum(current[:, pairs].sum(axis=2), 1e-300)
        implied = shares @ sides[0] + (1 - shares) @ sides[1]
        better = current * wanted[active] / np.maximum(implied, 1e-300)
        found[active] = better = better / better.sum(axis=1, keepdims=True)
        active = active[np.abs(better - current).max(axis=1) > COUPLING_TOLERANCE]
    return np.asarray(found)


def _is_mostly_zeros(X: Any) -> bool:
    """Tell whether `X` is a dense array that libsvm would multiply far faster as a sparse one."""
    is_wide = isinstance(X, np.ndarray) and X.shape[1] > SPARSE_WIDTH
    return is_wide and bool(np.count_nonzero(X) < SPARSE_SHARE * X.size)


class _SupportVectorLearner(EngineLearner):
    cost: float = option(
        "-C",
        "The complexity constant C: the cost of violating the margin.",
        default=1.0,
        minimum=1e-12,
    )
    scaling: int = option(
        "-N",
        "How to scale the attributes: 0 normalises, 1 standardises, and 2 does neither.",
        default=0,
        minimum=0,
        maximum=2,
    )
    kernel: str = option(
        "-K",
        "The kernel, with its options: PolyKernel (-E, -L), NormalizedPolyKernel, RBFKernel (-G) "
        "or Puk (-O, -S).",
        default=DEFAULT_KERNEL,
        metavar="KERNEL",
    )

    def validate(self) -> None:
        """Refuse a kernel that is lacking or malformed."""
        Kernel.parse(self.kernel)

    def _scaled(self, data: Dataset) -> tuple[dict[str, Any], Any]:
        """Return the fields `names` and `scale` of a model, and the scaled predictors."""
        (method, word), X = SCALINGS[self.scaling], predictor_matrix(data)
        scale = ColumnScale.of(X, data.weights, method)
        return {"names": [word + a.name for a in data.predictors], "scale": scale}, scale.apply(X)

    def _solve(self, machine: Any, X: Any, y: Any, weights: Floats) -> tuple[Floats, float]:
        """Fit scikit-learn's `machine`, and return the dual coefficients (rows,) and intercept."""
        from scipy import sparse

        settings, given = Kernel.parse(self.kernel).for_libsvm(X)
        if settings["kernel"] != "precomputed" and _is_mostly_zeros(given):
            given = sparse.csr_matrix(given)
        if weights.mean() > MAX_MEAN_WEIGHT and not self.as_weka:
            record_departure(
                f"weights multiply C, so they were scaled to average {MAX_MEAN_WEIGHT}"
            )
            weights = weights * (MAX_MEAN_WEIGHT / weights.mean())
        interruptibly(machine.set_params(C=self.cost, **settings).fit, given, y, weights.copy())
        duals, found = np.zeros(len(y)), machine.dual_coef_
        duals[machine.support_] = np.ravel(
            found if isinstance(found, np.ndarray) else found.toarray()
        )
        return duals, float(machine.intercept_[0])


@register
class SMO(_SupportVectorLearner):
    """A support vector classifier with Weka's flags and defaults, fitted by scikit-learn."""

    weka_name = "weka.classifiers.functions.SMO"
    clips_wild_values = True
    caveat = OTHER_ENGINE.format("SMO")
    targets = {"nominal"}
    ignored_flags = {"-P": 1, "-no-checks": 0}

    tolerance: float = option("-L", "The tolerance of the solver.", default=0.001, minimum=1e-12)
    calibrate: bool = option(
        "-M",
        "Calibrate the outputs, to predict probabilities instead of shares of votes.",
        default=False,
    )
    calibration_folds: int = option(
        "-V",
        "The number of cross-validation folds for calibration (-M). -1 uses the training rows.",
        default=-1,
    )
    seed: int = option("-W", "The random seed of the calibration folds (-V).", default=1)
    calibrator: str = option(
        "-calibrator",
        "The learner that calibrates the outputs under -M.",
        default="weka.classifiers.functions.Logistic -R 1.0E-8 -M -1",
        metavar="LEARNER",
    )

    def validate(self) -> None:
        """Refuse a kernel, a calibrator or a number of folds that cannot be."""
        super().validate()
        if self.calibration_folds in (0, 1):
            raise UsageError("-V takes 2 folds or more, or -1 for the training rows")
        if self.calibrate:
            Learner.from_spec(self.calibrator)

    def fit(self, data: Dataset) -> Model:
        """Return one machine for each pair of classes, of which at least one has rows."""
        data = data.take(data.weights > 0) if data.is_weighted else data
        if len(labels := data.target.labels) < 2:
            return fit_constant(data)
        (fields, X), totals = self._scaled(data), np.bincount(data.y, data.weights, len(labels))
        pairs = np.array([p for p in combinations(range(len(labels)), 2) if totals[list(p)].any()])
        duals, intercepts = np.zeros((len(data), len(pairs))), np.zeros(len(pairs))
        calibrations = []
        for machine, pair in enumerate(pairs):
            rows = np.flatnonzero(np.isin(data.y, pair))
            given = X[rows], data.y[rows] == pair[1], data.weights[rows]
            duals[rows, machine], intercepts[machine] = self._binary(*given)
            if self.calibrate:
                calibrations.append(
                    self._calibration(*given, duals[rows, machine], intercepts[machine])
                )
        return PairwiseModel(
            **fields,
            machines=Machines.of(Kernel.parse(self.kernel), X, duals, intercepts),
            labels=labels,
            pairs=pairs,
            counts=totals[pairs].sum(axis=1),
            calibrations=tuple(calibrations),
        )

    def _binary(self, X: Any, is_second: np.ndarray, weights: Floats) -> tuple[Floats, float]:
        self._import_library()
        from sklearn.svm import SVC

        if is_second.all() or not is_second.any():
            return np.zeros(len(is_second)), 1.0 if is_second.all() else -1.0
        return self._solve(SVC(tol=self.tolerance), X, is_second, weights)

    def _calibration(
        self, X: Any, is_second: np.ndarray, weights: Floats, duals: Floats, intercept: float
    ) -> Model:
        """Return the model of a pair's class from its machine's outputs."""

        def outputs_for(test: Any, train: Any, duals: Floats, intercept: float) -> Floats:
            machine = Machines.of(
                Kernel.parse(self.kernel), train, duals[:, None], np.r_[intercept]
            )
            return machine.outputs(test)[:, 0]

        outputs = outputs_for(X, X, duals, intercept)
        table = _outputs_table(outputs, is_second, weights)
        folds = self.calibration_folds
        if folds > 1 and (resampling := CrossValidation.up_to(folds, table)):
            for train, test in resampling.split(table, self.seed):
                solution = self._binary(X[train], is_second[train], weights[train])
                outputs[test] = outputs_for(X[test], X[train], *solution)
        return Learner.from_spec(self.calibrator).fit(_outputs_table(outputs, is_second, weights))


class SupportVectorRegression(_MachineModel):
    """One machine, whose value is the class on the scale `target_scale`."""

    target_scale: ColumnScale

    def predict(self, data: Dataset) -> Floats:
        """Return the predictions for `data`, of shape (rows,)."""
        return self.target_scale.undo(self._outputs(data)[:, 0])

    def __str__(self) -> str:
        kernel = self.machines.kernel
        heading = "weights (not support vectors):" if kernel.is_linear else f"Kernel: {kernel}"
        return "\n".join(["SMOreg", "", heading, *self.machines.lines(0, self.names)])


@register
class SMOreg(_SupportVectorLearner):
    """Support vector regression with Weka's flags and defaults, fitted by scikit-learn."""

    weka_name = "weka.classifiers.functions.SMOreg"
    clips_wild_values = True
    caveat = OTHER_ENGINE.format("SMOreg")
    targets = {"numeric"}

    optimizer: str = option(
        "-I",
        "The optimiser, RegSMOImproved or RegSMO. Its -L is the epsilon of the loss function, and "
        "its -T is the tolerance.",
        default=f"{PACKAGE}RegSMOImproved -T 0.001 -V -P 1.0E-12 -L 0.001 -W 1",
        metavar="OPTIMIZER",
    )

    def validate(self) -> None:
        """Refuse a kernel or an optimiser that is lacking or malformed."""
        super().validate()
        flags = nested_flags(self.optimizer, _OPTIMISERS)[1]
        if not (0 <= flags["-L"] < np.inf and 0 < flags.get("-T", 1) < np.inf):
            raise UsageError("the optimizer's -L must be at least 0, and its -T above 0")

    def fit(self, data: Dataset) -> SupportVectorRegression:
        """Return the machine for `data`, whose class is scaled like its predictors."""
        self._import_library()
        from sklearn.svm import SVR

        data = data.take(data.weights > 0) if data.is_weighted else data
        (fields, X), flags = self._scaled(data), nested_flags(self.optimizer, _OPTIMISERS)[1]
        scale = ColumnScale.of(data.y[:, None], data.weights, SCALINGS[self.scaling][0])
        machine = SVR(epsilon=flags["-L"], tol=flags.get("-T", 0.001))
        duals, intercept = self._solve(machine, X, scale.apply(data.y[:, None])[:, 0], data.weights)
        machines = Machines.of(Kernel.parse(self.kernel), X, duals[:, None], np.r_[intercept])
        return SupportVectorRegression(**fields, machines=machines, target_scale=scale)
