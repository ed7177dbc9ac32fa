"""Batch experiments: the file, the jobs, the journal, and the significance tests.

A plan is a flat list of jobs. Those that can share folds and summaries go to one `Worker`, and a
learner that is not built in runs only in a child process. The parent alone writes the journal, and
the results file is always rebuilt from that.
"""
