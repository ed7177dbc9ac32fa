"""Numerical code that is not about linear models."""
