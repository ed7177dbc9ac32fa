"""Weka's kernels, and the function of support vectors that a machine learns."""

from typing import Any

import numpy as np

from arfflin import DataError, Floats, Record, UsageError, format_number, full_precision
from arfflin.learners.scikit.weka_engines import nested_flags

PACKAGE = "weka.classifiers.functions.supportVector."
DEFAULT_KERNEL = f"{PACKAGE}PolyKernel -E 1.0 -C 250007"
BLOCK_CELLS = 2_000_000
MAX_GRAM_ROWS = 15_000
"""A kernel that scikit-learn lacks needs a matrix of all pairs of rows."""
_CACHE = {"-C": 0, "-output-debug-info": False, "-no-checks": False}
_KERNELS = {
    "PolyKernel": {"-E": 1.0, "-L": False, **_CACHE},
    "NormalizedPolyKernel": {"-E": 2.0, "-L": False, **_CACHE},
    "RBFKernel": {"-G": 0.01, **_CACHE},
    "Puk": {"-O": 1.0, "-S": 1.0, **_CACHE},
}


class Kernel(Record, stored_as="WekaKernel"):
    """One of Weka's kernels: its short `name`, and the values of its `flags`."""

    name: str
    flags: dict[str, Any]

    @classmethod
    def parse(cls, text: str) -> "Kernel":
        """Return the kernel that a value of -K describes."""
        name, flags = nested_flags(text, _KERNELS)
        if not all(0 < flags[flag] < np.inf for flag in flags.keys() & {"-E", "-G", "-O", "-S"}):
            raise UsageError(f"the numbers in the kernel {text!r} must be above 0")
        return cls(name=name, flags={flag: flags[flag] for flag in flags if flag not in _CACHE})

    @property
    def is_linear(self) -> bool:
        """Whether it is the plain product of two rows, perhaps with a constant added."""
        return self.name == "PolyKernel" and self.flags["-E"] == 1

    def __call__(self, A: Any, B: Any) -> Floats:
        """Return the kernel of each row of `A` (m, columns) with each of `B`, of shape (m, n)."""
        products = A @ B.T
        products = products if isinstance(products, np.ndarray) else products.toarray()
        left, right = (np.ravel((X * X).sum(axis=1)) for X in (A, B))
        if "-E" not in self.flags:
            squares = np.maximum(left[:, None] + right - 2 * products, 0)
            if self.name == "RBFKernel":
                return np.exp(-self.flags["-G"] * squares)
            omega, sigma = self.flags["-O"], self.flags["-S"]
            return (1 + squares * 4 * (2 ** (1 / omega) - 1) / sigma**2) ** -omega
        constant = float(self.flags["-L"])
        products += constant
        if self.name == "NormalizedPolyKernel":
            norms = np.sqrt(np.outer(left + constant, right + constant))
            products /= np.where(norms > 0, norms, np.inf)
        with np.errstate(invalid="ignore", over="ignore"):
            values: Floats = products ** self.flags["-E"]
        if not np.isfinite(values).all():
            raise DataError("the kernel is undefined for some rows; give -N 0, or a whole -E")
        return values

    def for_libsvm(self, X: Any) -> tuple[dict[str, Any], Any]:
        """Return the keywords of scikit-learn's machine, and what it is to fit for the rows `X`."""
        if not isinstance(X, np.ndarray):  # libsvm takes only 32-bit indices.
            X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)
        if self.is_linear:
            return {"kernel": "linear"}, X
        if self.name == "RBFKernel":
            return {"kernel": "rbf", "gamma": self.flags["-G"]}, X
        if self.name == "PolyKernel" and self.flags["-E"] % 1 == 0:
            degree, constant = int(self.flags["-E"]), float(self.flags["-L"])
            return {"kernel": "poly", "degree": degree, "gamma": 1, "coef0": constant}, X
        if X.shape[0] > MAX_GRAM_ROWS:
            raise DataError(f"this kernel takes at most {MAX_GRAM_ROWS:,} rows; use RBFKernel")
        return {"kernel": "precomputed"}, self(X, X)

    def __str__(self) -> str:
        if self.is_linear and not self.flags["-L"]:
            return "Linear Kernel: K(x,y) = <x,y>"
        settings = (f for flag, v in self.flags.items() if v for f in _flag_words(flag, v))
        return " ".join([self.name, *settings])


def _flag_words(flag: str, value: Any) -> list[str]:
    return [flag] if value is True else [flag, full_precision(value)]


class Machines(Record):
    """Several functions of the same rows, each a weighted sum of kernels.

    Attributes:
        kernel: The kernel.
        vectors: The support vectors, of shape (vectors, columns), or None for a linear kernel.
        coefficients: Of shape (vectors, machines), or (columns, machines) for a linear kernel.
        intercepts: Of shape (machines,).
    """

    kernel: Kernel
    vectors: Floats | None
    coefficients: Floats
    intercepts: Floats

    @classmethod
    def of(cls, kernel: Kernel, X: Any, duals: Floats, intercepts: Floats) -> "Machines":
        """Return the machines whose coefficients for the rows `X` are `duals` (rows, machines)."""
        if kernel.is_linear:
            return cls(kernel=kernel, vectors=None, coefficients=X.T @ duals, intercepts=intercepts)
        used = np.flatnonzero(duals.any(axis=1))
        vectors = X[used] if isinstance(X, np.ndarray) else X[used].toarray()
        return cls(kernel=kernel, vectors=vectors, coefficients=duals[used], intercepts=intercepts)

    def outputs(self, X: Any) -> Floats:
        """Return each machine's value for the rows `X`, of shape (rows, machines)."""
        if self.vectors is None:
            return np.asarray(X @ self.coefficients + self.intercepts)
        step = max(BLOCK_CELLS // max(len(self.vectors), 1), 1)
        blocks = (X[start : start + step] for start in range(0, X.shape[0], step))
        sums = [self.kernel(block, self.vectors) @ self.coefficients for block in blocks]
        return np.asarray(np.concatenate(sums) + self.intercepts)

    def lines(self, machine: int, names: list[str]) -> list[str]:
        """Return one machine's weights by the columns' `names`, or else its count of vectors."""
        coefficients = self.coefficients[:, machine]
        if self.vectors is not None:
            return [f"Number of support vectors: {np.count_nonzero(coefficients)}"]
        terms = [
            f"{format_number(weight, 4, 12)} * {names[index]}"
            for index, weight in enumerate(coefficients.tolist())
            if abs(weight) > 1e-12
        ]
        intercept = float(self.intercepts[machine])
        last = f" {'+' if intercept > 0 else '-'} {format_number(abs(intercept), 4, 12)}"
        return [f"{' + ' if at else '   '}{term}" for at, term in enumerate(terms)] + [last]
