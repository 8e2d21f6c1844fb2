"""Feature selection."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from outskirts import _core
from outskirts._arrays import row_blocks
from outskirts._estimator import Estimator
from outskirts._labels import class_numbers
from outskirts._native import Floats, Integers, Progress, Seed
from outskirts._parameters import NONE, SEQUENCE, Rule, one_of, whole
from outskirts._training import Training, filled

__all__ = ["ActiveRelief"]


class ActiveRelief(Estimator):
    """Keeps the columns that best tell a row from its nearest neighbours in other classes.

    ReliefF runs on `n_samples` rows, one from each of as many compact parts of the data; with
    `sampling='random'`, on a plain random sample; with `n_samples=None`, on every row. `y` holds
    classes in any coding, and rows where it is blank are left out. By default half of the columns
    are kept.

    Fitted: `feature_importances_`, from -1 to 1; `sample_indices_` and their `sample_weights_`.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "n_features_to_select": whole(1) | NONE,
        "n_samples": whole(1) | NONE,
        "n_neighbors": whole(1),
        "sampling": one_of("active", "random"),
        "categorical": SEQUENCE | NONE,
    }

    n_features_to_select: int | None
    n_samples: int | None
    n_neighbors: int
    sampling: str
    categorical: Sequence[int | str] | None
    random_state: Seed
    feature_importances_: Floats
    sample_indices_: Integers
    sample_weights_: Floats
    _preparation: "_core.features.Preparation"
    _fill: Floats | None

    def __init__(
        self,
        n_features_to_select: int | None = None,
        *,
        n_samples: int | None = 300,
        n_neighbors: int = 10,
        sampling: str = "active",
        categorical: Sequence[int | str] | None = None,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        progress: Progress | None = None,
    ) -> None:
        self._store(locals())

    def fit(self, X: Any, y: Any) -> Self:
        self._check_parameters()
        if y is None:
            raise ValueError("ActiveRelief requires y to be passed, but the target y is None.")
        training = Training(
            X,
            scale=True,
            run=self._run(),
            random_state=self.random_state,
            categorical=self.categorical,
            takes_categories=True,
        )
        classes = class_numbers(y, len(training.rows))
        labelled = np.flatnonzero(classes >= 0)
        # The cells as given keep equal differences equal, which scaling would round apart.
        rows, (clipped, wild) = np.empty_like(training.given), training.clipped
        for block, given in zip(row_blocks(rows), row_blocks(training.given), strict=True):
            block[:] = given
        preparation = training.preparation
        moved = clipped[wild] != training.rows[wild]
        pulled_in = clipped[wild] * preparation.scales + preparation.centres
        rows[wild] = np.where(moved, pulled_in, rows[wild])
        importances, sample, weights = _core.index.relief(
            rows if len(labelled) == len(rows) else rows[labelled],
            classes[labelled],
            self.n_samples or len(labelled),
            self.n_neighbors,
            self.sampling == "active",
            training.columns.categorical,
            training.seed,
            training.run,
        )
        self._set_fitted(
            _columns=training.columns,
            _preparation=preparation,
            _fill=training.fill,
            feature_importances_=importances,
            sample_indices_=labelled[sample],
            sample_weights_=weights,
        )
        return self

    def get_support(self, indices: bool = False) -> Any:
        """The kept columns, as a mask or as positions. A new count needs no refit."""
        self._require_fitted()
        self._check_parameters()
        count = self.n_features_to_select or max(self.n_features_in_ // 2, 1)
        kept = np.sort(np.argsort(-self.feature_importances_, kind="stable")[:count])
        return kept if indices else np.isin(np.arange(self.n_features_in_), kept)

    def transform(self, X: Any) -> Floats:
        """The kept columns, in their order. A raw table's categories come as codes."""
        rows = filled(self._rows(X), self._fill)
        self._preparation.transform(rows, self._run())  # names a bad cell
        return rows[:, self.get_support()]

    def fit_transform(self, X: Any, y: Any) -> Floats:
        return self.fit(X, y).transform(X)

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        kept = self.get_support(indices=True)
        if input_features is None:
            return np.array([self._columns.name_of(column) for column in kept], dtype=object)
        if len(input_features) != self.n_features_in_:
            raise ValueError(f"input_features should have length equal to {self.n_features_in_}.")
        return np.asarray(input_features, dtype=object)[kept]

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import TransformerTags

        tags = super().__sklearn_tags__()
        tags.transformer_tags, tags.target_tags.required = TransformerTags(), True
        return tags

    def _check_loaded(self) -> None:
        super()._check_loaded()
        count = self._columns.count
        if (self.feature_importances_.shape, self._preparation.columns) != ((count,), count) or (
            self._fill is not None and self._fill.shape != (count,)
        ):
            raise ValueError("its parts do not fit together")
