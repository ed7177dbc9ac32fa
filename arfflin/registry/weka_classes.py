"""The names of Weka's classes, whether arfflin has them or not.

They tell a class that is lacking from a misspelling, and complete the names that `weka.Run` takes.
A few are from Weka's best-known packages or from its version 3.6, which tutorials still use.
"""

_BY_PACKAGE = {
    "classifiers.bayes": """BayesNet NaiveBayes NaiveBayesMultinomial NaiveBayesMultinomialText
        NaiveBayesMultinomialUpdateable NaiveBayesUpdateable NaiveBayesSimple AODE
        ComplementNaiveBayes""",
    "classifiers.bayes.net": "BayesNetGenerator BIFReader EditableBayesNet",
    "classifiers.functions": """GaussianProcesses LinearRegression Logistic MultilayerPerceptron
        SGD SGDText SimpleLinearRegression SimpleLogistic SMO SMOreg VotedPerceptron LibSVM
        LibLINEAR MLPClassifier MLPRegressor RBFNetwork RBFClassifier RBFRegressor LeastMedSq
        PaceRegression IsotonicRegression PLSClassifier ElasticNet Winnow Dl4jMlpClassifier""",
    "classifiers.lazy": "IBk KStar LWL IB1 LBR",
    "classifiers.meta": """AdaBoostM1 AdditiveRegression AttributeSelectedClassifier Bagging
        ClassificationViaRegression CostSensitiveClassifier CVParameterSelection FilteredClassifier
        IterativeClassifierOptimizer LogitBoost MultiClassClassifier MultiClassClassifierUpdateable
        MultiScheme RandomCommittee RandomizableFilteredClassifier RandomSubSpace
        RegressionByDiscretization Stacking Vote WeightedInstancesHandlerWrapper GridSearch
        MultiSearch MetaCost ThresholdSelector RotationForest MultiBoostAB Decorate Dagging
        OrdinalClassClassifier ClassificationViaClustering AutoWEKAClassifier""",
    "classifiers.misc": "InputMappedClassifier SerializedClassifier HyperPipes VFI",
    "classifiers.rules": """DecisionTable JRip M5Rules OneR PART ZeroR Prism NNge Ridor
        ConjunctiveRule""",
    "classifiers.trees": """DecisionStump HoeffdingTree J48 LMT M5P RandomForest RandomTree REPTree
        Id3 SimpleCart ADTree NBTree BFTree J48graft LADTree UserClassifier""",
    "classifiers.trees.lmt": "LogisticBase",
    "filters": "AllFilter MultiFilter RenameRelation",
    "filters.supervised.attribute": """AddClassification AttributeSelection
        ClassConditionalProbabilities ClassOrder Discretize MergeNominalValues NominalToBinary
        PartitionMembership PLSFilter""",
    "filters.supervised.instance": """ClassBalancer Resample SpreadSubsample StratifiedRemoveFolds
        SMOTE""",
    "filters.unsupervised.attribute": """Add AddCluster AddExpression AddID AddNoise AddUserFields
        AddValues CartesianProduct Center ChangeDateFormat ClassAssigner ClusterMembership Copy
        DateToNumeric Discretize FirstOrder FixedDictionaryStringToWordVector InterquartileRange
        KernelFilter MakeIndicator MathExpression MergeInfrequentNominalValues MergeManyValues
        MergeTwoValues NominalToBinary NominalToString Normalize NumericCleaner NumericToBinary
        NumericToDate NumericToNominal NumericTransform Obfuscate OrdinalToNumeric
        PartitionedMultiFilter PKIDiscretize PrincipalComponents RandomProjection RandomSubset
        Remove RemoveByName RemoveType RemoveUseless RenameAttribute RenameNominalValues Reorder
        ReplaceMissingValues ReplaceMissingWithUserConstant ReplaceWithMissingValue SortLabels
        Standardize StringToNominal StringToWordVector SwapValues TimeSeriesDelta
        TimeSeriesTranslate Transpose""",
    "filters.unsupervised.instance": """NonSparseToSparse Randomize RemoveDuplicates RemoveFolds
        RemoveFrequentValues RemoveMisclassified RemovePercentage RemoveRange RemoveWithValues
        Resample ReservoirSample SparseToNonSparse SubsetByExpression""",
    "attributeSelection": """CfsSubsetEval ClassifierAttributeEval ClassifierSubsetEval
        CorrelationAttributeEval GainRatioAttributeEval InfoGainAttributeEval OneRAttributeEval
        PrincipalComponents ReliefFAttributeEval SymmetricalUncertAttributeEval WrapperSubsetEval
        ChiSquaredAttributeEval ConsistencySubsetEval SVMAttributeEval LatentSemanticAnalysis
        BestFirst GreedyStepwise Ranker ExhaustiveSearch GeneticSearch RankSearch""",
    "clusterers": """Canopy Cobweb EM FarthestFirst FilteredClusterer HierarchicalClusterer
        MakeDensityBasedClusterer SimpleKMeans DBSCAN OPTICS XMeans""",
    "associations": "Apriori FilteredAssociator FPGrowth PredictiveApriori Tertius",
    "core": "Instances Version SystemInfo WekaPackageManager",
    "core.converters": """ArffLoader ArffSaver C45Loader C45Saver CSVLoader CSVSaver DatabaseLoader
        DatabaseSaver DictionarySaver JSONLoader JSONSaver LibSVMLoader LibSVMSaver MatlabLoader
        MatlabSaver SerializedInstancesLoader SerializedInstancesSaver SVMLightLoader SVMLightSaver
        TextDirectoryLoader XRFFLoader XRFFSaver""",
    "datagenerators.classifiers.classification": "Agrawal LED24 RandomRBF RDG1",
    "datagenerators.classifiers.regression": "Expression MexicanHat",
    "datagenerators.clusterers": "BIRCHCluster SubspaceCluster",
}
CLASSES = tuple(
    f"weka.{package}.{name}" for package, names in _BY_PACKAGE.items() for name in names.split()
)

