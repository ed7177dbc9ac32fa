"""One module a filter, registered as an outsider's would be."""
