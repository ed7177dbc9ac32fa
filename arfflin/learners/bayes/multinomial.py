"""Weka's NaiveBayesMultinomial, after McCallum and Nigam (1998)."""

from typing import Any

import numpy as np

from arfflin import DataError, Dataset, Floats, Learner, Model, format_number, option, register


def _counts(data: Dataset) -> Any:
    """Return the predictors (rows, words), sparse if the rows are, with 0 for a missing count."""
    if not data.is_sparse:
        return np.nan_to_num(data.X)
    counts = data.values[:, data.predictor_places]
    counts.data[np.isnan(counts.data)] = 0
    return counts


class MultinomialModel(Model):
    """A multinomial naive Bayes classifier.

    Attributes:
        labels: The class labels.
        words: The names of the predictors.
        priors: The Laplace-smoothed class probabilities, of shape (classes,).
        logs: The log of each word's smoothed share in each class, of shape (words, classes).
        decimals: The decimals in the model's text.
    """

    labels: tuple[str, ...]
    words: tuple[str, ...]
    priors: Floats
    logs: Floats
    decimals: int = 2

    def predict(self, data: Dataset) -> Floats:
        """Return the posterior probabilities for `data`, of shape (rows, classes)."""
        logs = _counts(data) @ self.logs
        products = np.exp(logs - logs.max(axis=1, keepdims=True)) * self.priors
        return products / products.sum(axis=1, keepdims=True)

    def details(self) -> dict[str, Any]:
        """Return each class's prior and its words' probabilities for JSON."""
        by_class = zip(self.labels, np.exp(self.logs).T.tolist(), strict=True)
        return {
            "priors": dict(zip(self.labels, self.priors.tolist(), strict=True)),
            "words": {label: dict(zip(self.words, row, strict=True)) for label, row in by_class},
        }

    def __str__(self) -> str:
        lines = ["The independent probability of a class", "-" * 38]
        for label, prior in zip(self.labels, self.priors, strict=True):
            lines.append(f"{label}\t{format_number(prior, self.decimals)}")
        lines += ["", "The probability of a word given the class", "-" * 41]
        lines.append("\t".join(["", *self.labels, ""]))
        for word, row in zip(self.words, np.exp(self.logs).tolist(), strict=True):
            lines.append("\t".join([word, *(format_number(p, self.decimals) for p in row), ""]))
        return "\n".join(lines) + "\n"


@register
class NaiveBayesMultinomial(Learner):
    """Multinomial naive Bayes, which suits counts such as word frequencies."""

    weka_name = "weka.classifiers.bayes.NaiveBayesMultinomial"
    targets = {"nominal"}
    handles = {"missing", "weights"}

    decimals: int | None = option(
        "-num-decimal-places",
        "The number of decimal places in the printed model. Default: 2.",
        default=None,
        minimum=0,
        maximum=340,
    )

    def require(self, data: Dataset) -> None:
        """Refuse negative counts."""
        cells = data.values.data if data.is_sparse else data.values
        if (cells < 0).any():
            index = int((data.values < 0).sum(axis=0).argmax())
            cause = "NaiveBayesMultinomial needs counts, and it has a negative value"
            raise DataError(f"{cause}; use NaiveBayes", data.source, attribute=data.names[index])

    def fit(self, data: Dataset) -> MultinomialModel:
        """Return the priors and each word's share of the counts in each class of `data`."""
        members = np.zeros((len(data), len(data.target.labels)))
        members[np.arange(len(data)), data.y] = data.weights
        sizes, totals = 1 + members.sum(axis=0), 1 + _counts(data).T @ members
        return MultinomialModel(
            labels=data.target.labels,
            words=tuple(attribute.name for attribute in data.predictors),
            priors=sizes / sizes.sum(),
            logs=np.log(totals) - np.log(totals.sum(axis=0)),
            decimals=2 if self.decimals is None else self.decimals,
        )
