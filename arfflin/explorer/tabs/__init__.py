"""Each tab of the Explorer: what it remembers, and what its controls do."""
