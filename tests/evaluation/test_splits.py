"""The bulk shuffle and stratification against their definitions, written as plain loops."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from arfflin import Attribute, CrossValidation, Dataset, Kind
from arfflin.evaluation.random import JavaRandom


class PlainRandom:
    def __init__(self, seed):
        self.state = (seed ^ 0x5DEECE66D) % 2**48

    def below(self, bound):
        while True:
            self.state = (self.state * 0x5DEECE66D + 11) % 2**48
            bits = self.state >> 17
            if bound & (bound - 1) == 0:
                return bound * bits >> 31
            if bits - bits % bound + bound - 1 < 2**31:
                return bits % bound

    def shuffled(self, items):
        items = list(items)
        for place in range(len(items) - 1, 0, -1):
            other = self.below(place + 1)
            items[place], items[other] = items[other], items[place]
        return items


def test_known_values_of_java_util_random():
    assert JavaRandom(42).below(np.full(5, 10)).tolist() == [0, 3, 8, 4, 0]
    assert JavaRandom(42).uniform() == 0.7275636800328681


@given(st.integers(-(2**63), 2**63 - 1), st.lists(st.integers(1, 2**31 - 1), max_size=200))
def test_draws_with_rejections(seed, bounds):
    plain = PlainRandom(seed)
    assert JavaRandom(seed).below(np.array(bounds)).tolist() == [plain.below(b) for b in bounds]


def test_a_shuffle_longer_than_a_batch():
    assert JavaRandom(3).shuffle(30_000).tolist() == PlainRandom(3).shuffled(range(30_000))


@given(st.lists(st.integers(-1, 3), min_size=5, max_size=80), st.integers(2, 5), st.integers(0, 99))
def test_stratified_folds(classes, count, seed):
    random = PlainRandom(seed)
    order = random.shuffled(range(len(classes)))
    grouped = 0
    while grouped < len(order):
        wanted = classes[order[grouped]]
        for place in range(grouped, len(order)):
            if classes[order[place]] == wanted:
                order[grouped], order[place] = order[place], order[grouped]
                grouped += 1
    order = [row for start in range(count) for row in order[start::count]]

    column = [np.nan if code < 0 else code for code in classes]
    data = Dataset.from_columns([Attribute("y", Kind.NOMINAL, tuple("abcd"))], [column])
    folds = list(CrossValidation(folds=count).split(data, seed))
    assert np.concatenate([test for _, test in folds]).tolist() == order
    for train, test in folds:
        assert train.tolist() == random.shuffled(row for row in order if row not in test)
