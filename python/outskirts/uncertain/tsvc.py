"""Support vector classification of values with error bars."""

import math
import sys
import warnings
from itertools import combinations
from typing import Any, Self

import numpy as np

from outskirts import _core
from outskirts._base.kernels import make_kernel
from outskirts._base.native import UNWEIGHTED
from outskirts._base.parameters import fitted, parameter
from outskirts._base.rules import BOOLEAN, NONE, POSITIVE, between, one_of, whole
from outskirts._base.solver import warn_unless_converged
from outskirts._base.types import Floats, Integers
from outskirts._storage.registry import estimator, require_fit
from outskirts.tables.estimator import TableEstimator
from outskirts.tables.scaling import Scaling
from outskirts.uncertain.array import UncertainArray, as_uncertain
from outskirts.uncertain.measured import prepared

MOST_CLASSES = 200


@estimator
class TSVC(TableEstimator):
    """A support vector classifier whose training rows may move within their errors.

    With no errors it is scikit-learn's `SVC`, whose one-against-one voting it shares. New rows are
    classified by their values.

    Parameters
    ----------
    C, kernel, gamma, tol
        As in `SVC`. The kernel is 'rbf' or 'linear'.
    reach : float, default=1.0
        How many errors a row may move.
    max_rounds : int, default=10
        The most refits after the first fit.
    max_iter : int, optional
        The solver's most steps in each fit.
    scale : bool, default=False
        Standardise the columns first.
    n_jobs, progress
        As in `outskirts.Detector`.

    Attributes
    ----------
    classes_, support_ : ndarray
        The classes, and the support vectors' positions.
    gamma_ : float
        The gamma in use.
    n_iter_, objectives_
        For each pair of classes, the number of fits and the objective after each.
    coef_, intercept_ : ndarray
        A linear kernel's planes, in the columns' own units.

    Examples
    --------
    >>> from outskirts.uncertain import TSVC, UncertainArray
    >>> rows = UncertainArray([[0.0], [1.0], [4.0], [5.0]], 0.2)
    >>> TSVC(kernel="linear").fit(rows, ["a", "a", "b", "b"]).predict([[0.5], [6]]).tolist()
    ['a', 'b']
    """

    _estimator_kind = "classifier"

    C: float = parameter(POSITIVE, default=1.0, kw_only=False)
    kernel: str = parameter(one_of("rbf", "linear"), default="rbf")
    gamma: float | str = parameter(POSITIVE | one_of("scale", "auto"), default="scale")
    reach: float = parameter(between(0, 100), default=1.0)
    max_rounds: int = parameter(whole(0, 10_000), default=10)
    tol: float = parameter(POSITIVE, default=1e-3)
    max_iter: int | None = parameter(whole(1) | NONE, default=None)
    scale: bool = parameter(BOOLEAN, default=False)

    classes_: Any = fitted()
    support_: Integers = fitted()
    _functions: list[_core.uncertain.DecisionFunction] = fitted()
    _scaling: Scaling = fitted()

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the classes y of the rows of X, an `UncertainArray` or exact numbers."""
        self._check_parameters()
        given, run = as_uncertain(X), self._run()
        classes, codes = _classes_of(y, len(given))
        preparation = _core.features.Preparation(
            given.values, UNWEIGHTED, self.scale, False, False, [], False, run
        )
        values, errors, uniform = prepared(given._measured(), preparation, run)
        gamma = self._gamma(values)
        settings = (self.C, self.reach, self.max_rounds, self.tol, self.max_iter or 0, run)
        functions, supports, objectives = [], [], []
        for first, second in combinations(range(len(classes)), 2):
            rows = np.flatnonzero((codes == first) | (codes == second))
            part = slice(None) if len(classes) == 2 else rows
            function, support, objective, summary = _core.uncertain.fit_tsvc(
                (values[part], errors[part], uniform),
                np.where(codes[rows] == second, 1.0, -1.0),
                make_kernel(self.kernel, gamma),
                *settings,
            )
            warn_unless_converged(summary)
            functions.append(function)
            supports.append(rows[support])
            objectives.append(objective)
        self._set_fitted(
            _encoder=given._encoder(),
            _scaling=Scaling(preparation, None),
            _functions=functions,
            classes_=classes,
            support_=np.unique(np.concatenate(supports)),
            gamma_=gamma,
            objectives_=objectives,
            n_iter_=np.array([len(objective) for objective in objectives]),
        )
        return self

    def decision_function(self, X: Any) -> Floats:
        """Positive for `classes_[1]` of two. With more, each class's votes, with ties broken."""
        snapshot = self._snapshot()
        margins, count = snapshot._margins(X), len(snapshot.classes_)
        if count == 2:
            return margins[:, 0]
        return _core.uncertain.count_votes(margins, count, True, self._run())

    def predict(self, X: Any) -> Any:
        """The class of each row of X."""
        snapshot = self._snapshot()
        margins, classes = snapshot._margins(X), snapshot.classes_
        votes = _core.uncertain.count_votes(margins, len(classes), False, self._run())
        return classes[votes.argmax(axis=1)]

    def score(self, X: Any, y: Any) -> float:
        """The share of rows classified correctly."""
        predicted = self.predict(X)
        return float(np.mean(predicted == np.reshape(y, len(predicted))))

    @property
    def coef_(self) -> Floats:
        """A linear kernel's weights in the columns' own units, a row for each pair of classes."""
        if self.kernel != "linear":
            raise AttributeError("coef_ and intercept_ need kernel='linear'.")
        origin, scales = np.zeros((1, self.n_features_in_)), self._scaling.preparation.scales
        weights = np.vstack([f.gradients(origin, self._run()) for f in self._functions])
        return self._pair_sign() * weights / (scales if scales.size else 1)

    @property
    def intercept_(self) -> Floats:
        margins: Floats = self._margins(np.zeros((1, self.coef_.shape[1])))[0]
        return self._pair_sign() * margins

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.classifier_tags, tags.target_tags.required = ClassifierTags(), True
        return tags

    def _pair_sign(self) -> int:
        """With over two classes, scikit-learn's planes face the first of each pair."""
        return 1 if len(self.classes_) == 2 else -1

    def _gamma(self, values: Floats) -> float:
        if not isinstance(self.gamma, str):
            return float(self.gamma)
        is_scaled = self.gamma == "scale"
        variance = _core.uncertain.deviation_of_cells(values, self._run()) ** 2 if is_scaled else 1
        return 1 / (int(values.shape[1]) * variance) if variance > 1e-300 else 1.0

    def _margins(self, X: Any) -> Floats:
        encoder, is_uncertain = self._encoder, isinstance(X, UncertainArray)
        values = X._matched(encoder, "TSVC")[0] if is_uncertain else encoder.encode(X, "TSVC")
        run = self._run()
        rows = self._scaling.transform(values, run)
        return np.column_stack([function.at(rows, run) for function in self._functions])

    def _check_loaded(self) -> None:
        self._check_scaling(self._scaling)
        (classes,), widths = self.classes_.shape, {f.columns for f in self._functions}
        require_fit(widths == {self._encoder.count}, math.comb(classes, 2) == len(self._functions))


