"""Leave-one-out without a fit for each row.

This is the only place where a row is subtracted from a summary. A row for which that is not safe
gets NaN, and is refitted: one that holds over 99.9% of a leverage, weight, variance or error, one
without which the labels' order may change, and one whose fold has a choice within rounding of a
tie. If the columns are nearly dependent, over 2,000 or about as many as the rows, all rows are.
"""
