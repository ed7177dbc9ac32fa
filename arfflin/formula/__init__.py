"""Formulas as in R: from their text to a fitted transform that builds the columns.

`syntax.py` parses the text without evaluating any of it, `terms.py` expands the operators for a
dataset, and `fitting.py` learns labels, knots and means from the training rows. The result is a
transform of plain records, which `fit_model` makes the first step of a model's preparation.
"""

# A model file may have these records, and reading one imports nothing.
from arfflin.formula import class_condition, labels  # noqa: F401
