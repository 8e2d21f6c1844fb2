"""Reconstruction error under principal component analysis."""

from dataclasses import field

from outskirts import _core
from outskirts._base.parameters import RATE, parameter, whole
from outskirts._base.types import Floats
from outskirts._storage.registry import estimator
from outskirts.detectors.base import Fit, OutlierDetector, Traits
from outskirts.tables.training import Training


@estimator
class PCA(OutlierDetector):
    """Scores the squared error of rebuilding a row from the leading principal components.

    `n_components` is their number, below that of the columns, or the share of the variance that
    they must explain. A share always leaves out at least one direction in which the rows vary.

    Fitted: `n_components_`, `components_` (in scaled units), `explained_variance_ratio_`.
    """

    traits = Traits(blind_along_main_axes=True)

    n_components: float = parameter(whole(0) | RATE, default=0.9, kw_only=False)

    n_components_: int = field(init=False)
    components_: Floats = field(init=False)
    explained_variance_ratio_: Floats = field(init=False)

    def _fits_on_clipped_rows(self) -> bool:
        return True

    def _fit(self, training: Training) -> Fit:
        count = None if 0 < self.n_components < 1 else int(self.n_components)
        model, held_out = _core.pca.fit_pca(
            *training.clipped, training.scale, count, self.n_components, training.seed, training.run
        )
        attributes = {
            "n_components_": len(model.axes),
            "components_": model.axes,
            "explained_variance_ratio_": model.variance_shares,
        }
        return Fit(model, model.score(training.rows, training.run), held_out, attributes=attributes)
