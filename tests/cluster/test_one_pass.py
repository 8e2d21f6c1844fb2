import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

import outskirts
from outskirts import CBOD
from outskirts.cluster import OnePass
from reference import clustering

problems = given(
    count=st.integers(1, 45),
    numbers=st.integers(1, 4),
    categories=st.integers(0, 3),
    radius=st.floats(0.05, 1.5).map(lambda radius: radius * 1.0001234),
    max_clusters=st.sampled_from([1, 3, 1000]),
)


def mixed(count, numbers, categories):
    rng = np.random.default_rng(count)
    X = np.c_[rng.integers(0, 3, (count, categories)), rng.normal(size=(count, numbers))]
    return X, list(range(categories))


@problems
def test_clusters_match_the_definition(count, numbers, categories, radius, max_clusters):
    X, categorical = mixed(count, numbers, categories)
    model = OnePass(radius, categorical=categorical, max_clusters=max_clusters, scale=False).fit(X)
    labels, clusters = clustering.one_pass(X, radius, categorical, max_clusters)
    assert model.labels_.tolist() == labels
    assert model.cluster_sizes_.tolist() == list(map(len, clusters))
    nearest = np.argmin([clustering.distance(X[:1] + 1, c, categorical) for c in clusters])
    assert model.predict(X[:1] + 1) == nearest


@problems
def test_factors_and_scores_match_the_definition(count, numbers, categories, radius, max_clusters):
    X, categorical = mixed(count + 5, numbers, categories)
    X, rows = X[5:], np.r_[X[:7], X[:1] + 9]
    model = CBOD(radius, categorical=categorical, max_clusters=max_clusters, scale=False).fit(X)
    clusters = clustering.one_pass(X, radius, categorical, max_clusters)[1]
    factors = [clustering.outlier_factor(c, clusters, categorical) for c in clusters[:5]]
    np.testing.assert_allclose(model.cluster_factors_[:5], factors, atol=1e-12)
    scores = [clustering.cbod_score(row, clusters, radius, categorical) for row in rows]
    np.testing.assert_allclose(model.outlier_score(rows), scores, atol=1e-9)


def test_a_stream_in_any_batches_equals_one_fit():
    X, categorical = mixed(400, 3, 2)
    whole, parts = (OnePass(0.7, categorical=categorical, scale=False) for _ in range(2))
    labels = [parts.partial_fit(part).labels_ for part in np.split(X, [30, 31, 32, 250])]
    np.testing.assert_array_equal(np.concatenate(labels), whole.fit(X).labels_)
    np.testing.assert_array_equal(parts.predict(X), whole.predict(X))


def test_cbod_in_batches_equals_one_fit_on_the_rows_that_it_admitted():
    X, categorical = mixed(400, 3, 2)
    whole, parts = (CBOD(0.7, categorical=categorical, scale=False) for _ in range(2))
    labels = np.concatenate(
        [parts.partial_fit(part).labels_ for part in np.split(X, [30, 31, 250])]
    )
    assert (labels < 0).mean() < 0.05
    np.testing.assert_array_equal(labels[labels >= 0], whole.fit(X[labels >= 0]).labels_)
    np.testing.assert_array_equal(parts.outlier_score(X), whole.outlier_score(X))


def test_a_row_at_exactly_the_radius_joins():
    assert OnePass(2, scale=False).fit([[0], [2], [3.5]]).labels_.tolist() == [0, 0, 1]


def test_the_automatic_radius_follows_the_pairs_and_ignores_a_wild_row(rng):
    X = rng.normal(size=(300, 4))
    distances = pdist(X) / 2
    expected = pytest.approx(distances.mean() - distances.std() / 4, rel=0.02)
    assert OnePass(scale=False).fit(X).radius_ == expected
    assert OnePass(scale=False).fit(np.r_[X, [[1e4, 0, 0, 0]]]).radius_ == expected
    assert OnePass(scale=False).fit(X * 1000).radius_ / 1000 == expected


@pytest.mark.parametrize(
    ("share", "alarms"),
    [(0.01, [90]), (0.03, [90, 60]), (0.08, [90, 60, 30]), (0.2, [90, 60, 30])],
)
def test_clusters_raise_alarms_until_they_hold_the_share_but_never_a_big_one(share, alarms):
    places = np.array([90.0, 60, 30, 0])
    X = np.repeat(places, [1, 3, 6, 90])[:, None]
    model = CBOD(1, outlier_share=share, scale=False).fit(X)
    assert places[model.predict(places[:, None]) == -1].tolist() == alarms


