"""Predictions for a pandas DataFrame have its index."""

import numpy as np
import pandas as pd
import pytest

import arfflin

FRAME = pd.DataFrame(
    {"x": [1.0, 2, 3, 4, 5, 7], "kind": list("aaabbb"), "y": [1.5, 2.5, 2, 4, 6, 6.5]},
    index=pd.Index([9, 4, 4, 7, 1, 0], name="case"),
)


@pytest.mark.parametrize("frame", [FRAME, FRAME.set_index("kind", drop=False, append=True)])
def test_each_result_has_the_index_and_the_values_for_a_dataset(frame):
    data = arfflin.Dataset.from_pandas(frame)
    line = arfflin.learner("LeastSquares").fit(frame)
    bayes = arfflin.learner("NaiveBayes").fit(frame, target="kind")
    assert isinstance(line.predict(data), np.ndarray)
    assert line.predict(frame).equals(pd.Series(line.predict(data), frame.index))
    assert line.intervals(frame).equals(pd.DataFrame(line.intervals(data), frame.index))
    assert bayes.predict(frame).equals(pd.DataFrame(bayes.predict(data), frame.index, ["a", "b"]))
    assert bayes.classify(frame).equals(pd.Series(bayes.classify(data), frame.index, object))
    joined = arfflin.with_predictions(line, frame)
    assert joined.to_pandas().index.equals(frame.index)
    assert joined.take([3, 0]).to_pandas().index.equals(frame.index[[3, 0]])
