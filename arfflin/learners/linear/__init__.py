"""Linear and logistic regression, and the linear classifier."""
