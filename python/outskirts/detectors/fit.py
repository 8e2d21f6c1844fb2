"""What a method hands over once it has learnt."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

from outskirts import _core
from outskirts._base.types import Floats


class Fit(NamedTuple):
    """What a detector's `_fit` returns."""

    model: _core.Scorer
    scores: Floats
    held_out: Floats | None = None  # where `scores` are not out of sample already
    own_threshold: float | None = None  # holds until a false-alarm rate is given
    attributes: dict[str, Any] | None = None

    @property
    def out_of_sample(self) -> Floats:
        return self.scores if self.held_out is None else self.held_out

    def changed(self, change: Callable[[Floats], Floats]) -> Self:
        """With both kinds of score changed."""
        held_out = None if self.held_out is None else change(self.held_out)
        return self._replace(scores=change(self.scores), held_out=held_out)
