"""The evaluate loop for a stream: one pass summarises the rows, and one more scores them."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.common.errors import DataError, UsageError, capture_notes, note, quote, quote_list
from arfflin.core.capabilities import (
    require_finite,
    require_labelled_weight,
)
from arfflin.core.learner import Learner, attach
from arfflin.core.model import Model, Provenance
from arfflin.data import fingerprint
from arfflin.data.dataset import Dataset
from arfflin.data.joining import concatenate
from arfflin.data.schema import Schema, match_texts, require_class_column, require_known_classes
from arfflin.evaluation import cross_validation
from arfflin.evaluation.predict import with_predictions
from arfflin.evaluation.predictions import Predictions, baseline, fold_baselines
from arfflin.evaluation.result import Evaluation, measure
from arfflin.evaluation.splits import Folds, Split
from arfflin.formats.streaming.stream import Stream
from arfflin.linear.summary import Layout, Summary, merge


def require_streamable(learner: Learner) -> None:
    if not learner.uses_summaries:
        raise UsageError(
            f"{learner} needs all the rows in memory, so it cannot stream; load the file, "
            "or use LinearRegression, LeastSquares or LinearRegressionClassifier"
        )


@dataclass(frozen=True)
class _Summarised:
    by_group: dict[int, Summary]
    sums: fingerprint.Sums


def _summarised(layout: Layout, data: Dataset, groups: Integers, rows: range) -> _Summarised:
    first_row = rows.start
    require_finite(data, range(len(data.attributes)), first_row)
    by_group = cross_validation.summarise_groups(data, layout, groups)
    return _Summarised(by_group, fingerprint.column_sums(data, first_row))


def _predicted(
    model: Model, held_out: list[Model], data: Dataset, groups: Integers
) -> list[Floats]:
    """By the model of all rows, and then by the model that did not see each row."""
    others = [cross_validation.predict_by_group(held_out, data, groups)] if held_out else []
    return [model.predict(data), *others]


class StreamedFit:
    """The models of a stream. Its rows fall into groups: the folds, or the two sides of a split."""

    def __init__(
        self, learner: Learner, stream: Stream, folds: Folds | None, split: Split | None
    ) -> None:
        self.learner, self.stream, self.folds, self.split = learner, stream, folds, split
        self.groups = folds.of_row if folds else np.zeros(len(stream), dtype=np.uint8)
        if split:
            self.groups[split[1]] = 1
        self.summaries, provenance = self._summarise()
        whole = merge(self.summaries)
        require_labelled_weight(whole.weight, stream.header)
        model = learner.finish(learner.fit_summary(whole), stream.map_blocks)
        self.model = attach(learner, model, stream.header, (), provenance)

    def _summarise(self) -> tuple[list[Summary], Provenance]:
        header, count = self.stream.header, int(self.groups.max()) + 1
        layout = self.learner.layout(header)
        assert layout is not None
        if not cross_validation.summaries_fit(layout, len(self.stream), count):
            raise DataError(
                f"the summaries of {count:,} folds would not fit in memory; lower -x", header.source
            )
        totals: dict[int, Summary] = {}
        sums = fingerprint.column_sums(header)
        for part in self.stream.map_blocks(
            partial(_summarised, layout), self.groups, range(len(self.groups))
        ):
            cross_validation.add_summaries(totals, part.by_group)
            sums += part.sums
        digest = fingerprint.digest(header.attributes, len(self.stream), sums)
        return [totals[group] for group in range(count)], Provenance(
            header.relation, len(self.stream), digest
        )

    def _predictions(self, held_out: list[Model]) -> list[Floats]:
        stream, groups = self.stream, self.groups
        found = [
            cross_validation.empty_predictions(stream.classes) for _ in range(1 + bool(held_out))
        ]
        parts = stream.map_blocks(partial(_predicted, self.model, held_out), groups, what="scoring")
        for rows, part in zip(stream.spans, parts, strict=True):
            for whole, piece in zip(found, part, strict=True):
                whole[rows] = piece
        return found

    def evaluations(self) -> dict[str, Evaluation]:
        started, classes = time.perf_counter(), self.stream.classes
        held_out = (
            cross_validation.fold_models(self.learner, self.summaries, classes)
            if self.folds
            else []
        )
        if self.split:
            require_labelled_weight(self.summaries[0].weight, classes)
            held_out = [self.learner.fit_summary(self.summaries[0])] * 2
        own, *others = self._predictions(held_out)
        seconds = (time.perf_counter() - started) / (1 + len(others))
        found = {
            "training": Evaluation(
                measure(Predictions.of(classes, own, baseline(classes))), classes, seconds
            )
        }
        if self.folds:
            baselines = fold_baselines(classes, self.groups, self.folds.count)
            metrics = measure(Predictions.of(classes, others[0], baselines, self.groups))
            found["cross_validation"] = Evaluation(metrics, classes, seconds, self.folds.order)
        elif self.split:
            train, test = map(classes.take, self.split)
            metrics = measure(Predictions.of(test, others[0][self.split[1]], baseline(train)))
            found["split"] = Evaluation(metrics, test, seconds)
        return found


def tested(model: Model, stream: Stream, baselines: Floats | None) -> Evaluation:
    """A model on a stream of test rows, which are matched to its schema piece by piece."""
    started, schema = time.perf_counter(), model.schema
    require_class_column(schema, stream.header)
    schema.apply(stream.header)
    require_known_classes(schema.target, stream.classes)
    _note_unseen_labels(schema, stream.header)
    parts = list(stream.map_blocks(partial(_scored, model), range(len(stream)), what="scoring"))
    classes = concatenate([classes for classes, _ in parts])
    predicted = np.concatenate([predicted for _, predicted in parts])
    baselines = baseline(classes) * np.nan if baselines is None else baselines
    return Evaluation(
        measure(Predictions.of(classes, predicted, baselines)),
        classes,
        time.perf_counter() - started,
    )


def _scored(model: Model, data: Dataset, rows: range) -> tuple[Dataset, Floats]:
    first_row = rows.start
    with capture_notes():
        data = model.schema.apply(data)
    require_finite(data, range(len(data.attributes)), first_row)
    return replace(data.select([data.class_index]), pools={}), model.predict(data)


def _note_unseen_labels(schema: Schema, header: Dataset) -> None:
    """Once for the file, where each piece would say it again."""
    indices = match_texts([attribute.name for attribute in schema.attributes], header.names)
    for wanted, index in zip(schema.attributes, indices, strict=True):
        labels = () if index is None or wanted.is_identifier else header.attributes[index].labels
        found = match_texts(labels, wanted.labels) if wanted.is_nominal else []
        if unseen := [label for label, at in zip(labels, found, strict=False) if at is None]:
            note(
                f"{header.source}: {quote(wanted.name)} has labels unseen in training "
                f"({quote_list(unseen)}); they count as missing"
            )


def predicted_parts(model: Model, stream: Stream, interval: float | None) -> Iterator[Dataset]:
    """Each piece with the model's predictions beside its own columns."""
    model.schema.apply(stream.header, with_class=False)
    _note_unseen_labels(model.schema, stream.header)
    return stream.map_blocks(partial(_with_predictions, model, interval), what="predicting")


def _with_predictions(model: Model, interval: float | None, data: Dataset) -> Dataset:
    with capture_notes():
        return with_predictions(model, data, interval)
