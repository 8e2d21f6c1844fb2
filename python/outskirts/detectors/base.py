"""What every detector shares: fitting steps, scores, thresholds, p-values and explanations."""

from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from outskirts import _core
from outskirts._calibration import Calibration, benjamini_hochberg
from outskirts._estimator import Estimator
from outskirts._native import Floats, Integers, Seed
from outskirts._parameters import NONE, RATE, SEQUENCE, Rule, check
from outskirts._training import Training, filled

# Enough for a rate of one in a million, and it bounds the sorting and the model's size.
_MOST_CALIBRATION_ROWS = 2_000_000


class Fit(NamedTuple):
    """What a detector's `_fit` returns."""

    model: _core.Scorer
    scores: Floats
    held_out: Floats | None = None  # where `scores` are not out of sample already
    own_threshold: float | None = None  # holds until a false-alarm rate is given
    normal_weights: Floats | None = None  # how far each row counts as normal in calibration
    attributes: dict[str, Any] | None = None


class FittedState(NamedTuple):
    """All that scoring reads. It is replaced whole, so threads never see a mixture."""

    model: _core.Scorer
    preparation: "_core.features.Preparation"
    fill: Floats | None
    calibration: Calibration
    own_threshold: float | None
    usual_values: Floats


class Verdict(NamedTuple):
    score: float
    p_value: float
    outlier: bool


class Reason(NamedTuple):
    """A column that raises a row's score by `effect`. `low` to `high` is its usual range."""

    column: int
    name: str
    value: float
    low: float
    high: float
    effect: float


