import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from sklearn import mixture

from outskirts import GaussianMixture


def blobs(rng, count, gap=12.0, columns=3):
    which = rng.choice(3, count, p=[0.5, 0.3, 0.2])
    shapes = np.eye(columns) + np.array([0, 0.5, -0.15])[:, None, None]
    noise = np.einsum("ij,ijk->ik", rng.normal(size=(count, columns)), shapes[which])
    return noise + gap * np.eye(3, columns)[which]


def test_em_reaches_scikit_learns_solution_where_components_overlap(rng):
    X, fresh = np.split(blobs(rng, 1600, gap=3.5), [1500])
    settings = {"reg_covar": 1e-6, "tol": 1e-10, "max_iter": 2000}
    model = GaussianMixture(3, scale=False, **settings).fit(X)
    peer = mixture.GaussianMixture(3, random_state=0, **settings).fit(X)
    order = np.argsort(-peer.weights_)
    assert model.converged_
    for name in ("weights_", "means_", "covariances_"):
        np.testing.assert_allclose(getattr(model, name), getattr(peer, name)[order], atol=1e-3)
    np.testing.assert_allclose(model.score_samples(fresh), peer.score_samples(fresh), atol=2e-3)


def test_scores_follow_from_the_fitted_attributes_however_far_out(rng):
    X = blobs(rng, 900, columns=6)
    model, fresh = GaussianMixture(scale=False).fit(X), np.r_[X[:300] + 1, X[:5] * 1e6]
    parts = zip(model.weights_, model.means_, model.covariances_, strict=True)
    terms = [np.log(w) + multivariate_normal(m, c).logpdf(fresh) for w, m, c in parts]
    np.testing.assert_allclose(model.score_samples(fresh), logsumexp(terms, axis=0), rtol=1e-9)


@pytest.mark.parametrize("count", [600, 30_000])
def test_bic_finds_the_number_of_components(count, rng):
    assert GaussianMixture().fit(blobs(rng, count)).n_components_ == 3
    assert GaussianMixture().fit(rng.normal(size=(count, 3))).n_components_ == 1


def test_bic_matches_scikit_learn(rng):
    X = blobs(rng, 600)
    found = GaussianMixture(reg_covar=1e-6, scale=False).fit(X).bic_
    for count in (1, 3):
        expected = mixture.GaussianMixture(count, random_state=0).fit(X).bic(X)
        assert found[count - 1] == pytest.approx(expected)


def test_a_training_score_is_that_of_a_fit_without_the_row(rng):
    X = blobs(rng, 200, gap=40)
    model = GaussianMixture(3, reg_covar=0, scale=False)
    found = model.fit(X).outlier_scores_[:15]
    expected = [model.fit(np.delete(X, i, axis=0)).outlier_score(X[[i]])[0] for i in range(15)]
    np.testing.assert_allclose(found, expected, rtol=1e-5)


@pytest.mark.parametrize("components", [1, 3])
@pytest.mark.parametrize("batch", [1, 170])
def test_a_stream_gives_the_batch_model_where_memberships_are_certain(components, batch, rng):
    X = blobs(rng, 700, gap=40) + 1e6
    whole, stream = (GaussianMixture(components, reg_covar=1e-4, scale=False) for _ in range(2))
    whole.fit(X)
    for rows in np.split(X, range(300, len(X), batch)):
        stream.partial_fit(rows)
    for name in ("weights_", "means_", "covariances_"):
        np.testing.assert_allclose(getattr(stream, name), getattr(whole, name), atol=1e-7)
    np.testing.assert_allclose(stream.outlier_score(X + 1), whole.outlier_score(X + 1), rtol=1e-7)


def test_a_stream_of_overlapping_components_nears_the_batch_model_and_keeps_its_rate(rng):
    X, fresh = np.split(blobs(rng, 12_000, gap=3.5), [8000])
    stream = GaussianMixture(3, false_alarm_rate=0.05, scale=False)
    first = stream.partial_fit(X[:300]).outlier_score(fresh).mean()
    for rows in np.split(X[300:], 77):
        stream.partial_fit(rows)
    best = GaussianMixture(3, scale=False).fit(X).outlier_score(fresh).mean()
    assert stream.outlier_score(fresh).mean() - best < (first - best) / 3
    assert np.mean(stream.predict(fresh) == -1) == pytest.approx(0.05, abs=0.015)


def test_a_wild_cell_in_a_stream_does_not_wreck_the_model(rng):
    X = blobs(rng, 3000)
    model = GaussianMixture().partial_fit(X)
    model.partial_fit([[0, 1e12, 0]])
    assert model.outlier_scores_[0] > 1e15
    assert model.predict([[12, 0, 0], [0, 12, 0], [0, 200, 0]]).tolist() == [1, 1, -1]


def test_a_small_component_counts_as_normal_only_if_min_share_allows(rng):
    X = np.r_[rng.normal(size=(600, 2)), rng.normal(30, 0.1, size=(20, 2))]
    strict, lenient = GaussianMixture().fit(X), GaussianMixture(min_share=0).fit(X)
    assert (strict.n_components_, strict.normal_components_.tolist()) == (2, [0])
    assert strict.outlier_scores_[600:].min() > strict.outlier_scores_[:600].max()
    assert (lenient.predict(X[600:]) == 1).all()


def test_fewer_distinct_rows_than_components_give_fewer_components():
    assert GaussianMixture(5).fit(np.tile(np.eye(2), (60, 1))).n_components_ == 2