def test_a_lone_cluster_s_fringe_raises_alarms_also_after_one_row_updates(rng):
    X = rng.normal(size=(2000, 20))
    model = CBOD(1.8, scale=False).fit(X[:1000])
    for row in X[1000:1020]:
        assert len(model.partial_fit([row]).cluster_sizes_) == 1
        assert np.mean(model.predict(X[1000:]) == -1) == pytest.approx(0.05, abs=0.025)


@pytest.mark.parametrize("seed", range(10))
def test_rows_without_cluster_structure_fit_and_few_raise_alarms(seed):
    X = np.random.default_rng(seed).normal(size=(400, 5))
    assert 0 < np.mean(CBOD(random_state=seed).fit_predict(X) == -1) <= 0.1


def test_a_stream_s_threshold_follows_all_its_rows_and_not_the_latest(rng):
    X = rng.normal(size=(6000, 5))
    model = CBOD(outlier_share=0.1).fit(X[:200]).partial_fit(X[200:]).partial_fit([[9.0] * 5])
    assert 0.05 < np.mean(model.predict(X) == -1) < 0.2


def test_row_by_row_updates_keep_p_values_on_the_latest_scores(rng):
    X = rng.normal(size=(900, 3))
    model = CBOD().fit(X[:300])
    seen = [model.held_out_scores_]
    for row in X[300:]:
        model.partial_fit(1.2 * row[None])
        seen.append(model.outlier_scores_[model.labels_ >= 0])
    deciles = np.quantile(np.concatenate(seen), [0.5, 0.9])
    np.testing.assert_allclose(model.p_value_of(deciles), [0.5, 0.1], atol=0.012)


def test_a_small_far_cluster_ranks_first(rng):
    X = np.r_[rng.normal(size=(200, 2)), 12 + 0.1 * rng.normal(size=(4, 2))]
    model = CBOD().fit(X)
    assert model.outlier_scores_[200:].min() > model.outlier_scores_[:200].max()
    assert (model.predict(X[200:]) == -1).all()


def spellings(X):
    """The same two categorical and two numeric columns, as users would hold them."""
    words = np.array(["None", "Police", "Fire", "Army"])[X[:, :2].astype(int)]
    frame = pd.DataFrame({"a": words[:, 0], "b": words[:, 1], "c": X[:, 2], "d": X[:, 3]})
    return {
        "other codes": (X * [-7, 1000, 1, 1], [0, 1]),
        "a mask": (X, [True, True, False, False]),
        "a frame of codes": (pd.DataFrame(X, columns=list("abcd")), ["a", "b"]),
        "a frame of text": (frame, None),
        "a frame of categories": (frame.astype({"a": "category", "b": "category"}), None),
        "categories of numbers": (frame.assign(a=pd.Categorical(X[:, 0].astype(int))), None),
        "objects": (frame.to_numpy(), [0, 1]),
        "strings": (frame.to_numpy().astype(str), [0, 1]),
        "lists": (frame.to_numpy().tolist(), [0, 1]),
    }


@pytest.mark.parametrize("name", spellings(mixed(5, 2, 2)[0]))
def test_categories_may_come_in_any_form(name, tmp_path):
    X = mixed(200, 2, 2)[0]
    later = np.r_[X[:20], [[3, 0, 0.5, 0.5]]]  # ends with a new category
    (given, categorical), (new, _) = spellings(X)[name], spellings(later)[name]
    expected = CBOD(categorical=[0, 1]).fit(X).partial_fit(later)
    CBOD(categorical=categorical).fit(given).save(tmp_path / "cbod.osk")
    model = outskirts.load(tmp_path / "cbod.osk").partial_fit(new)
    np.testing.assert_allclose(model.outlier_score(new), expected.outlier_score(later))
    row = new.iloc[0].to_dict() if hasattr(new, "iloc") else new[0]
    assert model.score_one(row).score == pytest.approx(expected.outlier_scores_[0])
    clusters = OnePass(categorical=categorical).fit(given).predict(new)
    np.testing.assert_array_equal(clusters, OnePass(categorical=[0, 1]).fit(X).predict(later))
