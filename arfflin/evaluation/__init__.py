"""Splits, metrics and the evaluate loop. Knows no concrete learner."""
