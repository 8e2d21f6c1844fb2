"""The default detector."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, Self, cast

import numpy as np

from outskirts import _core
from outskirts._base.parameters import fitted, parameter
from outskirts._base.rules import NONE, SEQUENCE
from outskirts._base.types import Floats, Integers
from outskirts._storage.registry import estimator, require_fit
from outskirts.detectors.base import Fit, OutlierDetector
from outskirts.tables.training import Training


class SuspectLabels(NamedTuple):
    """Training rows whose labels are more likely wrong than right, the most doubtful first.

    Attributes
    ----------
    wrong_flags, missed_outliers : ndarray of int
        Positions of flagged rows that look normal, and of other rows that look like outliers.
    wrong_flag_rate : float
        The estimated share of flagged rows that are normal.
    missed_rate : float
        The estimated share of outliers that are not flagged.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(500, 4))
    >>> X[:20] += 5
    >>> y = np.where(np.arange(500) < 18, -1, 1)
    >>> sorted(outskirts.Detector().fit(X, y).suspect_labels().missed_outliers.tolist())
    [18, 19]
    """

    wrong_flags: Integers
    missed_outliers: Integers
    wrong_flag_rate: float
    missed_rate: float


@estimator
class Detector(OutlierDetector):
    """Uses the labels, doubts them, and still catches kinds of outlier that nobody has flagged.

    It weighs members that learn from flagged and cleared rows, members that describe the rest, and
    checks of single values. It needs no tuning. Labels are optional, and cells may be missing.

    Parameters
    ----------
    categorical : list of int or str, optional
        The columns that hold category codes. A table's words are categories in any case.
    false_alarm_rate : float, default=0.01
        The share of normal rows that raise an alarm. It can change after `fit`.
    scale : bool, default=True
        Standardise the columns, leaving wild cells out of the mean and the deviation.
    random_state : int, NumPy generator or None, default=0
        None takes a fresh seed.
    n_jobs : int, optional
        Threads; by default all that the process may use. Results do not depend on it.
    progress : callable, optional
        Called with a stage's name and the fraction done. Returning False raises `Cancelled`.

    Attributes
    ----------
    outlier_proba_ : ndarray
        Each training row's probability of being an outlier, given its cells and its label.
    relevances_ : ndarray
        Each column's share in telling the flagged rows from the others.
    outlier_scores_ : ndarray
        The training rows' scores, each without the help of its own label or its copies.
    held_out_scores_ : ndarray
        Their out-of-sample scores, from which p-values come.
    threshold_, offset_ : float
        Scores above the threshold raise an alarm. The offset is its negative.
    n_features_in_ : int
        The number of features.
    feature_names_in_, schema_
        After fitting on a table, the features' names and the columns' roles.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(500, 4))
    >>> X[:20] += 5
    >>> y = np.full(500, np.nan)
    >>> y[[*range(15), 100]] = -1  # five outliers are missed, and one flag is wrong
    >>> model = outskirts.Detector().fit(X, y)
    >>> model.predict([[5, 5, 5, 5], [0, 0, 0, 0]]).tolist()
    [-1, 1]
    >>> model.suspect_labels().wrong_flags.tolist()
    [100]
    """

    uses_labels = True
    _takes_given = True
    _without: ClassVar[tuple[str, ...]] = ()  # the members that an ablation leaves out

    categorical: Sequence[int | str] | None = parameter(SEQUENCE | NONE, default=None)

    outlier_proba_: Floats = fitted()
    relevances_: Floats = fitted()
    _flagged: Integers = fitted()

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn from the rows of X.

        Parameters
        ----------
        X : array or table
            A frame, a dict of columns or a list of dicts has its columns' roles inferred.
        y : array, optional
            -1 for a flagged row, +1 for one that was cleared as normal, and NaN for the rest.
        sample_weight : array, optional
            A row counts as this many copies of itself, and with 0 as if it were absent.

        Returns
        -------
        self
        """
        return self._fit_training(self._training(X, y, sample_weight))

    def suspect_labels(self) -> SuspectLabels:
        """Flags that are probably wrong, probable outliers that were missed, and both rates."""
        snapshot = self._snapshot()
        proba = snapshot.outlier_proba_
        flagged = np.zeros(len(proba), bool)
        flagged[snapshot._flagged] = True
        doubt = np.where(flagged, 1 - proba, proba)

        def ranked(among: Any, tie_breaks: Floats) -> Integers:
            rows = np.flatnonzero(among & (doubt > 0.5))
            return rows[np.lexsort((tie_breaks[rows], -doubt[rows]))]

        return SuspectLabels(
            ranked(flagged, snapshot.outlier_scores_),
            ranked(~flagged, -snapshot.outlier_scores_),
            float(doubt[flagged].sum() / max(flagged.sum(), 1)),
            float(doubt[~flagged].sum() / (proba.sum() or 1)),
        )

    def member_scores(self, X: Any) -> dict[str, Floats]:
        """The part of `outlier_score(X)` from each member in use; the parts add up to it."""
        pipeline, rows = self._encoded(X)
        scaled = pipeline.detector.scaling.transform(rows, self._run())
        return cast(_core.ensemble.Ensemble, pipeline.detector.model).contributions(
            scaled, self._run()
        )

    def _fit(self, training: Training) -> Fit:
        labels = training.flagged, training.called_normal, training.weights
        model, scores, relevances = _core.ensemble.fit(
            training.given,
            *labels,
            training.encoder.categorical,
            training.scale,
            training.seed,
            list(self._without),
            training.run,
        )
        proba, normal_weights = _core.likelihood.audit_labels(scores, *labels, training.run)
        attributes = {
            "outlier_proba_": proba,
            "relevances_": relevances,
            "_flagged": training.flagged,
        }
        # Missed outliers among the calibration rows would raise the threshold, at a cost in recall.
        return Fit(model, scores, normal_weights=normal_weights, attributes=attributes)

    def _check_loaded(self) -> None:
        super()._check_loaded()
        count = len(self.outlier_scores_)
        are_rows = (
            self._flagged.dtype.kind == "i" and np.isin(self._flagged, np.arange(count)).all()
        )
        require_fit(self.outlier_proba_.shape == (count,), are_rows)
