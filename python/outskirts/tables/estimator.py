"""An estimator that is fitted on an array or a table."""

from typing import Any, ClassVar

import numpy as np

from outskirts._base.parameters import parameter, with_parameters
from outskirts._base.rules import ANY, CALLABLE, NONE
from outskirts._base.types import Progress
from outskirts._storage.models import Storable
from outskirts._storage.registry import require_fit
from outskirts.tables.encoder import Encoder
from outskirts.tables.scaling import Scaling
from outskirts.tables.schema import Schema
from outskirts.tables.training import Training
from outskirts.tables.transforms.base import Taking


@with_parameters
class TableEstimator(Storable):
    """Its `_encoder` turns later input into the columns that it was fitted on."""

    # Whether the model reads category codes itself, and whether it takes rows as they are given:
    # unscaled, and with missing cells.
    _takes_categories: ClassVar[bool] = False
    _takes_given: ClassVar[bool] = False
    _taking: ClassVar[Taking] = "none"

    n_jobs: int | None = parameter(ANY, default=None)
    progress: Progress | None = parameter(CALLABLE | NONE, default=None)
    _encoder: ClassVar[Encoder]  # of each instance, but no field: detectors keep theirs elsewhere

    @property
    def n_features_in_(self) -> int:
        """The number of features that the model sees."""
        return self._encoder.count

    @property
    def feature_names_in_(self) -> Any:
        """Their names, if the model was fitted on a table."""
        if (names := self._encoder.names) is None:
            raise AttributeError("The model was fitted on an array, whose columns have no names.")
        return np.array(names, dtype=object)

    @property
    def schema_(self) -> Schema | None:
        """If the model was fitted on a table, its columns' `roles`; otherwise None."""
        encoder = self._encoder
        return encoder if isinstance(encoder, Schema) else None

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_encoder")

    def _training(
        self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None
    ) -> Training:
        self._check_parameters()
        return Training(
            X,
            y,
            sample_weight,
            groups,
            scale=getattr(self, "scale", True),
            run=self._run(),
            random_state=getattr(self, "random_state", 0),
            categorical=getattr(self, "categorical", None),
            takes_categories=self._takes_categories,
            takes_given=self._takes_given,
            clips_later=hasattr(self, "partial_fit"),
            taking=self._taking,
        )

    def _check_scaling(self, scaling: Scaling) -> None:
        require_fit(isinstance(self._encoder, Encoder), isinstance(scaling, Scaling))
        require_fit(scaling.preparation.columns == self._encoder.count)
