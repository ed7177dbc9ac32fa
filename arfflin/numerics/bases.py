"""Bases of functions of one variable, with which a linear model fits a curve."""

import numpy as np

from arfflin.common.arrays import Floats, Mask

EXHAUSTED = 1e-10
"""A polynomial that is this small beside the values' range is rounding noise."""


def spline_basis(values: Floats, knots: Floats, degree: int) -> Floats:
    """Return the B-splines at `values` (rows,), of shape (knots + degree - 2, rows).

    They follow de Boor (1972). `knots` are sorted and include both ends, beyond which each spline
    is flat.
    """
    from scipy.interpolate import BSpline

    # The splines sum to 1, so with an intercept the first would be redundant.
    coefficients = np.eye(len(knots) + degree - 1)[:, 1:]
    splines = BSpline(np.pad(knots, degree, mode="edge"), coefficients, degree)
    return splines(np.clip(values, knots[0], knots[-1])).T


def natural_spline_basis(values: Floats, knots: Floats) -> Floats:
    """Return the natural cubic splines at `values` (rows,), of shape (knots - 1, rows).

    `knots` are sorted and include both ends, beyond which each spline is a straight line. The
    B-splines are rotated onto those without curvature at the ends, which gives the basis of R.
    """
    from scipy.interpolate import BSpline

    padded, coefficients = np.pad(knots, 3, mode="edge"), np.eye(len(knots) + 2)[:, 1:]
    curvatures = BSpline(padded, coefficients, 3)(knots[[0, -1]], nu=2)
    rotation = np.linalg.qr(curvatures.T, mode="complete")[0][:, 2:]
    splines = BSpline(padded, coefficients @ rotation, 3)
    inside = np.clip(values, knots[0], knots[-1])
    slopes = splines(knots[[0, -1]], nu=1)[(values > inside).astype(np.intp)]
    return (splines(inside) + (values - inside)[:, None] * slopes).T


def is_beyond_knots(values: Floats, knots: Floats) -> Mask:
    """Return which `values` (rows,) get the splines of the nearest outer knot for their own."""
    return (values < knots[0]) | (values > knots[-1])


def orthogonal_recurrence(values: Floats, degree: int) -> Floats:
    """Return the recurrence of the polynomials that are orthonormal over `values` (rows,).

    The result has the shape (degree + 1, 2). Its first row is the mean and the constant
    polynomial's value, and each other row is the shift and the norm of one step. The norm is 0
    once the distinct values are used up. This is the method of Forsythe (1957).
    """
    recurrence = np.zeros((degree + 1, 2))
    if not len(values):
        return recurrence
    recurrence[0] = values.mean(), len(values) ** -0.5
    centred, norm = values - recurrence[0, 0], 0.0
    unit = float(np.ptp(values))
    previous, current = np.zeros(len(values)), np.full(len(values), recurrence[0, 1])
    for step in recurrence[1:] if unit else ():
        shift = (centred * current) @ current
        following = (centred - shift) * current - norm * previous
        norm = float(np.linalg.norm(following / unit)) * unit
        if norm <= EXHAUSTED * unit:
            break
        step[:] = shift, norm
        previous, current = current, following / norm
    return recurrence


def orthogonal_basis(values: Floats, recurrence: Floats) -> list[Floats]:
    """Return the polynomial of each degree from 1 at `values`, each of shape (rows,)."""
    centred, last_norm = values - recurrence[0, 0], 0.0
    basis = [np.zeros(len(values)), np.full(len(values), recurrence[0, 1])]
    for shift, norm in recurrence[1:]:
        following = (centred - shift) * basis[-1] - last_norm * basis[-2]
        basis.append(following / norm if norm else centred * 0)
        last_norm = norm
    return basis[2:]
