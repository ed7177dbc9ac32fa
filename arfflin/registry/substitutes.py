"""Weka's learners and filters that arfflin lacks, and the nearest that it has."""


def _each(groups: dict[str, str]) -> dict[str, str]:
    return {name: nearest for nearest, names in groups.items() for name in names.split()}


LEARNERS = _each(
    {
        "CART": "J48 M5P REPTree RandomTree LMT HoeffdingTree SimpleCart Id3 JRip PART M5Rules "
        "DecisionTable",
        "SVM": "SMO SMOreg LibSVM LibLINEAR",
        "MLP": "MultilayerPerceptron MLPClassifier MLPRegressor RBFNetwork",
        "RandomForest": "Bagging RandomCommittee RandomSubSpace",
        "GradientBoosting": "AdaBoostM1 LogitBoost AdditiveRegression",
        "Logistic": "SimpleLogistic SGD VotedPerceptron MultiClassClassifier",
        "NaiveBayes": "BayesNet NaiveBayesMultinomial NaiveBayesUpdateable NaiveBayesSimple",
        "IBk": "IB1 KStar LWL",
        "FilteredClassifier": "AttributeSelectedClassifier",
        "CVParameterSelection": "GridSearch MultiSearch",
        "sklearn.gaussian_process.GaussianProcessRegressor": "GaussianProcesses",
        "a plugin around scikit-learn's ensembles": "Vote Stacking",
    }
)
FILTERS = _each(
    {
        "Standardize": "Center",
        "Remove": "RemoveByName RemoveType RemoveUseless Reorder",
        "Discretize": "PKIDiscretize",
    }
)
