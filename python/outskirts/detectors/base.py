"""What every detector shares: it fits a pipeline, and hands each question on to it."""

from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from outskirts import _core
from outskirts._base.arrays import as_floats
from outskirts._base.native import UNWEIGHTED
from outskirts._base.parameters import fitted, parameter, with_parameters
from outskirts._base.rules import ANY, BOOLEAN, NONE, RATE, check, whole
from outskirts._base.types import Floats, Integers, Mask, Seed
from outskirts._storage.registry import require_fit
from outskirts.pipeline import FittedDetector, Pipeline, Reason, Verdict
from outskirts.tables.encoder import Encoder
from outskirts.tables.estimator import TableEstimator
from outskirts.tables.training import Training


class Fit(NamedTuple):
    """What a detector's `_fit` returns."""

    model: _core.Scorer
    scores: Floats
    held_out: Floats | None = None  # where `scores` are not out of sample already
    own_threshold: float | None = None  # holds until a false-alarm rate is given
    normal_weights: Floats | None = None  # how far each row counts as normal in calibration
    attributes: dict[str, Any] | None = None

    @property
    def out_of_sample(self) -> Floats:
        return self.scores if self.held_out is None else self.held_out


class Traits(NamedTuple):
    """What a method cannot do, by its nature. The contract tests hold it to all the rest."""

    bounded_score: bool = False  # the wildest row need not rank first
    dense_is_normal: bool = False  # a tight group is normal, however far off it is
    blind_along_main_axes: bool = False  # rows far out where the data varies most look normal
    flags_outrank_distance: bool = False  # rows like flagged ones rank above rows like none


