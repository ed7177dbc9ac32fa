"""Least squares, and its penalised and projected kin."""
