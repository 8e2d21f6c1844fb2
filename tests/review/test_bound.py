"""The bound on the outliers that are left."""

from itertools import combinations
from math import comb

import numpy as np
import pytest
from scipy.stats import hypergeom

import outskirts
from outskirts._core.review import most_outliers


@pytest.mark.parametrize("outliers", range(1, 13))
def test_over_every_order_it_is_seldom_too_low_at_any_time(outliers):
    rows, too_low = 12, 0
    for places in combinations(range(rows), outliers):
        order = np.isin(np.arange(rows), places)
        too_low += any(
            most_outliers(rows, order[:size], 0.8) < outliers for size in range(rows + 1)
        )
        assert most_outliers(rows, order, 0.8) == outliers
    assert too_low / comb(rows, outliers) <= 0.2


@pytest.mark.parametrize("outliers", [20, 100, 600])
def test_it_covers_a_reviewer_who_stops_at_the_lowest_bound(outliers, rng):
    orders = [rng.permutation(4000) < outliers for _ in range(400)]
    lowest = [
        min(most_outliers(4000, o[:size], 0.9) for size in range(20, 800, 40)) for o in orders
    ]
    assert 0.9 - 0.03 <= np.mean(np.array(lowest) >= outliers) < 1


@pytest.mark.parametrize("finds", [0, 3, 20])
def test_it_is_not_much_wider_than_the_exact_bound_for_a_fixed_sample(finds, rng):
    exact = np.flatnonzero(hypergeom.cdf(finds, 20_000, np.arange(20_001), 400) > 0.05).max()
    assert exact <= most_outliers(20_000, rng.permutation(400) < finds, 0.95) <= 1.5 * exact


def judge(review, rows, truth):
    for row in rows:
        review.record(row.row, "outlier" if truth[row.row - 1] else "normal")


def test_it_covers_whole_reviews_that_mix_the_queues(rng):
    """Half of the outliers stand out, and the others cannot be told from the rest."""
    truth = np.arange(800) < 60
    table, bounds, left = {"x": rng.normal(size=800) + 6 * (np.arange(800) < 30)}, [], []
    for seed in range(60):
        review = outskirts.Review(table, random_state=seed, method="gaussian")
        for count, queue in [(20, "unchecked"), (80, "sample"), (20, "unchecked"), (80, "sample")]:
            judge(review, review.next(count, queue), truth)
        bounds.append(review.bound(0.9))
        left.append(60 - list(review.verdicts.values()).count("outlier"))
    most = np.array([bound.most_left for bound in bounds])
    assert {bound.n_unchecked for bound in bounds} == {600}
    assert (most >= left).mean() >= 0.9
    assert np.median(most / left) < 3


def test_passing_over_rows_of_the_sample_does_not_lower_it(rng):
    review = outskirts.Review({"x": rng.normal(size=3000)})
    assert review.bound()[:3] == (3000, 3000, 0)
    rows = review.next(300, "sample")
    judge(review, rows[:10] + rows[11:], np.zeros(3000))
    with_gap = review.bound()
    review.record(rows[10].row, "skip")
    skipped = review.bound()
    review.record(rows[10].row, "normal")
    assert (with_gap.n_sampled, skipped.n_sampled) == (10, 300)
    assert with_gap.most_left > skipped.most_left > review.bound().most_left


def test_the_sample_outlasts_a_new_export(frame, folder):
    review = outskirts.Review(frame, verdicts="verdicts.csv")
    judge(review, review.next(5), frame.amount > 100)
    judge(review, review.next(40, "sample"), frame.amount > 100)
    assert outskirts.Review(frame[::-1], verdicts="verdicts.csv").bound() == review.bound()
