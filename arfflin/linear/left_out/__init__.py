"""Leave-one-out without a fit for each row."""
