"""`audit`, on scores whose rows' true labels are known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit

import outskirts
from outskirts import audit


def scored(rng, count=4000, share=0.1, distance=4):
    truth = rng.random(count) < share
    return rng.normal(size=count) + distance * truth, truth


def damaged(truth, rng, recall, false_flags, others=1.0):
    flagged = rng.random(len(truth)) < np.where(truth, recall, false_flags)
    return np.where(flagged, -1, others)


def f1(listed, wanted):
    return 2 * wanted[listed].sum() / (len(listed) + wanted.sum())


@pytest.mark.parametrize(
    ("recall", "false_flags", "others"), [(0.8, 0.02, 1), (0.5, 0.05, 1), (0.2, 0.01, np.nan)]
)
def test_the_lists_rates_and_probabilities_are_right(recall, false_flags, others, rng):
    scores, truth = scored(rng)
    y = damaged(truth, rng, recall, false_flags, others)
    found, flagged = audit(y, scores), y == -1
    assert f1(found.wrong_flags, flagged & ~truth) > 0.85
    assert f1(found.missed_outliers, ~flagged & truth) > 0.75
    assert (np.diff(scores[found.missed_outliers]) <= 0).all()
    for true, (low, high) in [
        (1 - truth[flagged].mean(), found.wrong_flag_range),
        (1 - flagged[truth].mean(), found.missed_range),
    ]:
        assert low - 0.03 < true < high + 0.03
        assert high - low < 0.35
    prior = expit(logit(0.1) + 4 * scores - 8)
    ratio = np.where(flagged, recall / false_flags, (1 - recall) / (1 - false_flags))
    bayes = prior * ratio / (prior * ratio + 1 - prior)
    assert np.abs(found.probabilities - bayes).mean() < 0.03


def test_right_labels_are_left_alone(rng):
    scores, truth = scored(rng, distance=5)
    found = audit(np.where(truth, -1, 1), scores)
    assert len(found.wrong_flags) + len(found.missed_outliers) < 0.02 * truth.sum()
    assert found.wrong_flag_range[0] < 0.01 > found.missed_range[0]


def test_two_true_flags_invent_no_others(rng):
    scores = rng.normal(size=2000) + 10 * (np.arange(2000) < 2)
    assert audit(np.where(np.arange(2000) < 2, -1, 1), scores).missed_outliers.size == 0


@pytest.mark.parametrize("copies", [1, 5])
def test_random_flags_carry_no_signal_and_list_nothing(copies, rng):
    results = []
    for _ in range(100):
        y, scores = np.where(rng.random(500) < 0.05, -1, 1), rng.normal(size=500)
        groups = np.arange(500).repeat(copies)
        results.append(audit(y[groups], scores[groups], groups=groups))
    silent = [found for found in results if not found.has_signal]
    assert len(silent) >= 97
    for found in silent:
        assert found.wrong_flags.size == found.missed_outliers.size == 0
        assert "no signal" in found.summary
        assert found.missed_range == found.wrong_flag_range == (0, 1)


def test_random_flags_among_many_copies_carry_no_signal(rng):
    groups = np.r_[np.arange(1000), 1000 + rng.integers(8, size=2000)]
    scores = np.r_[rng.normal(2, 1, 1000), rng.normal(size=8)][groups]
    labels = (np.where(rng.random(3000) < 0.1, -1, 1) for _ in range(50))
    assert sum(audit(y, scores, groups=groups).has_signal for y in labels) <= 2


def test_reviewed_rows_speak_for_their_like_and_not_for_the_rest(rng):
    scores, truth = scored(rng, share=0.05)
    picked = scores + 2 * rng.normal(size=len(scores)) > 3
    found = audit(np.where(picked, np.where(truth, -1, 1), np.nan), scores)
    assert f1(found.missed_outliers, truth & ~picked) > 0.75
    assert picked[found.missed_outliers].sum() <= 2
    assert "not picked at random" in found.summary


def test_random_verdicts_on_the_top_of_a_ranking_carry_no_signal(rng):
    scores = rng.normal(size=3000)
    y = np.where(scores > 1.3, rng.choice([-1, 1], 3000, p=[0.2, 0.8]), np.nan)
    assert not audit(y, scores).has_signal


def test_a_rate_that_cannot_be_told_is_a_range(rng):
    scores, truth = scored(rng, distance=1)
    found = audit(damaged(truth, rng, 0.5, 0.02), scores)
    low, high = found.missed_range
    assert high - low > 0.3
    assert f"{low:.0%} to {high:.0%}" in found.summary


def test_the_order_of_the_rows_and_the_scores_units_do_not_matter(rng):
    scores, truth = scored(rng, 500)
    y, order = damaged(truth, rng, 0.7, 0.02), rng.permutation(500)
    moved = audit(y[order], 1000 * scores[order] - 7).probabilities
    np.testing.assert_allclose(moved, audit(y, scores).probabilities[order], atol=1e-6)


@given(
    st.lists(st.tuples(st.sampled_from([-1, 1, np.nan]), st.floats(allow_nan=False)), min_size=1)
)
def test_any_labels_and_scores_give_probabilities_and_ranges(pairs):
    found = audit(*zip(*pairs, strict=True))
    assert ((found.probabilities >= 0) & (found.probabilities <= 1)).all()
    assert 0 <= found.missed_range[0] <= found.missed_rate <= found.missed_range[1] <= 1


@pytest.mark.parametrize(
    ("y", "scores", "words"),
    [
        ([1, -1], [1, 2, 3], "as many labels"),
        ([1, -1], [[0.2, 0.8], [0.5, 0.5]], "one number for each row"),
        ([1, -1], [1, np.nan], "a number"),
    ],
)
def test_bad_input_is_named(y, scores, words):
    with pytest.raises(ValueError, match=words):
        audit(y, scores)


@pytest.mark.filterwarnings("ignore:.*does not learn from labels")
@pytest.mark.parametrize("method", ["detector", "knn", "soft-svdd", "micro-classifier"])
def test_a_scan_audits_with_any_method(method, rng):
    X, truth = rng.normal(size=(1500, 3)), np.arange(1500) < 45
    X[truth] += rng.normal(5, 1, (45, 3))
    table = dict(zip("abc", X.T, strict=True))
    flagged = np.isin(np.arange(1500), [*range(30), *range(100, 110)])
    found = outskirts.scan(table | {"y": flagged}, "y", method=method).suspect_labels()
    assert f1([row.row - 1 for row in found.wrong_flags], flagged & ~truth) > 0.8
    assert f1([row.row - 1 for row in found.missed_outliers], ~flagged & truth) > 0.7

    shuffled = outskirts.scan(table | {"y": rng.permutation(flagged)}, "y", method=method)
    assert "no signal" in shuffled.summary()
    assert "missed outliers:" not in shuffled.summary()