@with_parameters
class OutlierDetector(TableEstimator):
    """A subclass declares its parameters and writes `_fit`."""

    uses_labels: ClassVar[bool] = False
    traits: ClassVar[Traits] = Traits()
    _fits_on_clipped_rows = False  # whether `_fit` scores `training.clipped`, not `training.rows`
    _estimator_kind = "outlier_detector"

    false_alarm_rate: float | None = parameter(RATE | NONE, default=0.01)
    scale: bool = parameter(BOOLEAN, default=True)
    random_state: Seed = parameter(ANY, default=0)

    outlier_scores_: Floats = fitted()
    _held_out: Floats | None = fitted()
    _pipeline: Pipeline = fitted()

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from the rows of X.

        Parameters
        ----------
        X : array or table
            A frame, a dict of columns or a list of dicts has its columns' roles inferred.
        y : array, optional
            +1 normal, -1 outlier and NaN unlabelled. Methods that use no labels ignore it.

        Returns
        -------
        self
        """
        return self._fit_training(self._training(X, y if self.uses_labels else None))

    def fit_predict(self, X: Any, y: Any = None, **fit_params: Any) -> Integers:
        """Fit, then judge the training rows by `outlier_scores_`.

        Parameters
        ----------
        X, y, **fit_params
            As for `fit`.

        Returns
        -------
        ndarray
            +1 for a normal row, and -1 for an alarm.
        """
        snapshot = self.fit(X, y, **fit_params)._snapshot()
        return np.where(snapshot.outlier_scores_ > snapshot.threshold_, -1, 1)

    def outlier_score(self, X: Any) -> Floats:
        """Score new rows.

        Parameters
        ----------
        X : array or table
            A table's columns are matched by name.

        Returns
        -------
        ndarray
            Higher is more outlying.
        """
        return self._scored(X)[1]

    def score_samples(self, X: Any) -> Floats:
        """Minus `outlier_score(X)`: higher is more normal, as in scikit-learn."""
        return -self.outlier_score(X)

    def decision_function(self, X: Any) -> Floats:
        """`threshold_` less `outlier_score(X)`: negative for an alarm."""
        pipeline, scores = self._scored(X)
        return pipeline.threshold(self._rate()) - scores

    def predict(self, X: Any) -> Integers:
        """For each row of X, +1 for normal or -1 for an alarm: a score above `threshold_`."""
        return np.where(self.decision_function(X) < 0, -1, 1)

    def p_value(self, X: Any) -> Floats:
        """The chance that a normal row scores at least as high as each row of X."""
        pipeline, scores = self._scored(X)
        return pipeline.calibrator.p_values(scores, self._run())

    def p_value_of(self, scores: Any) -> Floats:
        """As `p_value`, for `scores` that are already computed."""
        calibrator, values = self._fitted().calibrator, as_floats(scores, "scores")
        return calibrator.p_values(values.ravel(), self._run()).reshape(np.shape(scores))[()]

    def select(self, X: Any, false_discovery_rate: float = 0.1) -> Mask:
        """Pick outliers so that few of those picked are normal (Benjamini-Hochberg).

        Parameters
        ----------
        X : array or table
        false_discovery_rate : float, default=0.1
            About this share at most of the picked rows are normal.

        Returns
        -------
        ndarray of bool
        """
        rate = false_discovery_rate
        check({"false_discovery_rate": RATE}, false_discovery_rate=rate)
        pipeline, scores = self._scored(X)
        pipeline.warn_unless_reached("false_discovery_rate", rate, "Nothing can be selected.")
        picked = np.zeros(len(scores), bool)
        picked[pipeline.calibrator.discoveries(scores, rate, self._run())] = True
        return picked

    def score_one(self, row: Any) -> Verdict:
        """Judge one row, in as little time as possible.

        Parameters
        ----------
        row : dict, Series, named tuple or list
            Cells that have names are matched by them. None is a blank.

        Returns
        -------
        Verdict
            The score, its p-value, and whether it raises an alarm.
        """
        pipeline, rows = self._encoded(row, is_one=True)
        score = float(pipeline.detector.score(rows, self._run())[0])
        is_alarm = score > pipeline.threshold(self._rate())
        return Verdict(score, pipeline.calibrator.p_value(score), is_alarm)

    def explain(self, X: Any, top: int = 3) -> list[list[Reason]]:
        """Say which columns raise each row's score.

        Parameters
        ----------
        X : array or table
        top : int, default=3
            The most reasons for a row.

        Returns
        -------
        list of list of Reason
            For each row, the strongest first.
        """
        check({"top": whole(0)}, top=top)
        pipeline, rows = self._encoded(X)
        return pipeline.reasons(rows, top, self._run())

    @property
    def held_out_scores_(self) -> Floats:
        """The training rows' out-of-sample scores, which p-values and thresholds come from."""
        return self.outlier_scores_ if self._held_out is None else self._held_out

    @property
    def threshold_(self) -> float:
        """Scores above this raise an alarm. It follows `false_alarm_rate` without a refit."""
        return self._pipeline.threshold(self._rate())

    @property
    def offset_(self) -> float:
        """Minus `threshold_`, as in scikit-learn."""
        return -self.threshold_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self._takes_given
        return tags

    def _fit(self, training: Training) -> Fit:
        raise NotImplementedError

    def _scored_fit(self, training: Training) -> Fit:
        """A row that was clipped for fitting scores at least as high as it does as given."""
        fit = self._fit(training)
        if self._fits_on_clipped_rows:
            wild = training.clipped[1]
            as_given = fit.model.score(training.rows[wild], training.run)
            for scores in (fit.scores, fit.out_of_sample):
                scores[wild] = np.maximum(scores[wild], as_given)
        return fit

    def _fitted_detector(self, fit: Fit, training: Training) -> FittedDetector:
        return FittedDetector(training.scaling, fit.model, training.usual_values, fit.own_threshold)

    def _fit_training(self, training: Training) -> Self:
        fit = self._scored_fit(training)
        normal, follows = training.presumed_normal, hasattr(self, "partial_fit")
        calibrator = _core.validation.Calibrator(
            fit.out_of_sample[normal], _normal_weights(fit, training), follows, training.run
        )
        pipeline = Pipeline(training.encoder, self._fitted_detector(fit, training), calibrator)
        pipeline.threshold(self._rate())  # warns now if there are too few rows for it
        self._adopt(pipeline, fit)
        return self

    def _adopt(self, pipeline: Pipeline, fit: Fit) -> None:
        scores = {"outlier_scores_": fit.scores, "_held_out": fit.held_out}
        self._set_fitted(_pipeline=pipeline, **scores, **fit.attributes or {})

    @property
    def _encoder(self) -> Encoder:  # type: ignore[override]
        return self._pipeline.encoder

    def _fitted(self) -> Pipeline:
        self._require_fitted()
        return self._pipeline

    def _rate(self) -> float | None:
        if (rate := self.false_alarm_rate) is not None:
            check({"false_alarm_rate": RATE}, false_alarm_rate=rate)
        return rate

    def _encoded(self, X: Any, is_one: bool = False) -> tuple[Pipeline, Floats]:
        pipeline = self._fitted()
        encode = pipeline.encoder.encode_one if is_one else pipeline.encoder.encode
        return pipeline, encode(X, type(self).__name__)

    def _scored(self, X: Any) -> tuple[Pipeline, Floats]:
        pipeline, rows = self._encoded(X)
        return pipeline, pipeline.detector.score(rows, self._run())

    def _check_loaded(self) -> None:
        has_scores = self.held_out_scores_.shape == (len(self.outlier_scores_),)
        require_fit(isinstance(self._pipeline, Pipeline), has_scores)


def _normal_weights(fit: Fit, training: Training) -> Floats:
    normal, weights = training.presumed_normal, UNWEIGHTED
    if training.weights.size:
        weights = training.weights[normal] / training.weights[normal].mean()
    if fit.normal_weights is not None:
        weights = fit.normal_weights[normal] * (weights if weights.size else 1)
    return weights
