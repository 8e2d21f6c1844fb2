"""Feature selection."""

import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, Self

import numpy as np

from outskirts import _core
from outskirts._base.labels import class_numbers
from outskirts._base.parameters import fitted, parameter
from outskirts._base.rules import ANY, NONE, SEQUENCE, check, one_of, whole
from outskirts._base.types import Floats, Integers, Seed
from outskirts._storage.registry import estimator, require_fit
from outskirts.tables.estimator import TableEstimator
from outskirts.tables.scaling import Scaling

__all__ = ["ActiveRelief"]


@estimator
class ActiveRelief(TableEstimator):
    """Keeps the columns that best tell a row from its nearest neighbours in other classes.

    `y` holds classes in any coding, and rows where it is blank are left out.

    Parameters
    ----------
    n_features_to_select : int, optional
        By default half of the columns are kept.
    n_samples : int or None, default=300
        The rows on which ReliefF runs. None is all.
    n_neighbors : int, default=10
        The nearest rows in each class that are compared.
    sampling : 'active' or 'random', default='active'
        One row from each of `n_samples` compact parts of the data, or a plain random sample.
    categorical : list of int or str, optional
        The columns that hold category codes.
    random_state, n_jobs, progress
        As in `outskirts.Detector`.

    Attributes
    ----------
    feature_importances_ : ndarray
        From -1 to 1.
    sample_indices_, sample_weights_ : ndarray
        The rows on which ReliefF ran, and how much each counts.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> selector = outskirts.features.ActiveRelief(1).fit(X, X[:, 1] > 0)
    >>> selector.get_support(indices=True).tolist()
    [1]
    """

    _takes_categories = True

    n_features_to_select: int | None = parameter(whole(1) | NONE, default=None, kw_only=False)
    n_samples: int | None = parameter(whole(1) | NONE, default=300)
    n_neighbors: int = parameter(whole(1), default=10)
    sampling: str = parameter(one_of("active", "random"), default="active")
    categorical: Sequence[int | str] | None = parameter(SEQUENCE | NONE, default=None)
    random_state: Seed = parameter(ANY, default=0)

    feature_importances_: Floats = fitted()
    sample_indices_: Integers = fitted()
    sample_weights_: Floats = fitted()
    _scaling: Scaling = fitted()

    def fit(self, X: Any, y: Any) -> Self:
        """Weigh the columns of X by how well they tell the classes y apart."""
        if y is None:
            raise ValueError("ActiveRelief requires y to be passed, but the target y is None.")
        training = self._training(X)
        classes = class_numbers(y, len(training.given))
        labelled = np.flatnonzero(classes >= 0)
        # The cells as given keep equal differences equal, which scaling would round apart.
        rows = training.preparation.clip_as_given(training.given, training.run)
        importances, sample, weights = _core.features.relief(
            rows if len(labelled) == len(rows) else rows[labelled],
            classes[labelled],
            self.n_samples or len(labelled),
            self.n_neighbors,
            self.sampling == "active",
            training.encoder.categorical,
            training.seed,
            training.run,
        )
        self._set_fitted(
            _encoder=training.encoder,
            _scaling=training.scaling,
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

    def transform(self, X: Any) -> Any:
        """The kept columns of X, in their order. A raw table's categories come as codes."""
        snapshot = self._snapshot()
        rows = snapshot._scaling.filled(snapshot._encoder.encode(X, type(self).__name__))
        snapshot._scaling.transform(rows, self._run())  # names a bad cell
        kept, names = rows[:, snapshot.get_support()], list(snapshot.get_feature_names_out())
        settings = sys.modules["sklearn"].get_config() if "sklearn" in sys.modules else {}
        usual = settings.get("transform_output")
        match getattr(self, "_sklearn_output_config", {}).get("transform", usual):
            case "pandas":
                index = X.index if hasattr(X, "iloc") else None
                return import_module("pandas").DataFrame(kept, index, names)
            case "polars":
                return import_module("polars").DataFrame(kept, names, orient="row")
        return kept

    def fit_transform(self, X: Any, y: Any) -> Any:
        """`fit(X, y)`, and then `transform(X)`."""
        return self.fit(X, y).transform(X)

    def set_output(self, *, transform: str | None = None) -> Self:
        """As in scikit-learn: `transform` is 'default', 'pandas', 'polars', or None to keep it."""
        check({"transform": one_of("default", "pandas", "polars") | NONE}, transform=transform)
        if transform is not None:
            self._sklearn_output_config = {"transform": transform}  # a name that `clone` copies
        return self

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """The kept columns' names. `input_features` names the columns of an array."""
        kept, encoder = self.get_support(indices=True), self._encoder
        if input_features is None or encoder.names is not None:
            return np.array([encoder.name_of(column) for column in kept], dtype=object)
        if len(input_features) != encoder.count:
            raise ValueError(f"input_features should have length equal to {encoder.count}.")
        return np.asarray(input_features, dtype=object)[kept]

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import TransformerTags

        tags = super().__sklearn_tags__()
        tags.transformer_tags, tags.target_tags.required = TransformerTags(), True
        return tags

    def _check_loaded(self) -> None:
        self._check_scaling(self._scaling)
        require_fit(self.feature_importances_.shape == (self._encoder.count,))
