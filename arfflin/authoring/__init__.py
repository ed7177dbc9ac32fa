"""Tools for those who write plugins: the conformance suite and the scaffold."""
