import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import train_test_split

from outskirts.uncertain import UncertainArray, range_query

VALUES = np.arange(6.0).reshape(3, 2)


@pytest.mark.parametrize(
    ("errors", "expected"),
    [
        (0.5, [[0.5, 0.5]] * 3),
        ([1, 2], [[1, 2]] * 3),
        ([[1], [2], [3]], [[1, 1], [2, 2], [3, 3]]),
        (VALUES, VALUES),
    ],
)
def test_errors_are_spread_over_the_cells(errors, expected):
    np.testing.assert_array_equal(UncertainArray(VALUES, errors).errors, expected)


@pytest.mark.parametrize(
    ("errors", "message"),
    [
        (-1, "errors holds -1.0"),
        ([[0, 0], [0, 0], [0, np.nan]], "errors holds NaN.*row 2, column 1"),
        ([1, np.inf], "errors holds infinity"),
        (None, "errors holds NaN"),
        ([1, 2, 3], r"one per row as shape \(3, 1\)"),
        (VALUES.T, r"errors has shape \(2, 3\)"),
        (["a", "b"], "errors must hold numbers"),
        ({"a": 1}, "needs a data frame"),
    ],
)
def test_bad_errors_are_explained(errors, message):
    with pytest.raises(ValueError, match=message):
        UncertainArray(VALUES, errors)


def test_an_unknown_distribution_is_refused():
    with pytest.raises(ValueError, match="'gaussian' or 'uniform'"):
        UncertainArray(VALUES, 1, "laplace")


def test_named_errors_follow_their_columns():
    frame = pd.DataFrame(VALUES, columns=["a", "b"])
    for errors in ({"b": 2, "a": 1}, pd.Series({"b": 2, "a": 1}), (frame * 0 + [1, 2])[["b", "a"]]):
        np.testing.assert_array_equal(UncertainArray(frame, errors).errors, [[1, 2]] * 3)


def test_it_keeps_its_own_unchangeable_copy():
    values = VALUES.copy()
    array = UncertainArray(values, values)
    values[:] = 0
    np.testing.assert_array_equal(array.errors, VALUES)
    with pytest.raises(ValueError, match="read-only"):
        array.values[0] = 1


def test_indexing_splitting_and_pickling_keep_the_errors():
    array = UncertainArray(pd.DataFrame(VALUES, columns=["a", "b"]), VALUES / 10, "uniform")
    range_query(array, 0, 1)
    parts = [array[1], array[[True, False, True]], array[1:, 1], pickle.loads(pickle.dumps(array))]
    for part in [*parts, *train_test_split(array)]:
        np.testing.assert_array_equal(part.errors, part.values / 10)
        assert part.distribution == "uniform"
    assert [part.shape for part in parts] == [(1, 2), (2, 2), (2, 1), (3, 2)]
    assert (parts[2].names, parts[3].names) == (["b"], ["a", "b"])


def test_errors_are_never_dropped_silently():
    with pytest.raises(TypeError, match=r"drop its errors.*\.values"):
        np.asarray(UncertainArray(VALUES, 1))
