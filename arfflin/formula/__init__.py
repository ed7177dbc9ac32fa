"""Formulas as in R: from their text to a fitted transform that builds the columns."""
