"""The columns of a linear model, made from a summary."""
