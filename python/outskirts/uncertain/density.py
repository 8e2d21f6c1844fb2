"""Density-based outliers among values with error bars."""

from collections.abc import Sequence
from typing import Any, ClassVar, TypeAlias, cast

import numpy as np

from outskirts import _core
from outskirts._arrays import row_blocks
from outskirts._native import Floats, Integers, Progress, Run, Seed
from outskirts._parameters import NONE, RATE, Rule, whole
from outskirts._training import Training
from outskirts.detectors.base import Fit, FittedState, OutlierDetector, Reason, Verdict
from outskirts.uncertain.array import LARGEST, Measured, UncertainArray
from outskirts.uncertain.pairing import PATTERN, error_columns, paired_errors

Subspace: TypeAlias = tuple[int | str, ...]

# As in the other detectors' explanations: the share of an effect that comes from planting the
# cell in a typical row.
_PLANTED_SHARE = 0.1


class _MeasuredTraining(Training):
    def __init__(self, X: Any, pattern: str | None, **settings: Any) -> None:
        is_uncertain = isinstance(X, UncertainArray)
        if is_uncertain and pattern is not None:
            raise ValueError("An UncertainArray brings its own errors. Set errors=None.")
        super().__init__(X.values if is_uncertain else X, **settings)
        if is_uncertain:
            self.columns = X._columns()
        self.pairing = error_columns(pattern, self.columns)
        if is_uncertain:
            self.measured: Measured = X._measured()
        else:
            errors = paired_errors(self.given, self.pairing, self.usual_values[1], self.columns)
            self.measured = self.given, errors, False


