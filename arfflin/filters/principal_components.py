"""Weka's filter PrincipalComponents."""

from arfflin import Dataset, Filter, option, register
from arfflin.filters import components
from arfflin.filters.columns import WEKA_PACKAGE


@register
class PrincipalComponents(Filter):
    """Replaces the predictors by their principal components."""

    weka_name = WEKA_PACKAGE + "PrincipalComponents"

    variance: float = components.variance_option()
    name_terms: int = components.terms_option()
    most: int = option("-M", "The most components to keep, or -1 for all.", default=-1, minimum=-1)
    covariance: bool = components.covariance_option()

    def fit(self, data: Dataset) -> components.Project:
        """Return the transform to the principal components of `data`."""
        options = self.covariance, self.variance, self.name_terms, self.most
        return components.analyse(data, *options).step
