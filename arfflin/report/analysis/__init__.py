"""An experiment's analysis as text, Markdown, LaTeX, CSV or a page."""
