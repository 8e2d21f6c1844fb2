"""The default detector."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Self, cast

import numpy as np

from outskirts import _core
from outskirts._audit import Audited, Certainty, SuspectLabels, suspects_of
from outskirts._base.parameters import fitted, parameter
from outskirts._base.rules import NONE, SEQUENCE
from outskirts._base.types import Floats, Integers
from outskirts._storage.registry import estimator, require_fit
from outskirts.detectors.base import OutlierDetector
from outskirts.detectors.fit import Fit
from outskirts.tables.training import Training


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
    _taking = "uses"
    _without: ClassVar[tuple[str, ...]] = ()  # the members that an ablation leaves out

    categorical: Sequence[int | str] | None = parameter(SEQUENCE | NONE, default=None)

    outlier_proba_: Floats = fitted()
    relevances_: Floats = fitted()
    _flagged: Integers = fitted()
    _certainty: Certainty = fitted()

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None) -> Self:
        """Learn from the rows of X.

        Parameters
        ----------
        X : array or table
            A frame, a dict of columns or a list of dicts has its columns' roles inferred.
        y : array, optional
            -1 for a flagged row, +1 for one that was cleared as normal, and NaN for the rest.
        sample_weight : array, optional
            A row counts as this many copies of itself, and with 0 as if it were absent.
        groups : array, optional
            Equal for rows that belong together, such as one card's. The false-alarm rate then holds
            for new groups. Copies and series are noticed without it.

        Returns
        -------
        self
        """
        return self._fit_training(self._training(X, y, sample_weight, groups))

    def suspect_labels(self) -> SuspectLabels:
        """Flags that are probably wrong, probable outliers that were missed, and both rates."""
        fit = self._snapshot()
        return suspects_of(fit.outlier_proba_, fit.outlier_scores_, fit._flagged, fit._certainty)

    def member_scores(self, X: Any) -> dict[str, Floats]:
        """The part of `outlier_score(X)` from each member in use; the parts add up to it."""
        (pipeline, rows), run = self._encoded(X), self._run()
        model = cast(_core.ensemble.Ensemble, pipeline.detector.model)
        parts = model.contributions(pipeline.detector.scaling.transform(rows, run), run)
        if pipeline.detector.floor or pipeline.seen_rows:
            parts["checks"] += pipeline.score(rows, run) - sum(parts.values())
        return parts

    def _fit(self, training: Training) -> Fit:
        uses = training.encoder.uses
        described = [at for at, use in enumerate(uses) if use.is_described]
        learned = [at for at, use in enumerate(uses) if use.is_learned]
        weights = [0 if use.is_described else use.weight for use in uses]  # or it would count twice
        model, scores, relevances = _core.ensemble.fit(
            training.given,
            training.flagged,
            training.called_normal,
            training.weights,
            training.dependence.groups,
            training.encoder.categorical,
            (described, learned, weights),
            training.scale,
            training.seed,
            list(self._without),
            training.run,
        )
        return Fit(model, scores, attributes={"relevances_": relevances})

    def _needs_refits(self, training: Training) -> bool:
        return False  # its own folds hold whole groups

    def _with_audit(self, fit: Fit, audit: Audited | None, training: Training) -> Fit:
        probabilities, _, certainty = audit or self._audited(fit, training)
        if training.hindsight is not None:
            # It bears out a flag, but says little of the unflagged rows at a cluster's edges.
            later = self._audited(fit.changed(partial(np.logaddexp, training.hindsight)), training)
            probabilities[training.flagged] = later.probabilities[training.flagged]
            certainty = replace(certainty, wrong_flag_range=later.certainty.wrong_flag_range)
        found = {"outlier_proba_": probabilities, "_certainty": certainty}
        own = fit.attributes or {}
        return fit._replace(attributes=own | found | {"_flagged": training.flagged})

    def _check_loaded(self) -> None:
        super()._check_loaded()
        count = len(self.outlier_scores_)
        are_rows = (
            self._flagged.dtype.kind == "i" and np.isin(self._flagged, np.arange(count)).all()
        )
        is_audited = isinstance(self._certainty, Certainty)
        require_fit(self.outlier_proba_.shape == (count,), are_rows, is_audited)
