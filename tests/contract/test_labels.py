import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import outskirts


@pytest.mark.parametrize(
    ("raw", "coding"),
    [
        ([1, 0, np.nan], {"outlier": 1}),
        ([True, False, None], {"outlier": True}),
        (["fraud", "ok", " "], {"normal": "ok"}),
        (["fraud", "ok", "pending"], {"outlier": ["fraud", "theft"], "normal": "ok"}),
        (pd.Series([1, 0, None], dtype="Int64"), {"outlier": 1}),
        (pd.Series(["y", "n", None], dtype="string"), {"outlier": "y"}),
    ],
)
def test_any_coding_becomes_the_convention(raw, coding):
    assert_array_equal(outskirts.labels(raw, **coding), [-1, 1, np.nan])


def test_a_mistyped_value_is_an_error_that_lists_the_labels():
    with pytest.raises(ValueError, match="'fraud' and 'ok'"):
        outskirts.labels(["fraud", "ok"], outlier="Fraud")
