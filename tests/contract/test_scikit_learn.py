import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.base import clone, is_outlier_detector
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import outskirts
from estimators import DETECTORS, FITTABLE, each, labelled_rows, output_of
from outskirts.features import ActiveRelief

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def recode(y):
    """scikit-learn's checks pass class numbers; call the highest of three or more an outlier."""
    if y is None:
        return None
    y = np.real(np.asarray(y)).astype(float)
    return np.where(y >= 2, -1.0, 1.0)


def _recoding(kind):
    if "sample_weight" in kind.fit.__code__.co_varnames:

        def fit(self, X, y=None, sample_weight=None):
            return kind.fit(self, X, recode(y), sample_weight)
    else:

        def fit(self, X, y=None):
            return kind.fit(self, X, recode(y))

    return type(kind.__name__, (kind,), {"fit": fit, "__reduce__": _reduce})


def _reduce(model):
    return _rebuild, (type(model).__mro__[1], model.__getstate__())


def _rebuild(kind, state):
    model = _recoding(kind)()
    vars(model).update(state)
    return model


@each(FITTABLE)
def test_check_estimator(kind):
    expected = {}
    if issubclass(kind, tuple(DETECTORS)):
        X, y = labelled_rows()
        model = kind().fit(X, y)
        if not np.allclose(model.outlier_scores_, model.outlier_score(X)):
            expected["check_outliers_fit_predict"] = "training scores leave the row out"
    if kind is outskirts.SoftSVDD:
        reason = "likelihoods count rows, not their weights"
        expected["check_sample_weight_equivalence_on_dense_data"] = reason
    if kind is outskirts.Detector:
        reason = "the check shuffles the rows, which changes the random draws"
        expected["check_sample_weight_equivalence_on_dense_data"] = reason
    tested = _recoding(kind) if getattr(kind, "uses_labels", False) else kind
    results = check_estimator(tested(), expected_failed_checks=expected, on_fail=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert not failed
    assert sum(r["status"] == "passed" for r in results) > 30


@each(FITTABLE)
def test_clone_and_pickle_give_the_same_results(kind):
    X, y = labelled_rows()
    model = kind().fit(X, y)
    expected = output_of(model, X)
    np.testing.assert_array_equal(output_of(pickle.loads(pickle.dumps(model)), X), expected)
    np.testing.assert_array_equal(output_of(clone(model).fit(X, y), X), expected)


@each(DETECTORS)
def test_works_in_a_pipeline_and_a_grid_search(kind):
    # Each outlier leaves the main axis, in a direction of its own, so every method can see it.
    rng, y = np.random.default_rng(0), np.tile([-1.0, *[1.0] * 49], 12)
    X = 0.2 * rng.normal(size=(600, 4)) + rng.normal(size=(600, 1))
    X[y == -1] += 2 + rng.choice([-1, 1], (12, 1)) * 2 * (np.eye(4)[np.arange(12) % 4] - 0.25)
    pipeline = make_pipeline(StandardScaler(), kind())
    assert is_outlier_detector(pipeline)
    grid = {f"{kind.__name__.lower()}__false_alarm_rate": [0.02, 0.1]}
    search = GridSearchCV(
        pipeline, grid, scoring="roc_auc", cv=StratifiedKFold(2), error_score="raise"
    )
    search.fit(X, y)
    direct = clone(pipeline).set_params(**search.best_params_).fit(X, y)
    np.testing.assert_array_equal(search.predict(X), direct.predict(X))
    assert search.best_score_ > 0.9


@pytest.mark.parametrize("wanted", [None, True, False])
def test_metadata_routing_passes_weights_unless_told_not_to(wanted, rng, tmp_path):
    (X, y), weights = labelled_rows(), rng.uniform(0, 1, 300) ** 4
    with config_context(enable_metadata_routing=True):
        model = outskirts.SVDD()
        model = model if wanted is None else clone(model.set_fit_request(sample_weight=wanted))
        scaler = StandardScaler().set_fit_request(sample_weight=True)
        make_pipeline(scaler, model).fit(X, y, sample_weight=weights)
    expected = outskirts.SVDD().fit(scaler.transform(X), y, None if wanted is False else weights)
    np.testing.assert_array_equal(model.outlier_scores_, expected.outlier_scores_)
    model.save(tmp_path / "routed.osk")


def test_set_output_gives_a_frame_with_the_kept_names_and_the_index():
    X, y = labelled_rows()
    frame = pd.DataFrame(X, index=np.arange(300) * 2, columns=list("abcd"))
    pipeline = clone(
        make_pipeline(StandardScaler(), ActiveRelief(1)).set_output(transform="pandas")
    )
    kept = pipeline.fit_transform(frame, y)
    assert (list(kept), list(kept.index)) == (["a"], list(frame.index))
    with config_context(transform_output="polars"):
        assert ActiveRelief(1).fit_transform(frame, y).columns == ["a"]
