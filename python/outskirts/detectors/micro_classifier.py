"""Classification by labelled micro-clusters."""

from outskirts import _core
from outskirts._base.parameters import fitted, parameter
from outskirts._base.rules import whole
from outskirts._base.types import Floats
from outskirts._storage.registry import estimator
from outskirts.detectors.base import OutlierDetector, Traits
from outskirts.detectors.fit import Fit
from outskirts.tables.training import Training


@estimator
class MicroClassifier(OutlierDetector):
    """Summarises the rows into small clusters, and scores by the flags in the nearest ones.

    The score runs from 0 to 1: the flagged share of the nearest micro-clusters, plus up to a
    quarter of the rest for being far from them. Without flags, that distance alone ranks.

    Parameters
    ----------
    max_clusters : int, default=1000
        The most micro-clusters.
    n_neighbors : int, default=20
        How many of them vote.
    false_alarm_rate, scale, random_state, n_jobs, progress
        As in `Detector`.

    Attributes
    ----------
    cluster_centers_ : ndarray
        In scaled units.
    cluster_sizes_, cluster_shares_ : ndarray
        Each micro-cluster's rows, and the share of them that is flagged.
    outlier_scores_, held_out_scores_, threshold_, offset_, n_features_in_
        As in `Detector`.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> X[:20] += 5
    >>> y = np.where(np.arange(300) < 18, -1, np.nan)
    >>> outskirts.MicroClassifier().fit(X, y).outlier_score([[0, 0], [5, 5]]).round().tolist()
    [0.0, 1.0]
    """

    uses_labels = True
    traits = Traits(flags_outrank_distance=True)
    _fits_on_clipped_rows = True

    max_clusters: int = parameter(whole(2, 100_000), default=1000, kw_only=False)
    n_neighbors: int = parameter(whole(1, 1000), default=20)

    cluster_centers_: Floats = fitted()
    cluster_sizes_: Floats = fitted()
    cluster_shares_: Floats = fitted()

    def _fit(self, training: Training) -> Fit:
        model, scores = _core.index.fit_micro_classifier(
            training.clipped[0],
            training.flagged,
            self.max_clusters,
            self.n_neighbors,
            training.seed,
            training.run,
        )
        attributes = {
            "cluster_centers_": model.centres,
            "cluster_sizes_": model.sizes,
            "cluster_shares_": model.flags / model.sizes,
        }
        return Fit(model, scores, attributes=attributes)
