"""`ScikitLearner`, which runs a scikit-learn estimator as a learner, and the models that it makes.

The built-in learners that use it are in `learners/scikit/`. `arfflin.sklearn` goes the other way,
and lets scikit-learn run our learners.
"""
