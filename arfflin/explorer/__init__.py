"""The Explorer: a window in the browser, whose actions build commands and run them."""
