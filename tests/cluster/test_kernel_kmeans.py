import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import pairwise_kernels

from outskirts.cluster import KernelKMeans
from reference.clustering import centre_distances


@given(
    count=st.integers(8, 90),
    clusters=st.integers(1, 8),
    kernel=st.sampled_from(["rbf", "linear", "poly"]),
    seed=st.integers(0, 100),
)
def test_each_row_is_nearest_its_own_centre_and_the_inertia_sums_those(
    count, clusters, kernel, seed
):
    X = np.random.default_rng(seed).normal(size=(count, 3))
    model = KernelKMeans(clusters, kernel=kernel, gamma=0.4, scale=False, random_state=seed).fit(X)
    gram = pairwise_kernels(X, metric=kernel, filter_params=True, gamma=0.4, degree=3, coef0=1)
    distances = centre_distances(gram, model.labels_)
    own = distances[np.arange(count), model.labels_]
    np.testing.assert_allclose(own, distances.min(axis=1), atol=1e-9)
    assert model.inertia_ == pytest.approx(own.sum(), abs=1e-8)
    np.testing.assert_array_equal(model.predict(X), model.labels_)


def test_the_linear_kernel_gives_k_means_at_any_offset():
    X = make_blobs(300, centers=4, random_state=3)[0]
    expected = KMeans(4, n_init=4, tol=0, random_state=0).fit(X)
    model = KernelKMeans(4, kernel="linear", scale=False).fit(X + 1.7e9)
    assert adjusted_rand_score(model.labels_, expected.labels_) == 1
    assert model.inertia_ == pytest.approx(expected.inertia_, rel=1e-6)


def test_landmarks_find_the_same_groups():
    X, groups = make_blobs(3000, centers=[[0, 0], [15, 0], [0, 15]], random_state=0)
    assert adjusted_rand_score(KernelKMeans(3, max_landmarks=60).fit_predict(X), groups) == 1


def test_fewer_distinct_rows_give_fewer_clusters():
    model = KernelKMeans(5).fit(np.repeat([[0.1, 3], [7, 0.3]], 20, axis=0))
    assert sorted(np.bincount(model.labels_)) == [20, 20]
    assert model.inertia_ == pytest.approx(0, abs=1e-9)
