import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

import outskirts
from outskirts.uncertain import DensityOutliers, UncertainArray
from reference import uncertain as reference

pytestmark = pytest.mark.filterwarnings("ignore:false_alarm_rate")


def measure(truth, rng, distribution="gaussian"):
    errors = np.exp(rng.uniform(np.log(0.03), np.log(3), truth.shape))
    values = reference.draw(UncertainArray(truth, errors, distribution), 1, rng)[0]
    return UncertainArray(values, errors, distribution)


def test_with_a_micro_cluster_per_row_it_is_the_exact_left_out_density(rng):
    X = rng.normal(size=(60, 3)) + rng.normal(size=(60, 1))
    standard, margins = (X - X.mean(axis=0)) / X.std(axis=0), {}
    model = DensityOutliers().fit(X)
    for subspace in model.searched_subspaces_:
        part = standard[:, subspace]
        terms = reference.kernel_terms(part, part, 0)
        logs = np.log((terms * (1 - np.eye(60))).sum(axis=1) / 59)
        margins[subspace] = (np.quantile(logs, 0.05) - logs) / np.sqrt(len(subspace))
        expected = terms.mean(axis=1) / np.exp(np.quantile(logs, 0.05))
        np.testing.assert_allclose(model.relative_density(X, subspace), expected, rtol=1e-7)
    assert len(margins) == 7
    table = np.array(list(margins.values()))
    assert model.subspaces_ == [list(margins)[best] for best in table.argmax(axis=0)]
    np.testing.assert_array_equal(model.eta_probabilities_, table.max(axis=0) <= 0)
    np.testing.assert_array_equal(np.argsort(model.outlier_scores_), np.argsort(table.max(axis=0)))


def test_micro_clusters_stay_close_to_the_exact_density(rng):
    X = rng.normal(size=(2000, 2)) + 4 * (rng.random((2000, 1)) < 0.3)
    standard = (X - X.mean(axis=0)) / X.std(axis=0)
    exact = reference.kernel_terms(standard[:300], standard, 0).mean(axis=1)
    ratios = np.log(DensityOutliers().fit(X).relative_density(X[:300], (0, 1)) / exact)
    assert ratios.std() < 0.1


@pytest.mark.parametrize(("n_draws", "tolerance"), [(32, 0.15), (4096, 0.02)])
def test_probabilities_match_monte_carlo(n_draws, tolerance, rng):
    X = rng.normal(size=(500, 3)) + rng.normal(size=(500, 1))
    model, centres, spreads = DensityOutliers(n_draws=n_draws).fit(X), X.mean(axis=0), X.std(axis=0)
    rows = UncertainArray(1.7 * rng.normal(size=(25, 3)), rng.uniform(0, 1, (25, 3)))
    means, deviations = reference.beliefs(rows.values, rows.errors, centres, spreads)
    worlds = centres + spreads * reference.draw(UncertainArray(means, deviations), 10_000, rng)
    expected = [
        np.mean(model.relative_density(worlds[:, row], subspace) >= 1)
        for row, subspace in enumerate(model.subspaces(rows))
    ]
    assert np.std(expected) > 0.2
    np.testing.assert_allclose(model.eta_probability(rows), expected, atol=tolerance)


def test_rows_are_ranked_by_probability_and_ties_are_broken(rng):
    model = DensityOutliers().fit(measure(rng.normal(size=(1000, 4)), rng))
    assert (np.diff(model.eta_probabilities_[np.argsort(model.outlier_scores_)]) <= 0).all()
    assert len(set(model.outlier_scores_)) == 1000


@pytest.mark.parametrize("distribution", ["gaussian", "uniform"])
def test_a_vague_far_value_is_weaker_evidence_than_a_precise_near_one(distribution, rng):
    model = DensityOutliers().fit(UncertainArray(rng.normal(size=(1000, 3)), 0.05, distribution))
    values = [[12, 0, 0], [5, 0, 0], [0, 0, 0], [200, 0, 0]]
    errors = [[15, 0, 0], [0.05, 0, 0], [1e6] * 3, [15, 0, 0]]
    rows = UncertainArray(values, errors, distribution)
    assert model.predict(rows).tolist() == [1, -1, 1, -1]
    assert model.predict(values).tolist() == [-1, -1, 1, -1]


