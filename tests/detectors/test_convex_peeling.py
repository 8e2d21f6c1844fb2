import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull

from outskirts import ConvexPeeling
from reference.peeling import depth


def quiet(**parameters):
    return ConvexPeeling(false_alarm_rate=0.5, **parameters)


def test_layers_are_those_of_repeated_qhull(rng):
    X = rng.normal(size=(2000, 2)) @ [[1, 2], [0, 1]]
    expected, left, layer = np.empty(len(X)), np.arange(len(X)), 0
    while len(left):
        hull = ConvexHull(X[left]).vertices if len(left) > 2 else np.arange(len(left))
        expected[left[hull]] = layer
        left, layer = np.delete(left, hull), layer + 1
    model = ConvexPeeling().fit(X)
    np.testing.assert_array_equal(model.depths_, expected)
    assert (np.diff(expected[np.argsort(model.outlier_scores_)]) <= 0).all()


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=2, max_size=45))
def test_a_row_gets_its_depth_among_the_others_despite_copies_and_collinear_rows(points):
    model = quiet().fit(np.array(points) * [0.1, 7])
    expected = [depth(p, points[:i] + points[i + 1 :]) for i, p in enumerate(points)]
    assert model.depths_.tolist() == expected


def test_a_new_row_scores_by_the_layers_that_hold_it(rng):
    X, fresh = rng.integers(0, 10_000, (150, 2)), rng.integers(-2000, 12_000, (60, 2))
    points = list(map(tuple, X.tolist()))
    found = np.floor(np.exp(-ConvexPeeling().fit(X).outlier_score(fresh)))
    assert found.tolist() == [depth(tuple(row), points) for row in fresh.tolist()]


def test_one_column_is_peeled_from_both_ends():
    assert quiet().fit(np.c_[[5, 1, 9, 2, 40, 7]]).depths_.tolist() == [2, 0, 1, 1, 0, 2]


def test_a_crowded_corner_lies_deep(rng):
    X = np.r_[np.zeros((500, 2)), rng.exponential(size=(100, 2))]
    assert ConvexPeeling().fit(X).outlier_scores_.argmin() < 500


def test_scores_keep_rising_outside_the_hull(rng):
    model = ConvexPeeling().fit(rng.normal(size=(300, 5)))
    scores = model.outlier_score(np.outer([0, 1, 3, 10, 100, 1e6], np.ones(5)))
    assert (np.diff(scores) > 0).all()


def test_random_planes_rank_gaussian_rows_by_their_radius(rng):
    X = rng.normal(size=(3000, 4))
    scores = ConvexPeeling().fit(X).outlier_scores_
    assert np.corrcoef(scores, np.linalg.norm(X, axis=1))[0, 1] > 0.95
