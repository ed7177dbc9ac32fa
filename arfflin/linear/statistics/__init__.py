"""The covariance of a fit's coefficients, and their tests and intervals."""
