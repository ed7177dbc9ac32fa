"""Models side by side, as the table of a paper."""
