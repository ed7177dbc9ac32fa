"""What a learner is, how it is found, and how its models are stored."""
