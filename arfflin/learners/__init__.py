"""The built-in learners, one to a file."""
