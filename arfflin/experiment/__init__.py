"""Batch experiments: the file, the jobs, the journal, and the significance tests."""