class DensityOutliers(OutlierDetector):
    """Rows that, error bars allowed for, lie where the density is low in some few columns.

    X is an `UncertainArray`, plain numbers that are taken as exact, or a table whose error
    columns `errors` names. A (delta, eta)-outlier reaches the density `eta`, in some subspace,
    with a probability below `delta`. The score is 1 minus that probability, with ties broken by
    density.

    Parameters
    ----------
    delta : the probability below which a row stands out.
    eta : the density to reach, as a quantile of the training rows' own densities.
    errors : a pattern such as 'sig_{}', which makes column sig_x the Gaussian errors of column x.
    max_dimensions : the most columns in a subspace.
    max_subspaces : how many subspaces of each size above 1 are searched.
    n_micro_clusters : the most summaries in a subspace's density.
    n_draws : how many points stand for a row's error distribution.

    Fitted, for the training rows: `outlier_scores_`, `subspaces_`, `eta_probabilities_`.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "delta": RATE,
        "eta": RATE,
        "errors": PATTERN | NONE,
        "max_dimensions": whole(1, 5),
        "max_subspaces": whole(1, 10_000),
        "n_micro_clusters": whole(1, 4096),
        "n_draws": whole(1, 4096),
    }

    delta: float
    eta: float
    errors: str | None
    max_dimensions: int
    max_subspaces: int
    n_micro_clusters: int
    n_draws: int
    eta_probabilities_: Floats
    _subspace_of_row: Integers
    _pairing: Integers

    def __init__(
        self,
        delta: float = 0.1,
        eta: float = 0.05,
        *,
        errors: str | None = None,
        max_dimensions: int = 3,
        max_subspaces: int = 64,
        n_micro_clusters: int = 64,
        n_draws: int = 32,
        false_alarm_rate: float = 0.01,
        scale: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        progress: Progress | None = None,
    ) -> None:
        self._store(locals())

    @property
    def subspaces_(self) -> list[Subspace]:
        """Where each training row stands out most."""
        searched = self.searched_subspaces_
        return [searched[position] for position in self._subspace_of_row]

    @property
    def searched_subspaces_(self) -> list[Subspace]:
        """Each is a tuple of column names or, without names, of positions."""
        sources, names = self._state.preparation.sources, self._columns.names
        return [
            tuple(c if names is None else names[c] for c in dict.fromkeys(sources[own].tolist()))
            for own in _model_of(self._state).subspaces
        ]

    def subspaces(self, X: Any) -> list[Subspace]:
        """The columns in which each row stands out most."""
        positions = self._assess(self._measured(X), self._state)[1]
        searched = self.searched_subspaces_
        return [searched[position] for position in positions]

    def eta_probability(self, X: Any) -> Floats:
        """Each row's probability of reaching the density eta, in the subspace named for it."""
        return self._assess(self._measured(X), self._state)[2]

    def relative_density(self, X: Any, subspace: Sequence[int | str]) -> Floats:
        """The density at each row's values in one of `searched_subspaces_`, divided by its eta."""
        values, state, run = self._measured(X)[0], self._state, self._run()
        searched = [set(columns) for columns in self.searched_subspaces_]
        if set(subspace) not in searched:
            raise ValueError(f"{subspace!r} was not searched. Choose from searched_subspaces_.")
        rows = state.preparation.transform(values, run)
        return _model_of(state).relative_density(searched.index(set(subspace)), rows, run)

    def score_one(self, row: Any) -> Verdict:
        """Judge one row: an `UncertainArray` of one row, a dict by column name, or a list."""
        if not isinstance(row, UncertainArray):
            return super().score_one(row)
        if len(row) != 1:
            raise ValueError(f"score_one takes one row, not {len(row):,}. Use outlier_score.")
        scores, state = self._scored(row)
        score = float(scores[0])
        p_value = float(state.calibration.p_value(score))
        return Verdict(score, p_value, score > self._threshold(state))

    def explain(self, X: Any, top: int = 3) -> list[list[Reason]]:
        """For each row, up to `top` columns that raise its score, strongest first."""
        measured, state = self._measured(X), self._state
        low, typical, high = state.usual_values
        effects = self._effects(measured, typical, state)
        strongest = np.argsort(-effects, axis=1, kind="stable")[:, :top].tolist()
        name = self._columns.name_of
        return [
            [
                Reason(c, name(c), *map(float, (row[c], low[c], high[c], effect[c])))
                for c in columns
                if effect[c] > 0
            ]
            for row, effect, columns in zip(measured[0], effects, strongest, strict=True)
        ]

    def _effects(self, measured: Measured, typical: Floats, state: FittedState) -> Floats:
        """As `features.column_effects`, but a value never moves without its error."""
        cells = np.stack(measured[:2])
        usual = np.stack([typical, np.zeros_like(typical)])[:, None]

        def score(both: Floats) -> Floats:
            return self._assess((both[0], both[1], measured[2]), state)[0]

        own, baseline = score(cells), score(usual)
        effects = np.zeros(cells.shape[1:])
        for column in np.setdiff1d(np.arange(len(typical)), self._pairing):
            removed, planted = cells.copy(), np.broadcast_to(usual, cells.shape).copy()
            removed[0, :, column] = typical[column]
            planted[:, :, column] = cells[:, :, column]
            # Mending one of several wild cells can leave a stranger row; the cell still counts.
            drop, rise = np.maximum(own - score(removed), 0), score(planted) - baseline
            effects[:, column] = (1 - _PLANTED_SHARE) * drop + _PLANTED_SHARE * rise
        return effects

    def _training(self, X: Any, y: Any, sample_weight: Any = None) -> Training:
        self._check_parameters()
        return _MeasuredTraining(
            X, self.errors, scale=self.scale, run=self._run(), random_state=self.random_state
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
        attributes = {
            "eta_probabilities_": probabilities,
            "_subspace_of_row": subspaces,
            "_pairing": training.pairing,
        }
        return Fit(model, scores, attributes=attributes)

    def _measured(self, X: Any) -> Measured:
        self._require_fitted()
        if not isinstance(X, UncertainArray):
            rows, typical = self._rows(X), self._state.usual_values[1]
            return rows, paired_errors(rows, self._pairing, typical, self._columns), False
        if (self._pairing >= 0).any():
            raise ValueError(
                "This model reads errors from a table's own columns. Pass a table like the one "
                "that it was fitted on, not an UncertainArray."
            )
        return X._matched(self._columns, type(self).__name__)

    def _assess(self, measured: Measured, state: FittedState) -> tuple[Floats, Integers, Floats]:
        run = self._run()
        return _model_of(state).assess(prepared(measured, state.preparation, run), run)

    def _scored(self, X: Any) -> tuple[Floats, FittedState]:
        measured, state = self._measured(X), self._state
        return self._assess(measured, state)[0], state

    def _check_loaded(self) -> None:
        super()._check_loaded()
        count, searched = self._columns.count, len(_model_of(self._state).subspaces)
        if (
            self._pairing.shape != (count,)
            or self._pairing.dtype != np.int64
            or not np.isin(self._pairing, np.arange(-1, count)).all()
            or self._subspace_of_row.dtype != np.int64
            or not np.isin(self._subspace_of_row, np.arange(searched)).all()
        ):
            raise ValueError("its parts do not fit together")


def prepared(measured: Measured, preparation: "_core.features.Preparation", run: Run) -> Measured:
    """Encode and scale the values, and the errors with them."""
    values, errors, uniform = measured
    rows = preparation.transform(values, run)
    if rows.shape != errors.shape:
        # The columns that encoding adds after a source column are exact.
        sources = preparation.sources
        errors = errors[:, sources] * (np.diff(sources, prepend=-1) > 0)
    if (scales := preparation.scales).size:
        given, errors = errors, np.empty(errors.shape)
        with np.errstate(over="ignore"):
            for block, unscaled in zip(row_blocks(errors), row_blocks(given), strict=True):
                np.minimum(unscaled / scales, LARGEST, out=block)
    return rows, errors, uniform


def _model_of(state: FittedState) -> "_core.uncertain.DensityOutliers":
    return cast("_core.uncertain.DensityOutliers", state.model)
