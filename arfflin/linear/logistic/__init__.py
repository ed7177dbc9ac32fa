"""The likelihood of a logistic regression, and its optimum."""