class OutlierDetector(Estimator):
    """A subclass stores its constructor's arguments, lists their `_rules` and writes `_fit`."""

    uses_labels: ClassVar[bool] = False
    _estimator_kind = "outlier_detector"
    _rules: ClassVar[dict[str, Rule]] = {
        "false_alarm_rate": RATE | NONE,
        "categorical": SEQUENCE | NONE,
    }
    _takes_categories: ClassVar[bool] = False
    _takes_missing: ClassVar[bool] = False

    scale: bool
    false_alarm_rate: float | None
    random_state: Seed
    outlier_scores_: Floats
    _held_out: Floats | None
    _state: FittedState

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from the rows of X. Labels are +1 normal, -1 outlier and NaN unlabelled."""
        return self._fit_training(self._training(X, y))

    def fit_predict(self, X: Any, y: Any = None, **fit_params: Any) -> Integers:
        """Fit, then judge the training rows by `outlier_scores_`: +1 normal, -1 outlier."""
        self.fit(X, y, **fit_params)
        return np.where(self.outlier_scores_ > self.threshold_, -1, 1)

    def outlier_score(self, X: Any) -> Floats:
        """Higher is more outlying."""
        return self._scored(X)[0]

    def score_samples(self, X: Any) -> Floats:
        """Higher is more normal, as in scikit-learn."""
        return -self.outlier_score(X)

    def decision_function(self, X: Any) -> Floats:
        """Negative for outliers."""
        scores, state = self._scored(X)
        return self._threshold(state) - scores

    def predict(self, X: Any) -> Integers:
        """+1 normal, -1 outlier. Equal rows are never split: a score on the threshold is normal."""
        return np.where(self.decision_function(X) < 0, -1, 1)

    def p_value(self, X: Any) -> Floats:
        """The chance that a normal row scores at least as high as each row of X."""
        scores, state = self._scored(X)
        return state.calibration.p_value(scores)

    def p_value_of(self, scores: Any) -> Floats:
        """The same, for scores that are already computed."""
        self._require_fitted()
        return self._state.calibration.p_value(scores)

    def select(self, X: Any, false_discovery_rate: float = 0.1) -> Any:
        """A mask of outliers, of which about this share at most are normal (Benjamini-Hochberg)."""
        check({"false_discovery_rate": RATE}, false_discovery_rate=false_discovery_rate)
        p_values = self.p_value(X)
        self._state.calibration.warn_if_too_few(
            "false_discovery_rate", false_discovery_rate, "Nothing can be selected."
        )
        return benjamini_hochberg(p_values, false_discovery_rate)

    def score_one(self, row: Any) -> Verdict:
        """Judge one row: a dict by column name, or a list of numbers."""
        self._require_fitted()
        scores, state = self._scored(self._columns.row_of(row, type(self).__name__))
        score = float(scores[0])
        p_value = float(state.calibration.p_value(score))
        return Verdict(score, p_value, score > self._threshold(state))

    def explain(self, X: Any, top: int = 3) -> list[list[Reason]]:
        """For each row, up to `top` columns that raise its score, strongest first."""
        rows, state = self._rows(X), self._state
        low, typical, high = state.usual_values
        effects = _core.features.column_effects(
            state.preparation, state.model, filled(rows, state.fill), typical, self._run()
        )
        strongest = np.argsort(-effects, axis=1, kind="stable")[:, :top].tolist()
        return [
            [
                Reason(
                    c, self._columns.name_of(c), *map(float, (row[c], low[c], high[c], effect[c]))
                )
                for c in columns
                if effect[c] > 0
            ]
            for row, effect, columns in zip(rows, effects, strongest, strict=True)
        ]

    @property
    def held_out_scores_(self) -> Floats:
        """The training rows' out-of-sample scores, which p-values and thresholds come from."""
        return self.outlier_scores_ if self._held_out is None else self._held_out

    @property
    def threshold_(self) -> float:
        """Scores above this are outliers. It follows `false_alarm_rate` without a refit."""
        return self._threshold(self._state)

    @property
    def offset_(self) -> float:
        return -self.threshold_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self._takes_missing
        return tags

    def _fit(self, training: Training) -> Fit:
        raise NotImplementedError

    def _fits_on_clipped_rows(self) -> bool:
        """Whether `_fit` uses `training.clipped`. The clipped rows are then scored as given."""
        return False

    def _training(self, X: Any, y: Any, sample_weight: Any = None) -> Training:
        self._check_parameters()
        return Training(
            X,
            y if self.uses_labels else None,
            sample_weight,
            scale=self.scale,
            run=self._run(),
            random_state=self.random_state,
            categorical=getattr(self, "categorical", None),
            takes_categories=self._takes_categories,
            takes_missing=self._takes_missing,
            clips_later=hasattr(self, "partial_fit"),
        )

    def _fit_training(self, training: Training) -> Self:
        fit = self._fit(training)
        if self._fits_on_clipped_rows():
            wild = training.clipped[1]
            as_given = fit.model.score(training.rows[wild], training.run)
            fit.scores[wild] = as_given
            if fit.held_out is not None:
                fit.held_out[wild] = np.maximum(fit.held_out[wild], as_given)
        state = FittedState(
            fit.model,
            training.preparation,
            training.fill,
            _calibrate(fit, training),
            fit.own_threshold,
            training.usual_values,
        )
        self._threshold(state)
        self._set_fitted(
            _columns=training.columns,
            _state=state,
            _held_out=fit.held_out,
            outlier_scores_=fit.scores,
            **fit.attributes or {},
        )
        return self

    def _scored(self, X: Any) -> tuple[Floats, FittedState]:
        rows, state = self._rows(X), self._state
        return state.preparation.score(state.model, filled(rows, state.fill), self._run()), state

    def _threshold(self, state: FittedState) -> float:
        rate = self.false_alarm_rate
        if rate is None:
            if state.own_threshold is not None:
                return state.own_threshold
            rate = 0.01
        check({"false_alarm_rate": RATE}, false_alarm_rate=rate)
        state.calibration.warn_if_too_few(
            "false_alarm_rate", rate, "Only rows that score above all of them are flagged."
        )
        return state.calibration.threshold(rate)

    def _check_loaded(self) -> None:
        super()._check_loaded()
        state, count = self._state, self._columns.count
        scores, p_values = state.calibration
        shapes = (state.usual_values.shape, p_values.shape, state.preparation.columns)
        if (
            shapes != ((3, count), (len(scores) + 1,), count)
            or scores.shape != (max(len(scores), 1),)
            or len(state.preparation.sources) != state.model.columns
            or (state.fill is not None and state.fill.shape != (count,))
            or not isinstance(state.own_threshold, float | None)
            or self.held_out_scores_.shape != (len(self.outlier_scores_),)
        ):
            raise ValueError("its parts do not fit together")


def _calibrate(fit: Fit, training: Training) -> Calibration:
    normal = training.presumed_normal
    if len(normal) > _MOST_CALIBRATION_ROWS:
        share = _MOST_CALIBRATION_ROWS / len(normal)
        normal = normal[np.random.default_rng(0).random(len(normal), np.float32) < share]
    scores = fit.scores if fit.held_out is None else fit.held_out
    weights = None
    if training.weights.size:
        weights = training.weights[normal] / training.weights[normal].mean()
    if fit.normal_weights is not None:
        weights = fit.normal_weights[normal] * (1 if weights is None else weights)
    return Calibration.of(scores[normal], weights)
