"""Reconstruction error under principal component analysis."""

from typing import ClassVar

from outskirts import _core
from outskirts._native import Floats, Progress, Seed
from outskirts._parameters import Rule, number, whole
from outskirts._training import Training
from outskirts.detectors.base import Fit, OutlierDetector


class PCA(OutlierDetector):
    """Scores the squared error of rebuilding a row from the leading principal components.

    `n_components` is their number, below that of the columns, or the share of the variance that
    they must explain. A share always leaves out at least one direction in which the rows vary.

    Fitted: `n_components_`, `components_` (in scaled units), `explained_variance_ratio_`.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "n_components": whole(0) | number("a share between 0 and 1", lambda v: 0 < v < 1)
    }

    n_components: float
    n_components_: int
    components_: Floats
    explained_variance_ratio_: Floats

    def __init__(
        self,
        n_components: float = 0.9,
        *,
        false_alarm_rate: float = 0.01,
        scale: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        progress: Progress | None = None,
    ) -> None:
        self._store(locals())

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
        scores = model.score(training.rows, training.run)
        wild = training.clipped[1]
        held_out[wild] = scores[wild]
        return Fit(model, scores, held_out, attributes=attributes)
