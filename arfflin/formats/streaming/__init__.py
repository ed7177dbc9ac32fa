"""Files that are too large to load, as pieces that can be read again and again.

A `Stream` is a list of pieces, each of which reads its rows from a temporary file, a byte range or
a row group. An `Executor` runs a function on every piece, in threads or on Dask. The first pass
collects the class, from which folds are made as in memory, the second returns each piece's
summaries by fold, and the last its predictions.
"""
