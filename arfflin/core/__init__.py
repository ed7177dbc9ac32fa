"""What a learner, a model, a filter, a measure and a resampling are."""
