"""Reconstruction error under principal component analysis."""

from outskirts import _core
from outskirts._base.parameters import fitted, parameter
from outskirts._base.rules import RATE, whole
from outskirts._base.types import Floats
from outskirts._storage.registry import estimator
from outskirts.detectors.base import OutlierDetector, Traits
from outskirts.detectors.fit import Fit
from outskirts.tables.training import Training

_FEWEST_WIDE_ROWS = 100


@estimator
class PCA(OutlierDetector):
    """Scores the squared error of rebuilding a row from the leading principal components.

    Parameters
    ----------
    n_components : int or float, default=0.9
        Their number, below that of the columns, or the share of the variance that they must
        explain. A share always leaves out at least one direction in which the rows vary.
    false_alarm_rate, scale, random_state, n_jobs, progress
        As in `Detector`.

    Attributes
    ----------
    n_components_ : int
        The number in use.
    components_ : ndarray
        One in each row, in scaled units.
    explained_variance_ratio_ : ndarray
        Each one's share of the variance.
    outlier_scores_, held_out_scores_, threshold_, offset_, n_features_in_
        As in `Detector`.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> X[:, 1] += 3 * X[:, 0]
    >>> outskirts.PCA(n_components=1).fit(X).predict([[2, 6], [2, -6]]).tolist()
    [1, -1]
    """

    traits = Traits(blind_along_main_axes=True)
    _fits_on_clipped_rows = True

    n_components: float = parameter(whole(0) | RATE, default=0.9, kw_only=False)

    n_components_: int = fitted()
    components_: Floats = fitted()
    explained_variance_ratio_: Floats = fitted()

    def _needs_refits(self, training: Training) -> bool:
        # The core's folds of a wide table are scaled anew, but their categories are not coded anew.
        count, columns = training.rows.shape
        if _FEWEST_WIDE_ROWS <= count < columns and not training.encoder.categorical:
            return training.dependence.matters
        return super()._needs_refits(training)

    def _fit(self, training: Training) -> Fit:
        count = None if 0 < self.n_components < 1 else int(self.n_components)
        model, held_out = _core.pca.fit_pca(
            *training.clipped,
            training.scale,
            training.preparation.scales,
            count,
            self.n_components,
            training.seed,
            training.run,
        )
        attributes = {
            "n_components_": len(model.axes),
            "components_": model.axes,
            "explained_variance_ratio_": model.variance_shares,
        }
        return Fit(model, model.score(training.rows, training.run), held_out, attributes=attributes)
