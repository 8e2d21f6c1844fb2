"""Classification by labelled micro-clusters."""

from dataclasses import field

from outskirts import _core
from outskirts._base.parameters import parameter, whole
from outskirts._base.types import Floats
from outskirts._storage.registry import estimator
from outskirts.detectors.base import Fit, OutlierDetector, Traits
from outskirts.tables.training import Training


@estimator
class MicroClassifier(OutlierDetector):
    """Summarises the rows into small clusters, and scores by the flags in the nearest ones.

    The score runs from 0 to 1: the flagged share of the `n_neighbors` nearest micro-clusters, plus
    up to a quarter of the rest for being far from them. Without flags, that distance alone ranks.

    Fitted: `cluster_centers_` (in scaled units), `cluster_sizes_`, `cluster_shares_` (flagged).
    """

    uses_labels = True
    traits = Traits(flags_outrank_distance=True)

    max_clusters: int = parameter(whole(2, 100_000), default=1000, kw_only=False)
    n_neighbors: int = parameter(whole(1, 1000), default=20)

    cluster_centers_: Floats = field(init=False)
    cluster_sizes_: Floats = field(init=False)
    cluster_shares_: Floats = field(init=False)

    def _fits_on_clipped_rows(self) -> bool:
        return True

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
