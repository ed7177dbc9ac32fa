"""Attributes, the columnar Dataset, and matching new data to a training schema."""
