"""Attribute selection: evaluators that score columns, and searches that choose among them."""
