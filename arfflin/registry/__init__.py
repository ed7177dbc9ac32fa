"""Finding plugins by name: built in, installed, or in files that the user points to."""
