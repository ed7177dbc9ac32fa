"""The numerics of linear models: summaries, solving, selection and inference."""
