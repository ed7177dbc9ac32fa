"""Weka's VotedPerceptron, after Freund and Schapire (1999)."""

from functools import cached_property
from typing import Any

import numpy as np

from arfflin import (
    DataError,
    Dataset,
    Floats,
    Integers,
    JavaRandom,
    Learner,
    Model,
    option,
    record_departure,
    register,
)

BLOCK_ROWS = 256
USUAL_SIZES = 1e-4, 1e5
"""A column whose largest value lies outside these would drown the others, or be drowned."""


def _kernel(rows: Floats, others: Floats, exponent: float) -> Floats:
    """Return the polynomial kernel of each pair, of shape (rows, others)."""
    with np.errstate(over="ignore", invalid="ignore"):
        products = rows @ others.T + 1
        return products if exponent == 1 else products**exponent


class VotedPerceptronModel(Model):
    """Every perceptron that training passed through. Each adds one row to the one before it.

    Attributes:
        rows: The rows that were mistaken, in turn, of shape (mistakes, predictors).
        signs: 1 for those of the second class, and -1 for the others, of shape (mistakes,).
        votes: How many rows each perceptron survived, from the empty one on: (mistakes + 1,).
        centres, scales: What each predictor is shifted and divided by, of shape (predictors,).
    """

    rows: Floats
    signs: Floats
    votes: Integers
    exponent: float
    centres: Floats
    scales: Floats

    def predict(self, data: Dataset) -> Floats:
        """Return probabilities of shape (rows, 2), from the logistic function of the vote."""
        margins, votes = np.zeros(len(data)), self.votes[1:].astype(float)
        for start in range(0, len(data), BLOCK_ROWS):
            block = (data.take(slice(start, start + BLOCK_ROWS)).X - self.centres) / self.scales
            against = (self._outputs(block) < 0).astype(float) @ votes
            margins[start : start + BLOCK_ROWS] = self.votes.sum() - 2 * against
        with np.errstate(over="ignore"):
            second = 1 / (1 + np.exp(-margins))
        return np.c_[1 - second, second]

    def _outputs(self, block: Floats) -> Floats:
        """Return what each perceptron but the empty one gives, of shape (rows, mistakes)."""
        if self.exponent == 1:
            return np.c_[block, np.ones(len(block))] @ self._weights.T
        return (_kernel(block, self.rows, self.exponent) * self.signs).cumsum(axis=1)

    @cached_property
    def _weights(self) -> Floats:
        return (np.c_[self.rows, np.ones(len(self.rows))] * self.signs[:, None]).cumsum(axis=0)

    def details(self) -> dict[str, Any]:
        """Return the number of perceptrons for JSON."""
        return {"perceptrons": len(self.rows)}

    def __str__(self) -> str:
        return f"VotedPerceptron: Number of perceptrons={len(self.rows)}"


@register
class VotedPerceptron(Learner):
    """A perceptron for two classes, whose every stage votes by how long it lasted."""

    weka_name = "weka.classifiers.functions.VotedPerceptron"
    targets = {"nominal"}
    clips_wild_values = True
    drops_incomplete = "with formula"

    iterations: int = option("-I", "The number of passes over the rows.", default=1, minimum=1)
    exponent: float = option("-E", "The exponent of the polynomial kernel.", default=1.0, minimum=0)
    seed: int = option("-S", "The random seed of the rows' order.", default=1)
    max_mistakes: int = option(
        "-M", "Training ends after this many mistakes.", default=10_000, minimum=1
    )

    def require(self, data: Dataset) -> None:
        """Refuse a class that has not two labels."""
        if (count := len(data.target.labels)) != 2:
            cause = f"VotedPerceptron needs two classes, not {count}; use Logistic or SMO"
            raise DataError(cause, data.source, attribute=data.target.name)

    def fit(self, data: Dataset) -> VotedPerceptronModel:
        """Pass over the shuffled rows, and add each one that is mistaken."""
        order = np.tile(JavaRandom(self.seed).shuffle(len(data)), self.iterations)
        rows, signs = np.zeros((0, len(data.predictors))), np.zeros(0)
        steps, end, (centres, scales) = list[int](), len(order), self._scaling(data)
        for start in range(0, len(order), BLOCK_ROWS):
            block = data.take(order[start : start + BLOCK_ROWS])
            cells, own = (block.X - centres) / scales, 2.0 * block.y - 1
            found = self._mistakes(cells, own, _kernel(cells, rows, self.exponent) @ signs)
            found = found[: self.max_mistakes - len(steps)]
            rows, signs = np.r_[rows, cells[found]], np.r_[signs, own[found]]
            steps += [start + index for index in found]
            if len(steps) == self.max_mistakes:
                end = steps[-1] + 1
                break
        votes = np.diff([0, *steps, end])
        return VotedPerceptronModel(
            rows=rows,
            signs=signs,
            votes=votes,
            exponent=self.exponent,
            centres=centres,
            scales=scales,
        )

    def _scaling(self, data: Dataset) -> tuple[Floats, Floats]:
        """Return centres and scales that standardise only the columns of unusual sizes."""
        centres, scales = np.zeros(len(data.predictors)), np.ones(len(data.predictors))
        for at, index in enumerate(() if self.as_weka else data.predictor_places):
            size = np.abs(column := data.column(index)).max()
            if size and not USUAL_SIZES[0] <= size <= USUAL_SIZES[1]:
                centres[at], scales[at] = (
                    size * np.mean(column / size),
                    size * np.std(column / size) or size,
                )
                record_departure(
                    "VotedPerceptron standardised columns of very large or small numbers"
                )
        return centres, scales

    def _mistakes(self, rows: Floats, signs: Floats, sums: Floats) -> list[int]:
        """Return the indices of the mistakes in a block, given the `sums` (rows,) before it."""
        changes, found, start = _kernel(rows, rows, self.exponent) * signs[:, None], [], 0
        while len(wrong := ((sums[start:] < 0) != (signs[start:] < 0)).nonzero()[0]):
            found.append(index := start + int(wrong[0]))
            sums, start = sums + changes[index], index + 1
        return found
