"""What a linear learner needs of some rows, in a form that merges."""
