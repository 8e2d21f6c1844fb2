"""What every detector shares: it fits a pipeline, and hands each question on to it."""

from dataclasses import replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from outskirts import _core
from outskirts._audit import Audited, audited
from outskirts._base.arrays import as_floats
from outskirts._base.parameters import fitted, parameter, with_parameters
from outskirts._base.rules import ANY, BOOLEAN, NONE, RATE, check, whole
from outskirts._base.types import Floats, Integers, Mask, Seed
from outskirts._drift import Drift, moved_columns
from outskirts._episodes import Stretches
from outskirts._reasons import explain_rows, worded
from outskirts._results import Episode
from outskirts._storage.registry import require_fit
from outskirts.detectors.calibration import calibrator_of, floor_of, within_reach
from outskirts.detectors.fit import Fit
from outskirts.detectors.refitting import refitted
from outskirts.pipeline import FittedDetector, Pipeline, Reason, Verdict
from outskirts.tables.encoder import Encoded, Encoder
from outskirts.tables.estimator import TableEstimator
from outskirts.tables.observing import observe
from outskirts.tables.training import Training
from outskirts.tables.transforms.base import Taking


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
    _taking: ClassVar[Taking] = "columns"

    false_alarm_rate: float | None = parameter(RATE | NONE, default=0.01)
    scale: bool = parameter(BOOLEAN, default=True)
    random_state: Seed = parameter(ANY, default=0)

    outlier_scores_: Floats = fitted()
    _held_out: Floats | None = fitted()
    _pipeline: Pipeline = fitted()

    def fit(self, X: Any, y: Any = None, *, groups: Any = None) -> Self:
        """Learn from the rows of X.

        Parameters
        ----------
        X : array or table
            A frame, a dict of columns or a list of dicts has its columns' roles inferred.
        y : array, optional
            +1 normal, -1 outlier and NaN unlabelled. Methods that use no labels ignore it.
        groups : array, optional
            Equal for rows that belong together, such as one card's. The false-alarm rate then holds
            for new groups. Copies and series are noticed without it.

        Returns
        -------
        self
        """
        return self._fit_training(self._training(X, y if self.uses_labels else None, None, groups))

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
        found = calibrator.p_values(values.ravel(), self._run())
        shaped: Floats = found.reshape(np.shape(scores))[()]
        return shaped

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
        score = float(pipeline.score(rows, self._run())[0])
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
        snapshot, run = self._snapshot(), self._run()
        if (schema := snapshot.schema_) is None or not snapshot._is_table(X):
            pipeline, rows = snapshot._encoded(X)
            return pipeline.reasons(rows, top, run)
        encoded, table = schema.encoded_with_table(X, type(self).__name__, run)
        rows = snapshot._encoded(encoded)[1]
        return worded(
            snapshot._pipeline.reasons(rows, top, run), snapshot._pipeline, encoded, table
        )

    def observe(self, X: Any) -> Self:
        """Add rows to the history, so that later rows are set against them.

        A row that it holds already counts once. A model without a history stays as it is.

        Parameters
        ----------
        X : table, or one row
            In any order. No label is read.

        Returns
        -------
        self
        """
        observe(self._fitted().encoder, X, None, False, type(self).__name__, self._run())
        return self

    def observe_labels(self, X: Any, y: Any = None) -> Self:
        """Add late verdicts to the history. Each counts from the label delay after its row.

        Parameters
        ----------
        X : table, or one row
            Rows that were observed, now with the label column. Any others are observed too.
        y : array, optional
            In place of that column: -1, +1 or NaN, as for `fit`. A blank changes no verdict.

        Returns
        -------
        self
        """
        observe(self._fitted().encoder, X, y, True, type(self).__name__, self._run())
        return self

    def episodes(self, X: Any) -> list[Episode]:
        """Group the alarms in a series into stretches, each of one machine.

        Parameters
        ----------
        X : table

        Returns
        -------
        list of Episode
            The highest score first. It is empty unless the model reads a series.
        """
        snapshot, run = self._snapshot(), self._run()
        schema, pipeline = snapshot.schema_, snapshot._pipeline
        if schema is None or schema.series is None:
            return []
        encoded, table = schema.encoded_with_table(X, type(self).__name__, run)
        scores = pipeline.score(encoded.rows, run)
        stretches = Stretches.of(encoded, table, scores > snapshot.threshold_)
        return stretches.episodes(
            scores, lambda rows: [e.text for e in explain_rows(pipeline, encoded, table, rows, run)]
        )

    def drift(self, X: Any) -> Drift:
        """Say how new rows differ from the training rows.

        Parameters
        ----------
        X : array or table
            A few hundred rows show a shift of half a deviation.

        Returns
        -------
        Drift
            The columns that have moved, and the share of alarms beside the rate asked.
        """
        snapshot, run = self._snapshot(), self._run()
        pipeline, rows = snapshot._encoded(X)
        alarms, moved = (
            pipeline.score(rows, run) > snapshot.threshold_,
            moved_columns(pipeline, rows, run),
        )
        return Drift(list(moved), moved, float(alarms.mean()), snapshot._asked_rate(), len(rows))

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

    def _needs_refits(self, training: Training) -> bool:
        """Whether the out-of-sample scores of `_fit` are biased, so that folds must give them."""
        # A row also has a part in the columns' spreads, which lowers its score by about
        # √columns / count of the scores' deviation. Only refitting takes that out.
        count, columns = training.rows.shape
        return count < max(100, 20 * columns**0.5) or training.dependence.matters

    def _audited(self, fit: Fit, training: Training) -> Audited:
        labels = training.flagged, training.called_normal, training.weights
        return audited(fit.out_of_sample, *labels, training.dependence.groups, training.run)

    def _with_audit(self, fit: Fit, audit: Audited | None, training: Training) -> Fit:
        """The final fit. `audit` is None if there was none of its scores."""
        return fit

    def _fit_training(self, training: Training) -> Self:
        fit, run = self._scored_fit(training), training.run
        detector, encoder = self._fitted_detector(fit, training), training.encoder
        if self._needs_refits(training):
            fit = within_reach(refitted(fit, self._fit, training), detector, run)
        audit = self._audited(fit, training) if training.flagged.size else None
        calibrator = calibrator_of(fit, detector, training, audit, hasattr(self, "partial_fit"))
        if (floor := floor_of(fit, training, calibrator)) is not None:
            fit, audit = fit.changed(lambda own: floor.raised(training.encoded, own, run)), None
        shares = _core.validation.ColumnShares(
            training.encoded, encoder.categorical, encoder.unwatched, run
        )
        pipeline = Pipeline(encoder, replace(detector, floor=floor), calibrator, shares)
        pipeline.threshold(self._rate())  # warns now if there are too few rows for it
        self._adopt(pipeline, self._with_audit(fit, audit, training))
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

    def _asked_rate(self) -> float:
        """The false-alarm rate, also under a method's own rule."""
        return self._rate() or self._pipeline.calibrator.p_value(self.threshold_)

    def _encoded(self, X: Any, is_one: bool = False) -> tuple[Pipeline, Floats]:
        pipeline = self._fitted()
        encoder, owner = pipeline.encoder, type(self).__name__
        rows = encoder.encode_one(X, owner) if is_one else encoder.encode(X, owner, self._run())
        return pipeline, rows

    def _is_table(self, X: Any) -> bool:
        """Whether the schema reads X, if there is one."""
        return not isinstance(X, Encoded)

    def _scored(self, X: Any) -> tuple[Pipeline, Floats]:
        pipeline, rows = self._encoded(X)
        return pipeline, pipeline.score(rows, self._run())

    def _check_loaded(self) -> None:
        has_scores = self.held_out_scores_.shape == (len(self.outlier_scores_),)
        require_fit(isinstance(self._pipeline, Pipeline), has_scores)
