"""Array types and small array helpers."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

AnyArray = TypeVar("AnyArray", bound=NDArray[Any])


def read_only(array: AnyArray) -> AnyArray:
    """Return a view of `array` that cannot be written to."""
    view = array.view()
    view.flags.writeable = False
    return view


def integer_codes(codes: Floats) -> Integers:
    """Return float codes as integers of the same shape, with -1 in place of NaN."""
    return np.where(np.isnan(codes), -1, codes).astype(np.intp)


def require_array(array: Any, kind: str, *shape: int | None) -> tuple[int, ...]:
    """Return the shape of an array of finite numbers, or raise `ValueError` if it is another.

    `kind` is "f" for floats or "i" for integers. In `shape`, None stands for any length.
    """
    if not isinstance(array, np.ndarray) or array.dtype.kind != kind or array.ndim != len(shape):
        raise ValueError("an array is of the wrong type")
    if any(wanted not in (None, size) for wanted, size in zip(shape, array.shape, strict=True)):
        raise ValueError("an array is of the wrong shape")
    if not np.isfinite(array).all():
        raise ValueError("an array is not finite")
    return array.shape


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """Return the sorted, distinct numbers among `values` (rows,), with any NaN once, last.

    Plain `np.unique` would import numpy.ma, which is a twentieth of a small run.
    """
    ordered = np.sort(values)
    is_new = (ordered[1:] != ordered[:-1]) & ~np.isnan(ordered[:-1])
    return np.concatenate([ordered[:1], ordered[1:][is_new]])
