"""Weka's learners and filters that arfflin lacks, where it has one that does much the same job."""


def _each(groups: dict[str, str]) -> dict[str, str]:
    return {name: nearest for nearest, names in groups.items() for name in names.split()}


LEARNERS = _each(
    {
        "CART": "SimpleCart BFTree",
        "J48": "Id3 J48graft",
        "JRip": "Prism Ridor",
        "SVM": "LibSVM LibLINEAR",
        "MultilayerPerceptron": "MLPClassifier MLPRegressor",
        "RandomForest": "RandomCommittee RandomSubSpace RotationForest",
        "Bagging": "Dagging",
        "AdaBoostM1": "MultiBoostAB",
        "Logistic": "SimpleLogistic",
        "Lasso": "ElasticNet",
        "PLS": "PLSClassifier",
        "NaiveBayes": "NaiveBayesUpdateable NaiveBayesSimple",
        "NaiveBayesMultinomial": "NaiveBayesMultinomialUpdateable ComplementNaiveBayes",
        "NaiveBayesMultinomial behind the filter StringToWordVector": "NaiveBayesMultinomialText",
        "IBk": "IB1 KStar",
        "CostSensitiveClassifier": "MetaCost",
        "FilteredClassifier": "RandomizableFilteredClassifier",
        "CVParameterSelection": "GridSearch MultiSearch",
        "sklearn.gaussian_process.GaussianProcessRegressor": "GaussianProcesses",
        "sklearn.linear_model.SGDClassifier": "SGD",
    }
)
FILTERS = _each(
    {
        "Discretize": "PKIDiscretize",
        "RemoveWithValues": "SubsetByExpression",
    }
)
