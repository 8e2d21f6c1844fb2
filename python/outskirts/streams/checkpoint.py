"""How far a stream has come. On disk it is an ordinary saved model, with three more fields."""

import time
from typing import Any, NamedTuple

import numpy as np

from outskirts._base.types import Floats
from outskirts._storage.models import load

# So that a slow stream loses little too.
_SECONDS_BETWEEN_SAVES = 10
# A large history is slow to save. A save that takes longer than this is followed by so many times
# as long without one.
_QUICK_SECONDS, _RESTS = 0.1, 10


class Checkpoint(NamedTuple):
    """Never changed in place, so whatever an interruption finds is consistent."""

    model: Any
    waiting: Floats  # rows that are answered, but too few yet to be learnt
    row: int = 0  # the last one answered, counted over all runs
    line: int = 0  # its line in the input of its own run

    def save(self, path: str) -> None:
        model = self.model._snapshot()
        model._stream = [self.waiting, self.row, self.line]
        model.save(path)

    @classmethod
    def start(cls, model: Any) -> Checkpoint:
        return cls(model, np.empty((0, model.n_features_in_)))

    @classmethod
    def load(cls, path: str) -> Checkpoint:
        model = load(path)
        schema = getattr(model, "schema_", None)
        goes_on = hasattr(model, "partial_fit") or (schema and schema.histories)
        if not goes_on or not hasattr(model, "outlier_score"):
            raise ValueError(
                f"{path} holds a {type(model).__name__}, which cannot learn from a stream and has "
                "no history. Use outskirts score, or name another file."
            )
        match vars(model).pop("_stream", None):
            case None:
                return cls.start(model)
            case [np.ndarray(shape=(_, model.n_features_in_)) as waiting, int(row), int(line)] if (
                0 <= row < 2**62
            ):
                return cls(model, waiting, row, line)
        raise ValueError(f"{path} is damaged: its place in the stream cannot be read.")


class Keeper:
    """Holds the latest checkpoint. With a path, saves it `every` so many rows and on closing."""

    latest: Checkpoint

    def __init__(self, path: str | None, every: int) -> None:
        self._path, self._every = path, every
        self._is_saved, self._due_row, self._due_time = True, 0, 0.0
        self._rested_time = 0.0

    def advance(self, checkpoint: Checkpoint) -> None:
        self.latest, self._is_saved = checkpoint, False
        now = time.monotonic()
        if (checkpoint.row >= self._due_row or now >= self._due_time) and now >= self._rested_time:
            self.close()

    def close(self) -> None:
        if self._path is None or self._is_saved:
            return
        start = time.process_time()
        self.latest.save(self._path)
        if (seconds := time.process_time() - start) > _QUICK_SECONDS:
            self._rested_time = time.monotonic() + _RESTS * seconds
        self._is_saved, self._due_row = True, self.latest.row + self._every
        self._due_time = time.monotonic() + _SECONDS_BETWEEN_SAVES