@pytest.mark.parametrize("columns", [5, 40])
def test_it_names_and_explains_the_columns_in_which_a_row_stands_out(columns, rng):
    X = rng.normal(size=(1500, columns))
    X[:, 3] = X[:, 1] + 0.15 * X[:, 3]
    X[0, [1, 3]], X[1, 2], X[:2, 4] = [1.6, -1.6], 7, 30
    errors = np.full(X.shape, 0.02)
    errors[:2, 4] = 40
    rows = UncertainArray(pd.DataFrame(X).add_prefix("c"), errors)
    model = DensityOutliers().fit(rows)
    assert set(np.argsort(-model.outlier_scores_)[:2]) == {0, 1}
    assert model.subspaces_[:2] == [("c1", "c3"), ("c2",)]
    first, second = model.explain(rows[:2], top=2)
    assert {reason.name for reason in first} == {"c1", "c3"}
    assert (second[0].name, second[0].value) == ("c2", 7)
    assert "c4" not in [reason.name for reason in second]


@pytest.mark.parametrize("distribution", ["gaussian", "uniform"])
@pytest.mark.parametrize("rate", [0.02, 0.2])
def test_the_false_alarm_rate_holds_on_fresh_rows(distribution, rate, rng):
    train, fresh = (measure(rng.standard_t(5, (3000, 4)), rng, distribution) for _ in range(2))
    share = np.mean(DensityOutliers(false_alarm_rate=rate).fit(train).predict(fresh) == -1)
    assert share == pytest.approx(rate, abs=3 * np.sqrt(2 * rate / 3000))


def test_error_bars_improve_the_ranking(rng):
    truth = rng.normal(size=(1000, 5))
    truth[:50, :2] += 3
    rows, y = measure(truth, rng), np.arange(1000) < 50
    aware, blind = (DensityOutliers().fit(X).outlier_scores_ for X in (rows, rows.values))
    assert roc_auc_score(y, aware) > roc_auc_score(y, blind) + 0.1


@pytest.mark.parametrize("scale", [True, False])
def test_units_offsets_threads_and_batches_change_nothing(scale, rng):
    rows, units = measure(rng.normal(size=(600, 3)), rng), np.array([1e-7, 1, 1e9])
    moved = UncertainArray((rows.values + 1000) * units, rows.errors * units)
    one, other = DensityOutliers(n_jobs=1).fit(rows), DensityOutliers(scale=scale).fit(moved)
    np.testing.assert_allclose(other.outlier_scores_, one.outlier_scores_, atol=1e-6)
    five = DensityOutliers(n_jobs=5).fit(rows)
    np.testing.assert_array_equal(five.outlier_scores_, one.outlier_scores_)
    assert [one.score_one(row).score for row in rows[:9]] == list(five.outlier_score(rows)[:9])


def test_a_few_enormous_errors_leave_the_other_rows_in_order(rng):
    X, errors = rng.normal(size=(800, 3)), np.full((800, 3), 0.05)
    before = DensityOutliers().fit(UncertainArray(X, errors)).outlier_scores_
    errors[:120, 0] = 1e9
    X[:120, 0] = 1e9 * rng.normal(size=120)
    after = DensityOutliers().fit(UncertainArray(X, errors)).outlier_scores_
    assert spearmanr(before[120:], after[120:]).statistic > 0.9


def test_a_model_survives_saving_and_matches_columns_by_name(rng, tmp_path):
    plain = measure(rng.normal(size=(300, 3)), rng, "uniform")
    rows = UncertainArray(pd.DataFrame(plain.values, columns=list("abc")), plain.errors, "uniform")
    model = DensityOutliers().fit(rows)
    model.save(tmp_path / "model")
    for copy in (outskirts.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(copy.p_value(rows[:, ::-1]), model.p_value(plain))
        assert copy.subspaces_ == model.subspaces_
    with pytest.raises(ValueError, match='no column "c"'):
        model.predict(rows[:, :2])


def test_error_columns_give_what_an_uncertain_array_gives(rng):
    rows = measure(rng.normal(size=(300, 2)), rng)
    frame = pd.DataFrame(np.c_[rows.errors, rows.values], columns=["a_err", "b_err", "a", "b"])
    paired, direct = DensityOutliers(errors="{}_err").fit(frame), DensityOutliers().fit(rows)
    np.testing.assert_allclose(paired.outlier_scores_, direct.outlier_scores_)
    assert paired.score_one(frame.iloc[5].to_dict()) == pytest.approx(direct.score_one(rows[5]))
    assert {reason.name for reasons in paired.explain(frame) for reason in reasons} == {"a", "b"}
    for X, pattern, message in [
        (frame, "sig_{}", "pairs no columns"),
        (frame.assign(b_err=-9), "{}_err", "'b_err' holds -9"),
        (frame.to_numpy(), "{}_err", "no names"),
        (rows, "{}_err", "its own errors"),
    ]:
        with pytest.raises(ValueError, match=message):
            DensityOutliers(errors=pattern).fit(X)
