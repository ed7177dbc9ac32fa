"""Which learners and filters were built in, for files that do not say so themselves."""

from arfflin.storage.migrations.documents import Document, learners

_VERSION_1 = """
    CART ClassificationViaRegression CVParameterSelection DecisionStump FilteredClassifier
    GradientBoosting IBk LeastSquares LinearRegression LinearRegressionClassifier Logistic
    MLP NaiveBayes OneR RandomForest SimpleLinearRegression Sklearn SVM ZeroR
    Discretize MultiFilter NominalToBinary Normalize NumericToNominal Polynomial Remove
    ReplaceMissingValues Splines Standardize StringToNominal
    """.split()


def mark_built_ins(document: Document) -> None:
    """Say of each learner and filter whether it is arfflin's own.

    No plugin could have such a name then. Any other is a plugin's, even if it is built in now.
    """
    for component in learners(document):
        component.setdefault("built_in", component["name"] in _VERSION_1)
