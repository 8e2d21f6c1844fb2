"""Detectors that keep learning."""

import threading
from dataclasses import replace
from typing import Any, Self

from outskirts import _core
from outskirts._base.types import Floats, Integers
from outskirts.detectors.base import OutlierDetector
from outskirts.detectors.fit import Fit
from outskirts.pipeline import Pipeline
from outskirts.tables.encoder import Encoded


class StreamingDetector(OutlierDetector):
    """An update builds a new pipeline and swaps it in, so other threads may score meanwhile."""

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Learn from more rows. The first call is `fit`, and fixes the columns' scaling.

        Spikes and bursts are scored, but not learnt.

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
            self._adopt(*self._step(*self._encoded(X)))
            if not isinstance(X, Encoded):
                self.observe(X)
        return self

    def _step(self, earlier: Pipeline, rows: Floats) -> tuple[Pipeline, Fit]:
        """The next pipeline, and the scores of all the `rows`."""
        run, detector = self._run(), earlier.detector
        scores = detector.score(rows, run)
        gate = earlier.gate or _core.validation.BurstGate()
        gate, admitted = gate.after(scores, earlier.calibrator, run)
        fit = Fit(detector.model, scores, own_threshold=detector.own_threshold)
        calibrator = earlier.calibrator
        if len(admitted):
            scaled = detector.scaling.transform(rows[admitted], run)
            fit = self._update(earlier, scaled, scores[admitted])
            calibrator, scores[admitted] = calibrator.following(fit.scores, run), fit.scores
        detector = replace(detector, model=fit.model, own_threshold=fit.own_threshold)
        later = replace(
            earlier, detector=detector, calibrator=calibrator, seen_rows=None, gate=gate
        )
        return later, self._spread(fit._replace(scores=scores), admitted)

    def _update(self, earlier: Pipeline, rows: Floats, scores: Floats) -> Fit:
        """A new model that has also seen the scaled `rows`, which the earlier one gave `scores`."""
        raise NotImplementedError

    def _spread(self, fit: Fit, admitted: Integers) -> Fit:
        """With any attribute of the `admitted` rows spread over all that were scored."""
        return fit
