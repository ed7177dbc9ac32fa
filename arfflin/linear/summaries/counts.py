"""Sparse counts, such as those of words, and the scale on which a ridge suits them.

Standardising would make the rarest words the cheapest to use, so a model would learn them by rote.
"""

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.data.dataset import Dataset

MIN_COLUMNS = 100
MAX_ROWS_PER_COLUMN = 20
"""With more rows than this for each column, a fit needs no ridge."""
COUNTS = "the columns are many sparse counts, so a ridge was chosen from the training rows"


def are_counts(data: Dataset) -> bool:
    """Tell whether `data` is sparse, mostly 0 and never negative, with few rows for its columns."""
    rows, width = data.values.shape
    if not data.is_sparse or width <= MIN_COLUMNS or not 2 < rows < MAX_ROWS_PER_COLUMN * width:
        return False
    return 2 * data.values.nnz < rows * width and not (data.values.data < 0).any()


def count_scales(means: Floats, deviations: Floats) -> Floats:
    """Return the typical size of each column's cells that are not 0, of shape (columns,).

    That is about 1 for any word's presence, however rare. A column that is seldom 0 gets twice its
    deviation, which is the same where half of a word's cells are 1.
    """
    is_rare = (deviations > means) & (means > 0)
    ratios = np.divide(deviations, means, out=np.ones_like(means), where=is_rare)
    return deviations * (ratios + 1 / ratios)