_RENAMED = {
    "NeuralNetwork": "MultilayerPerceptron",
    "M5Prime": "M5P",
    "AttributeFilter": "Remove",
    "NonSparseToSparseFilter": "NonSparseToSparse",
    "NormalizationFilter": "Normalize",
    "ReplaceMissingValuesFilter": "ReplaceMissingValues",
}
"""Today's names for some classes of the first editions of Weka's book."""

_OUT_OF_SCOPE = {
    "weka.clusterers.": "arfflin does no clustering",
    "weka.associations.": "arfflin finds no association rules",
    "weka.knowledgeflow.": "arfflin runs no Knowledge Flows",
    "weka.datagenerators.": "arfflin generates no data",
    "weka.core.WekaPackageManager": "arfflin cannot use Weka's packages",
}


def classes_called(name: str, anywhere: bool = False) -> list[str]:
    """Return the full names that end in `name`, such as `.J48` or `trees.J48`, or contain it."""
    ending = "." + name.lstrip(".")
    exact = [full for full in CLASSES if f".{full}".endswith(ending)]
    return exact or [full for full in CLASSES if anywhere and name in full]


def current_name(name: str) -> str:
    """Return the full name of a class that has moved or been renamed, or else `name` itself."""
    if not name.startswith(("weka.classifiers.", "weka.filters.")) or name in CLASSES:
        return name
    _, kind, *packages, short = name.split(".")
    found = [c for c in classes_called(_RENAMED.get(short, short)) if c.split(".")[1] == kind]
    # A filter's package is part of its meaning: Normalize for instances is another filter.
    return found[0] if len(found) == 1 and (kind == "classifiers" or not packages) else name


def lacking(name: str) -> str:
    """Return the line that says that arfflin has no class of this full name."""
    if name.startswith("weka.gui."):
        return f"arfflin lacks {name}; `arfflin explore` opens its own window"
    for start, reason in _OUT_OF_SCOPE.items():
        if name.startswith(start):
            return f"{reason}; run {name} in Weka"
    if name.startswith("weka.experiment."):
        return f"arfflin lacks {name}; `arfflin experiment` and `arfflin analyse` do such work"
    return f"arfflin lacks Weka's {name.rpartition('.')[2]}" if name in CLASSES else ""


def weka_absence(classes: list[str], noun: str) -> str:
    """Return why none of Weka's `classes`, which share a short name, was found as a `noun`."""
    package = {"learner": "classifiers", "filter": "filters"}.get(noun, "attributeSelection")
    lacked = [name for name in classes if name.startswith((f"weka.{package}.", *_OUT_OF_SCOPE))]
    return lacking(lacked[0]) if lacked else f"{classes[0]} is no {noun}"
