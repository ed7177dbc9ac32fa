"""The built-in filters, which are registered in the same way as plugins."""
