import pickle

import numpy as np
import pytest
from sklearn.base import clone, is_outlier_detector
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import outskirts
from estimators import DETECTORS, FITTABLE, each, labelled_rows, output_of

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
    X, y = labelled_rows()
    pipeline = make_pipeline(StandardScaler(), kind())
    assert is_outlier_detector(pipeline)
    grid = {f"{kind.__name__.lower()}__false_alarm_rate": [0.02, 0.1]}
    search = GridSearchCV(
        pipeline, grid, scoring="roc_auc", cv=StratifiedKFold(2), error_score="raise"
    )
    search.fit(X, y)
    direct = clone(pipeline).set_params(**search.best_params_).fit(X, y)
    np.testing.assert_array_equal(search.predict(X), direct.predict(X))
    # These outliers hold enough variance to become one of PCA's components.
    assert search.best_score_ > (0.4 if kind is outskirts.PCA else 0.5)
