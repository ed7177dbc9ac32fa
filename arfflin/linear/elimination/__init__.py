"""Weka's rules for dropping the columns of a linear regression."""
