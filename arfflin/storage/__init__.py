"""Model files and their migrations.

It lies below `core`, since a model saves itself, and so works on any record. A file has the names
of classes and fields, which `tests/stored/names.json` pins.
"""
