"""The numerics of linear models: summaries, solving, selection and inference.

What Weka learns from a training fold, such as the means that fill gaps, the order of labels and the
scales, is a linear map of a summary's columns. So a fold's model costs O(p³) for p columns,
whatever the number of rows. All classes share one summary, and one more pass scores the rows.
"""
