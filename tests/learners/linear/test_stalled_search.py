"""Logistic --as-weka on separable rows, where Weka stops far from its ridge's optimum."""

import numpy as np
import pytest

import arfflin

ROWS = """80121m 88500m 34642m 16701m 43854m 46517n 79723m 66682m
90099n 21308n 65241m 74027n 53206n 65992m 66224n 72762m""".split()
DATA = arfflin.Dataset.from_numpy(
    np.array([list(row[:5]) for row in ROWS], float), [row[5] for row in ROWS]
)
WEKAS = [3.3508, -3.6923, 5.8831, 1.5501, -8.9607, 5.7208]
"""The slopes and the intercept that Weka 3.9.7 prints."""


def test_the_coefficients_are_near_wekas():
    model = arfflin.learner("Logistic --as-weka").fit(DATA)
    assert [*model.slopes[0], *model.intercepts] == pytest.approx(WEKAS, rel=0.002)


@pytest.mark.parametrize("as_weka", [False, True])
def test_no_note_promises_wekas_answer(as_weka):
    [note] = arfflin.learner("Logistic", as_weka=as_weka).fit(DATA).notes()
    assert "can differ from Weka's" in note or "Weka's figures can still differ" in note
