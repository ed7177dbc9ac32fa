"""The model tree that M5P and M5Rules share."""
