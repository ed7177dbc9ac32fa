"""The sentence that `arfflin measures` prints for each built-in measure."""

_OF_ONE_CLASS = {
    "tp_rate": "true positive rate",
    "fp_rate": "false positive rate",
    "tn_rate": "true negative rate",
    "fn_rate": "false negative rate",
    "precision": "precision",
    "recall": "recall",
    "f_measure": "F-measure (F1)",
    "mcc": "Matthews correlation coefficient",
    "roc_area": "area under the ROC curve",
    "prc_area": "area under the precision-recall curve",
}

MEASURE_HELP = {
    "instances": "The number of test rows, by weight.",
    "correct": "The number of correctly classified rows, by weight.",
    "incorrect": "The number of misclassified rows, by weight.",
    "unclassified": "The number of rows without a prediction, by weight.",
    "accuracy": "The share of rows that are classified correctly.",
    "error_rate": "The share of rows that are misclassified.",
    "unclassified_rate": "The share of rows without a prediction.",
    "kappa": "Cohen's kappa, which is the accuracy corrected for chance.",
    "mae": "The mean absolute error.",
    "mse": "The mean squared error.",
    "rmse": "The root mean squared error.",
    "relative_absolute_error": "The mean absolute error relative to that of ZeroR.",
    "root_relative_squared_error": "The root mean squared error relative to that of ZeroR.",
    "correlation": "Pearson's correlation of predicted and actual values.",
    "r2": "The coefficient of determination, R^2.",
    "prior_entropy": "The total log loss of the class priors, in bits.",
    "scheme_entropy": "The total log loss of the model, in bits.",
    "entropy_gain": "The total log loss of the priors minus the model's, in bits.",
    "mean_prior_entropy": "The mean log loss of the class priors, in bits.",
    "mean_scheme_entropy": "The mean log loss of the model, in bits.",
    "mean_entropy_gain": "The mean log loss of the priors minus the model's, in bits.",
    "kb_information": "Kononenko and Bratko's total information score, in bits.",
    "mean_kb_information": "Kononenko and Bratko's mean information score, in bits.",
    "relative_kb_information": "Kononenko and Bratko's score relative to the prior entropy.",
    "true_positives": "The number of true positives for the positive class.",
    "false_positives": "The number of false positives for the positive class.",
    "true_negatives": "The number of true negatives for the positive class.",
    "false_negatives": "The number of false negatives for the positive class.",
    "macro_f_measure": "The unweighted mean of the classes' F-measures.",
    "micro_f_measure": "The F-measure of the counts pooled over all classes.",
    **{name: f"The {what} for the positive class." for name, what in _OF_ONE_CLASS.items()},
    **{
        f"weighted_{name}": f"The mean {what}, weighted by class size."
        for name, what in _OF_ONE_CLASS.items()
    },
}
