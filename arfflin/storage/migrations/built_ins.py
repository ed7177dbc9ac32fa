"""Which learners and filters were built in, for files that do not say so themselves."""

_VERSION_1 = {
    "learner": """
        CART ClassificationViaRegression CVParameterSelection DecisionStump FilteredClassifier
        GradientBoosting IBk LeastSquares LinearRegression LinearRegressionClassifier Logistic
        MLP NaiveBayes OneR RandomForest SimpleLinearRegression Sklearn SVM ZeroR
        """.split(),
    "filter": """
        Discretize MultiFilter NominalToBinary Normalize NumericToNominal Polynomial Remove
        ReplaceMissingValues Splines Standardize StringToNominal
        """.split(),
}


def was_built_in(noun: str, name: str) -> bool:
    """Tell whether a "learner" or "filter" of this name in a version 1 file is arfflin's own.

    No plugin could have such a name then. Any other is a plugin's, even if it is built in now.
    """
    return name in _VERSION_1.get(noun, ())
