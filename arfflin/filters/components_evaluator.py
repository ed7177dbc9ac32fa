"""Weka's attribute evaluator PrincipalComponents, which ranks the filter's new columns."""

import numpy as np

from arfflin import AttributeEvaluator, Dataset, Floats, Transform, format_number, register
from arfflin.filters import components
from arfflin.filters.columns import WEKA_PACKAGE


@register
class PrincipalComponents(AttributeEvaluator):
    """Ranks the principal components. A merit is the share of variance in all later ones."""

    weka_name = "weka.attributeSelection.PrincipalComponents"
    unsupported_flags = {"-O": "transforming the components back to the original columns"}
    takes_unlabelled = True
    makes_columns = True

    covariance: bool = components.covariance_option()
    variance: float = components.variance_option()
    name_terms: int = components.terms_option()

    def new_columns(self, data: Dataset) -> tuple[Transform, Floats, str, str]:
        """Return the transform to the components, their merits, and Weka's texts."""
        found = components.analyse(data, self.covariance, self.variance, self.name_terms)
        merits = np.abs(1 - np.cumsum(found.variances) / found.total).round(12)
        suffix = self._suffix(data, found) + found.step.suffix
        return found.step.changed(suffix=""), merits, self._report(found), suffix

    def _suffix(self, data: Dataset, found: components.Analysis) -> str:
        """Return the names of the filters that Weka prepares the data with."""
        steps = ["ReplaceMissingValues", "NominalToBinary-Rfirst-last"]
        is_removed = ~found.varies
        if data.target_index is not None:
            earlier = data.select(
                [index for index in found.step.indices if index < data.class_index]
            )
            is_removed = np.insert(is_removed, len(found.step.indicators.names_for(earlier)), True)
        if is_removed.any():
            steps.append("Remove-R" + ",".join(map(str, np.flatnonzero(is_removed) + 1)))
        steps.append("Center" if self.covariance else "Standardize")
        return "".join(f"-{WEKA_PACKAGE}{step}" for step in steps)

    def _report(self, found: components.Analysis) -> str:
        shares = found.variances / found.total
        rows = _cells(np.column_stack([found.variances, shares, np.cumsum(shares)]), 5, 9)
        values = "eigenvalue\tproportion\tcumulative\n" + _lines(rows, found.step.names)
        title = "\tPrincipal Components Attribute Transformer\n\n"
        if found.matrix is None or len(found.columns) > components.WIDE:
            return f"{title}{values}\nThe matrix and the eigenvectors are too large to print.\n"
        matrix = "".join(" ".join(row) + " \n" for row in _cells(found.matrix, 2, 6))
        heads = "".join(f" V{number + 1}\t" for number in range(len(shares)))
        return (
            f"{title}{'Covariance' if self.covariance else 'Correlation'} matrix\n{matrix}\n\n"
            f"{values}\nEigenvectors\n{heads}\n{_lines(_cells(found.vectors, 4, 7), found.columns)}"
        )


def _cells(table: Floats, decimals: int, width: int) -> list[list[str]]:
    """Return the texts of a table's numbers. Each distinct one is formatted only once."""
    # The added tenth keeps Weka's "-0" apart from "0".
    digits = np.floor(np.abs(table) * 10**decimals + 0.5) + 0.1
    rounded = np.where(table < -1e-14, -digits, digits) / 10**decimals
    distinct, places = np.unique(rounded, return_inverse=True)
    texts = np.array([format_number(value, decimals, width) for value in distinct], dtype=object)
    return texts[places.reshape(table.shape)].tolist()


def _lines(rows: list[list[str]], names: list[str] | tuple[str, ...]) -> str:
    return "".join("\t".join([*row, name]) + "\n" for row, name in zip(rows, names, strict=True))
