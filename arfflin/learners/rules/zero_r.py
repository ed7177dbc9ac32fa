"""Weka's ZeroR: the baseline that every other learner must beat."""

from arfflin import Dataset, Learner, Model, fit_constant, register


@register
class ZeroR(Learner):
    """Predicts the mean or the most common class, and ignores all other attributes."""

    weka_name = "weka.classifiers.rules.ZeroR"
    targets = {"numeric", "nominal"}
    is_baseline = True
    handles = {"nominal", "missing", "string", "weights", "attribute weights"}

    def fit(self, data: Dataset) -> Model:
        """Return the model that predicts the mean or the class frequencies of `data`."""
        return fit_constant(data)
