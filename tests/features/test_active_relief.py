import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline

import outskirts
from outskirts.features import ActiveRelief
from reference.relief import contributions


def exclusive_or(rng, count=600):
    """Columns 1 and 4 decide the class together; alone, each says nothing."""
    X = rng.uniform(-1, 1, (count, 6))
    return X, np.where(X[:, 1] * X[:, 4] > 0, 1, -1)


@given(
    count=st.integers(20, 60),
    classes=st.integers(2, 4),
    k=st.integers(1, 30),
    samples=st.none() | st.integers(4, 70),
    sampling=st.sampled_from(["active", "random"]),
)
def test_importances_are_the_weighted_votes_of_the_sample(count, classes, k, samples, sampling):
    rng = np.random.default_rng(count)
    X = np.c_[rng.random((count, 3)), rng.integers(0, 4, count) * 0.3, np.ones(count)]
    y = np.r_[0, 1, rng.integers(1, classes, count - 2)]
    model = ActiveRelief(n_samples=samples, n_neighbors=k, sampling=sampling, categorical=[3])
    model.fit(X, y)
    assert len(set(model.sample_indices_)) == min(samples or count, count)
    assert model.sample_weights_.sum() == pytest.approx(1)
    votes = contributions(X, y, k, [3])[model.sample_indices_]
    np.testing.assert_allclose(
        model.feature_importances_, model.sample_weights_ @ votes, atol=1e-12
    )


def test_one_row_stands_for_each_part():
    X, y = np.arange(200.0)[::-1, None], np.repeat([0, 1], [160, 40])
    model = ActiveRelief(n_samples=10).fit(X, y)
    assert sorted(model.sample_indices_ // 20) == list(range(10))


def test_active_sampling_is_unbiased_and_closer_to_full_relief_than_random(rng):
    groups = rng.integers(0, 12, 600)
    X, y = 3 * rng.normal(size=(12, 6))[groups] + rng.normal(size=(600, 6)), groups % 2
    truth = ActiveRelief(n_samples=None).fit(X, y).feature_importances_

    def errors(sampling):
        models = (ActiveRelief(n_samples=60, sampling=sampling, random_state=s) for s in range(80))
        return np.array([model.fit(X, y).feature_importances_ - truth for model in models])

    active, random = errors("active"), errors("random")
    assert np.mean(active**2) < 0.6 * np.mean(random**2)
    assert (np.abs(active.mean(axis=0)) < 4 * active.std(axis=0) / 80**0.5).all()


def test_units_offsets_and_a_wild_cell_leave_the_choice(rng):
    X, y = exclusive_or(rng)
    expected = ActiveRelief(2).fit(X, y)
    assert expected.get_support(indices=True).tolist() == [1, 4]
    moved = ActiveRelief(2).fit(X * [1e-6, 1, 1, 1e7, 1, 1] + [0, 0, 1e6, 0, 0, 0], y)
    np.testing.assert_allclose(moved.feature_importances_, expected.feature_importances_, atol=1e-8)
    X[0, 1] = 1e12
    assert ActiveRelief(2).fit(X, y).get_support(indices=True).tolist() == [1, 4]


def test_any_coding_works_and_unlabelled_rows_are_left_out(rng):
    X, y = exclusive_or(rng)
    words = [None] * 100 + ["fraud" if label < 0 else "fine" for label in y[100:]]
    found, expected = ActiveRelief().fit(X, words), ActiveRelief().fit(X[100:], y[100:])
    np.testing.assert_array_equal(found.feature_importances_, expected.feature_importances_)
    with pytest.raises(ValueError, match="one class"):
        ActiveRelief().fit(X, np.ones(600))
    with pytest.raises(ValueError, match="continuous"):
        ActiveRelief().fit(X, X[:, 0])


def test_selects_by_name_from_a_raw_table_and_survives_saving(rng, tmp_path):
    X, y = exclusive_or(rng)
    frame = pd.DataFrame(X, columns=list("abcdef")).assign(b=np.where(X[:, 1] > 0, "up", "down"))
    ActiveRelief(2).fit(frame, y).save(tmp_path / "relief.osk")
    model = outskirts.load(tmp_path / "relief.osk")
    assert model.get_feature_names_out().tolist() == ["b", "e"]
    np.testing.assert_array_equal(model.transform(frame[list("fedcba")])[:, 1], X[:, 4])


def test_feeds_a_detector_in_a_pipeline(rng):
    X, y = exclusive_or(rng)
    pipeline = make_pipeline(ActiveRelief(2), outskirts.MicroClassifier()).fit(X, y)
    expected = outskirts.MicroClassifier().fit(X[:, [1, 4]], y).score_samples(X[:, [1, 4]])
    np.testing.assert_array_equal(pipeline.score_samples(X), expected)
