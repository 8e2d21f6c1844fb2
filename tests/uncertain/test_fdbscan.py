import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.cluster import DBSCAN

import outskirts
from outskirts.uncertain import FDBSCAN, UncertainArray, join
from reference import uncertain as reference


@given(
    arrays(float, st.tuples(st.integers(1, 80), st.integers(1, 3)), elements=st.integers(0, 9)),
    st.sampled_from([0.5, 1, 1.5, 2, 3]),
    st.integers(1, 8),
    st.sampled_from(["gaussian", "uniform"]),
)
def test_without_errors_it_is_dbscan(X, eps, min_samples, distribution):
    expected = DBSCAN(eps, min_samples=min_samples, algorithm="kd_tree").fit(X)
    found = FDBSCAN(eps, min_samples).fit(UncertainArray(X, 0, distribution))
    np.testing.assert_array_equal(found.labels_, expected.labels_)
    np.testing.assert_array_equal(found.core_sample_indices_, expected.core_sample_indices_)


def test_many_clusters_are_numbered_as_dbscan_numbers_them(rng):
    X = rng.uniform(size=(5000, 2))
    expected = DBSCAN(0.016, min_samples=5).fit_predict(X)
    assert expected.max() > 100
    np.testing.assert_array_equal(FDBSCAN(0.016, 5).fit_predict(X), expected)


@pytest.mark.parametrize(
    ("columns", "eps", "min_samples"), [(2, 0.3, 4), (2, 0.9, 30), (3, 0.6, 2)]
)
def test_it_matches_the_definition(columns, eps, min_samples, rng):
    values, deviations = rng.normal(size=(150, columns)), eps * rng.lognormal(-1.7, 1, 150)
    proximities = reference.isotropic_proximities(values, deviations, eps)
    labels, cores = reference.fdbscan(proximities, min_samples)
    rows = UncertainArray(values, deviations[:, None])
    found = FDBSCAN(eps, min_samples, adopt=False).fit(rows)
    np.testing.assert_allclose(found.core_probabilities_, cores, atol=5e-5)
    np.testing.assert_array_equal(found.labels_, labels)
    adopted = reference.adopted(labels, cores, proximities, values)
    assert (adopted != labels).any()
    np.testing.assert_array_equal(FDBSCAN(eps, min_samples).fit_predict(rows), adopted)


@pytest.mark.parametrize("distribution", ["gaussian", "uniform"])
def test_pruning_loses_no_pair(distribution, rng):
    rows = UncertainArray(rng.normal(size=(80, 2)), rng.uniform(0, 0.4, (80, 2)), distribution)
    pairs, probabilities = join(rows, rows, 0.4, 1e-12)
    others = [probabilities[(pairs[:, 0] == row) & (pairs[:, 1] != row)] for row in range(80)]
    expected = [reference.at_least(3, chances) for chances in others]
    np.testing.assert_allclose(FDBSCAN(0.4, 4).fit(rows).core_probabilities_, expected, atol=2e-5)


def test_vague_rows_do_not_bridge_two_clusters(rng):
    blobs = rng.uniform(-1, 1, (200, 2)) + np.repeat([[0, 0], [5, 0]], 100, axis=0)
    values = np.r_[blobs, np.c_[np.linspace(1, 4, 30), np.zeros(30)]]
    errors = np.repeat([[0.01], [2.0]], [200, 30], axis=0)
    assert FDBSCAN(0.6).fit(values).labels_.max() == 0
    labels = FDBSCAN(0.6).fit_predict(UncertainArray(values, errors))
    np.testing.assert_array_equal(labels[:200], np.repeat([0, 1], 100))
    assert (labels[200], labels[-1]) == (0, 1)


def test_threads_and_saving_change_nothing(rng, tmp_path):
    rows = UncertainArray(rng.normal(size=(2000, 2)), rng.uniform(0, 0.05, (2000, 2)))
    FDBSCAN(0.1, n_jobs=1).fit(rows).save(tmp_path / "model")
    one, five = outskirts.load(tmp_path / "model"), FDBSCAN(0.1, n_jobs=5).fit(rows)
    np.testing.assert_array_equal(one.labels_, five.labels_)
    np.testing.assert_array_equal(one.core_probabilities_, five.core_probabilities_)
