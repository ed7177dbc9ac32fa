"""Files that are too large to load, as pieces that can be read again and again."""
