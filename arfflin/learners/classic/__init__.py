"""Weka's classic baselines."""
