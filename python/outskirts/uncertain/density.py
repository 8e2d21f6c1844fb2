"""Density-based outliers among values with error bars."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from outskirts import _core
from outskirts._base.parameters import fitted, parameter
from outskirts._base.rules import NONE, RATE, whole
from outskirts._base.types import Floats, Integers
from outskirts._storage.registry import estimator, fields_of, require_fit
from outskirts.detectors.base import OutlierDetector, Traits
from outskirts.detectors.fit import Fit
from outskirts.pipeline import FittedDetector, Pipeline
from outskirts.tables.encoder import Encoded
from outskirts.tables.training import Training
from outskirts.uncertain.array import Measured, UncertainArray
from outskirts.uncertain.measured import MeasuredDetector, prepared
from outskirts.uncertain.pairing import PATTERN, error_columns, require_valid_errors

type Subspace = tuple[int | str, ...]


class _MeasuredTraining(Training):
    def __init__(self, X: Any, pattern: str | None, **settings: Any) -> None:
        is_uncertain = isinstance(X, UncertainArray)
        if is_uncertain and pattern is not None:
            raise ValueError("An UncertainArray brings its own errors. Set errors=None.")
        super().__init__(Encoded(X.values, X._encoder()) if is_uncertain else X, **settings)
        self.pairing = error_columns(pattern, self.encoder)
        require_valid_errors(self.given, self.pairing, self.encoder)
        if is_uncertain:
            self.measured: Measured = X._measured()
        else:
            typical = self.usual_values[1]
            errors = _core.uncertain.paired_errors(self.given, self.pairing, typical, self.run)
            self.measured = self.given, errors, False
        if self.measured[1].any():  # an error bar may explain a wild value
            self.gross_rows = None

    def subset(self, kept: Integers) -> Training:
        part = cast(_MeasuredTraining, super().subset(kept))
        part.measured = self._measured_at(kept)
        return part

    def score_by(self, model: Any, part: Training, positions: Integers) -> Floats:
        measured = prepared(self._measured_at(positions), part.preparation, self.run)
        return cast(Floats, model.assess(measured, self.run)[0])

    def _measured_at(self, positions: Integers) -> Measured:
        values, errors, is_uniform = self.measured
        return values[positions], errors[positions], is_uniform


@estimator
class DensityOutliers(OutlierDetector):
    """Rows that, error bars allowed for, lie where the density is low in some few columns.

    `X` is an `UncertainArray`, plain numbers that are taken as exact, or a table whose error
    columns `errors` names. A (delta, eta)-outlier reaches the density `eta`, in some subspace, with
    a probability below `delta`. The score is 1 minus that probability, with ties broken by density.

    Parameters
    ----------
    delta : float, default=0.1
        The probability below which a row stands out.
    eta : float, default=0.05
        The density to reach, as a quantile of the training rows' own densities.
    errors : str, optional
        A pattern such as 'sig_{}', which makes column sig_x the Gaussian errors of column x.
    max_dimensions : int, default=3
        The most columns in a subspace.
    max_subspaces : int, default=64
        How many subspaces of each size above 1 are searched.
    n_micro_clusters : int, default=64
        The most summaries in a subspace's density.
    n_draws : int, default=32
        How many points stand for a row's error distribution.
    false_alarm_rate, scale, random_state, n_jobs, progress
        As in `outskirts.Detector`.

    Attributes
    ----------
    subspaces_ : list of tuple
        The columns in which each training row stands out most.
    eta_probabilities_ : ndarray
        Its probability of reaching the density there.
    searched_subspaces_ : list of tuple
        All the subspaces that were searched.
    outlier_scores_, held_out_scores_, threshold_, offset_, n_features_in_
        As in `outskirts.Detector`.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> from outskirts.uncertain import DensityOutliers, UncertainArray
    >>> model = DensityOutliers().fit(UncertainArray(X, 0.1))
    >>> model.predict(UncertainArray([[5, 0], [5, 0]], [[5, 0.1], [0.1, 0.1]])).tolist()
    [1, -1]
    """

    _taking = "none"
    traits = Traits(dense_is_normal=True)

    delta: float = parameter(RATE, default=0.1, kw_only=False)
    eta: float = parameter(RATE, default=0.05, kw_only=False)
    errors: str | None = parameter(PATTERN | NONE, default=None)
    max_dimensions: int = parameter(whole(1, 5), default=3)
    max_subspaces: int = parameter(whole(1, 10_000), default=64)
    n_micro_clusters: int = parameter(whole(1, 4096), default=64)
    n_draws: int = parameter(whole(1, 4096), default=32)

    eta_probabilities_: Floats = fitted()
    _subspace_of_row: Integers = fitted()

    @property
    def subspaces_(self) -> list[Subspace]:
        """Where each training row stands out most."""
        searched = self.searched_subspaces_
        return [searched[position] for position in self._subspace_of_row]

    @property
    def searched_subspaces_(self) -> list[Subspace]:
        """Each is a tuple of column names or, without names, of positions."""
        return _searched(self._pipeline)

    def subspaces(self, X: Any) -> list[Subspace]:
        """The columns in which each row of X stands out most."""
        pipeline, rows = self._encoded(X)
        searched = _searched(pipeline)
        return [searched[at] for at in _detector(pipeline).assess(rows, self._run())[1]]

    def eta_probability(self, X: Any) -> Floats:
        """Each row's probability of reaching the density eta, in the subspace named for it."""
        pipeline, rows = self._encoded(X)
        return _detector(pipeline).assess(rows, self._run())[2]

    def relative_density(self, X: Any, subspace: Sequence[int | str]) -> Floats:
        """The density at each row's values in one of `searched_subspaces_`, divided by its eta."""
        (pipeline, rows), run = self._encoded(X), self._run()
        searched, detector = list(map(set, _searched(pipeline))), _detector(pipeline)
        if set(subspace) not in searched:
            raise ValueError(f"{subspace!r} was not searched. Choose from searched_subspaces_.")
        scaled = detector.scaling.transform(detector.measured(rows, run)[0], run)
        return detector.density.relative_density(searched.index(set(subspace)), scaled, run)

    def _training(
        self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None
    ) -> Training:
        self._check_parameters()
        return _MeasuredTraining(
            X,
            self.errors,
            groups=groups,
            scale=self.scale,
            run=self._run(),
            random_state=self.random_state,
        )

    def _fit(self, training: Training) -> Fit:
        assert isinstance(training, _MeasuredTraining)
        options = _core.uncertain.DensityOptions(
            self.delta,
            self.eta,
            self.max_dimensions,
            self.max_subspaces,
            self.n_micro_clusters,
            self.n_draws,
            training.seed,
        )
        searched = np.flatnonzero(~np.isin(training.preparation.sources, training.pairing))
        model, (scores, subspaces, probabilities) = _core.uncertain.fit_density(
            prepared(training.measured, training.preparation, training.run),
            searched.tolist(),
            options,
            training.run,
        )
        attributes = {"eta_probabilities_": probabilities, "_subspace_of_row": subspaces}
        return Fit(model, scores, attributes=attributes)

    def _fitted_detector(self, fit: Fit, training: Training) -> FittedDetector:
        plain = fields_of(super()._fitted_detector(fit, training))
        return MeasuredDetector(**plain, pairing=cast(_MeasuredTraining, training).pairing)

    def _is_table(self, X: Any) -> bool:
        return super()._is_table(X) and not isinstance(X, UncertainArray)

    def _encoded(self, X: Any, is_one: bool = False) -> tuple[Pipeline, Floats]:
        if not isinstance(X, UncertainArray):
            pipeline, rows = super()._encoded(X, is_one)
            require_valid_errors(rows, _detector(pipeline).pairing, pipeline.encoder)
            return pipeline, rows
        if is_one and len(X) != 1:
            raise ValueError(f"score_one takes one row, not {len(X):,}. Use outlier_score.")
        pipeline = self._fitted()
        if (_detector(pipeline).pairing >= 0).any():
            raise ValueError(
                "This model reads errors from a table's own columns. Pass a table like the one "
                "that it was fitted on, not an UncertainArray."
            )
        values, errors, is_uniform = X._matched(pipeline.encoder, type(self).__name__)
        beside = values.shape[1] + np.arange(values.shape[1])
        detector = replace(_detector(pipeline), pairing=beside, is_uniform=is_uniform)
        return replace(pipeline, detector=detector), np.hstack([values, errors])

    def _check_loaded(self) -> None:
        super()._check_loaded()
        searched, own = np.arange(len(self.searched_subspaces_)), self._subspace_of_row
        require_fit(own.dtype == np.int64, np.isin(own, searched).all())


def _detector(pipeline: Pipeline) -> MeasuredDetector:
    return cast(MeasuredDetector, pipeline.detector)


def _searched(pipeline: Pipeline) -> list[Subspace]:
    sources, names = pipeline.detector.scaling.preparation.sources, pipeline.encoder.names
    return [
        tuple(c if names is None else names[c] for c in dict.fromkeys(sources[own].tolist()))
        for own in _detector(pipeline).density.subspaces
    ]
