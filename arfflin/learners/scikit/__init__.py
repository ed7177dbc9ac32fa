"""Learners that scikit-learn fits, or that fit as it does. It is imported only when needed."""
