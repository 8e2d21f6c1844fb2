"""Detectors that keep learning."""

import threading
from typing import Any, Self

import numpy as np

from outskirts._calibration import Calibration
from outskirts._native import Floats
from outskirts._training import filled
from outskirts.detectors.base import Fit, FittedState, OutlierDetector

# Thresholds and p-values follow this many of the latest scores.
RECENT_SCORES = 10_000
# Sorting them costs more than learning one row, so it waits until this share of them is new.
_STALE_SHARE = 0.01


class StreamingDetector(OutlierDetector):
    """An update builds a new model and swaps it in, so other threads may score meanwhile."""

    _recent: Floats | None  # the calibration's scores, oldest first; None before any update
    _unsorted: Floats  # those that came after them

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Learn from more rows. The first call is `fit`, and fixes the columns' scaling.

        `outlier_scores_` then holds this batch's scores.
        """
        with vars(self).setdefault("_lock", threading.Lock()):
            if not self.__sklearn_is_fitted__():
                return self.fit(X, y)
            state = self._state
            rows = state.preparation.transform(filled(self._rows(X), state.fill), self._run())
            fit = self._update(state, rows)
            self._set_fitted(
                **self._recalibrated(
                    state._replace(model=fit.model, own_threshold=fit.own_threshold), fit
                ),
                _held_out=fit.held_out,
                outlier_scores_=fit.scores,
                **fit.attributes or {},
            )
        return self

    def _update(self, state: FittedState, rows: Floats) -> Fit:
        """A new model that has also seen the prepared `rows`; `state.model` stays as it is."""
        raise NotImplementedError

    def _recalibrated(self, state: FittedState, fit: Fit) -> dict[str, Any]:
        """`_state` for the updated model, and what the next call will need."""
        recent = self._recent
        if recent is None:
            recent = self.held_out_scores_[-RECENT_SCORES:].copy()
        latest = fit.scores if fit.held_out is None else fit.held_out
        unsorted = np.concatenate([self._unsorted, latest[-RECENT_SCORES:]])
        if len(unsorted) >= _STALE_SHARE * len(recent):
            recent, unsorted = np.concatenate([recent, unsorted])[-RECENT_SCORES:], np.empty(0)
            state = state._replace(calibration=Calibration.of(recent))
        return {"_state": state, "_recent": recent, "_unsorted": unsorted}

    def _check_loaded(self) -> None:
        super()._check_loaded()
        if self._unsorted.ndim != 1 or (self._recent is not None and self._recent.ndim != 1):
            raise ValueError("its recent scores are not a list")

    def _set_fitted(self, **attributes: Any) -> None:
        super()._set_fitted(**{"_recent": None, "_unsorted": np.empty(0)} | attributes)
