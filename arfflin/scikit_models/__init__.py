"""scikit-learn's estimators behind the learner interface."""