def _classes_of(y: Any, count: int) -> tuple[Any, Integers]:
    if y is None:
        raise ValueError("TSVC requires y to be passed, but the target y is None.")
    labels = np.asarray(y)
    if labels.shape == (count, 1):
        kind = getattr(sys.modules.get("sklearn.exceptions"), "DataConversionWarning", UserWarning)
        message = "A column-vector y was passed when a 1d array was expected. Pass y.ravel()."
        warnings.warn(message, kind, stacklevel=3)
        labels = labels[:, 0]
    if labels.shape != (count,):
        raise ValueError(f"y has shape {labels.shape}, but X has {count} rows. Give each a class.")
    if labels.dtype.kind == "f" and not np.isfinite(labels).all():
        raise ValueError("y holds NaN or infinity, but each row needs a class. Drop those rows.")
    if labels.dtype.kind == "f" and (labels % 1).any():
        raise ValueError("Unknown label type: y is continuous. Give whole numbers or names.")
    try:
        classes = np.unique(labels)
    except TypeError:
        raise ValueError("y mixes kinds of value, or has blanks. Give each row a class.") from None
    if not 2 <= len(classes) <= MOST_CLASSES:
        raise ValueError(f"y has {len(classes):,} class(es); TSVC takes 2 to {MOST_CLASSES}.")
    return classes, classes.searchsorted(labels)
