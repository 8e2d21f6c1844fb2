import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import outskirts
from outskirts.index import BRTree


def assert_answers_as_brute_force(tree, low, high, query_low, query_high):
    a, b = query_low[:, None], query_high[:, None]
    for found, holds in [
        (tree.range(query_low, query_high), (low <= b) & (high >= a)),
        (tree.cover(query_low, query_high), (low <= a) & (high >= b)),
        (tree.cover(query_low), (low <= a) & (high >= a)),
        (tree.point(query_low), (low == a) & (high == a)),
    ]:
        expected = [np.flatnonzero(row).tolist() for row in holds.all(axis=2)]
        assert [entries.tolist() for entries in found] == expected


def grid_boxes(rng, count, columns, side):
    """On a coarse grid, so that copies and touching borders are common; half are points."""
    low = rng.integers(-side, side, (count, columns)).astype(float)
    return low, low + rng.integers(0, side + 1, (count, columns)) * rng.integers(0, 2, (count, 1))


@given(
    batches=st.lists(st.integers(0, 400), min_size=1, max_size=6),
    columns=st.integers(1, 5),
    side=st.sampled_from([1, 4, 50]),
    bloom_bits=st.sampled_from([0, 1, 12]),
    seed=st.integers(0, 1000),
)
def test_queries_match_brute_force_however_the_tree_grew(batches, columns, side, bloom_bits, seed):
    rng = np.random.default_rng(seed)
    low, high = grid_boxes(rng, sum(batches), columns, side)
    tree = BRTree(bloom_bits=bloom_bits)
    for part in np.split(np.arange(len(low)), np.cumsum(batches)[:-1]):
        np.testing.assert_array_equal(tree.insert(low[part], high[part]), part)
    query_low, query_high = grid_boxes(rng, 20, columns, side)
    queries = np.r_[query_low, low[-20:]], np.r_[query_high, high[-20:]]
    assert_answers_as_brute_force(tree, low, high, *queries)


def test_sorted_single_inserts_split_every_level_and_lose_nothing(rng):
    points = np.sort(rng.normal(size=(8000, 2)), axis=0)
    tree = BRTree(points[:4096])
    for point in points[4096:]:
        tree.insert(point)
    assert [found.tolist() for found in tree.point(points)] == [[i] for i in range(8000)]
    assert_answers_as_brute_force(tree, points, points, points[::400], points[::400] + 0.5)


def test_one_query_gives_one_array_and_bounds_may_be_infinite():
    tree = BRTree([[0, 0], [1, 5], [2, -0.0]])
    assert tree.range([1, -np.inf], [np.inf, np.inf]).tolist() == [1, 2]
    assert tree.point([2, 0]).tolist() == [2]
    assert BRTree().range([0, 0], [1, 1]).tolist() == []


def test_a_large_offset_and_a_wild_cell_blur_nothing():
    points = np.c_[1.7e9 + np.arange(100) * 1e-6, np.r_[np.zeros(99), 1e150]]
    assert BRTree(points).range(points[3], points[5]).tolist() == [3, 4, 5]


@pytest.mark.parametrize("loaded", [5000, 2600])
def test_the_filters_spare_most_visits_for_absent_points(loaded, rng):
    points, absent = rng.random((2, 5000, 3))
    visits = []
    for bits in (12, 0):
        tree = BRTree(points[:loaded], bloom_bits=bits)
        tree.insert(points[loaded:])
        visits.append(tree._tree.equal(absent, absent, (1, None))[2])
    assert visits[0] < 0.02 * visits[1]


def test_a_saved_or_pickled_tree_answers_alike_and_keeps_growing(rng, tmp_path):
    low, high = grid_boxes(rng, 600, 3, 6)
    tree = BRTree(low[:400], high[:400])
    tree.insert(low[400:500], high[400:500])
    tree.save(tmp_path / "tree.osk")
    for copy in (outskirts.load(tmp_path / "tree.osk"), pickle.loads(pickle.dumps(tree))):
        copy.insert(low[500:], high[500:])
        assert_answers_as_brute_force(copy, low, high, low[::20], high[::20])
    assert len(tree) == 500


@pytest.mark.parametrize(
    ("low", "high", "message"),
    [
        ([[0, 0], [0, np.nan]], None, "NaN at row 1, column 1"),
        ([[0, 0], [np.inf, 0]], None, "infinity at row 1, column 0"),
        ([[0, 0], [3, 0]], [[1, 1], [2, 1]], "low is above high at row 1, column 0"),
        ([0, 0, 0], None, "has 2 columns, but was given 3"),
        ([0, 0], [[1, 1]], "shapes"),
    ],
)
def test_a_bad_box_is_named_and_nothing_is_added(low, high, message, rng):
    tree = BRTree(rng.random((50, 2)))
    with pytest.raises(ValueError, match=message):
        tree.insert(low, high)
    assert len(tree) == 50


def test_threads_may_insert_and_query_at_once(rng):
    points, tree = rng.random((2000, 2)), BRTree()
    with ThreadPoolExecutor(4) as pool:
        pairs = list(pool.map(lambda point: (*tree.insert(point), *tree.point(point)), points))
    assert sorted(pairs) == [(i, i) for i in range(2000)]
