"""Helpers that know nothing of datasets or learners."""
