"""Detectors that keep learning."""

import threading
from dataclasses import replace
from typing import Any, Self

from outskirts._base.types import Floats
from outskirts.detectors.base import Fit, OutlierDetector
from outskirts.pipeline import Pipeline


class StreamingDetector(OutlierDetector):
    """An update builds a new pipeline and swaps it in, so other threads may score meanwhile."""

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Learn from more rows. The first call is `fit`, and fixes the columns' scaling.

        Parameters
        ----------
        X : array or table
            Afterwards, `outlier_scores_` holds the scores of these rows.
        y : ignored

        Returns
        -------
        self
        """
        with vars(self).setdefault("_lock", threading.Lock()):
            if not self.__sklearn_is_fitted__():
                return self.fit(X, y)
            earlier, rows = self._encoded(X)
            fit = self._update(earlier, earlier.detector.scaling.transform(rows, self._run()))
            self._adopt(self._updated(earlier, fit), fit)
        return self

    def _update(self, earlier: Pipeline, rows: Floats) -> Fit:
        """A new model that has also seen the scaled `rows`; the earlier one stays as it is."""
        raise NotImplementedError

    def _updated(self, earlier: Pipeline, fit: Fit) -> Pipeline:
        detector = replace(earlier.detector, model=fit.model, own_threshold=fit.own_threshold)
        calibrator = earlier.calibrator.following(fit.out_of_sample, self._run())
        return Pipeline(earlier.encoder, detector, calibrator)
