"""The review loop: rows worth a look go out, and verdicts come back."""

from outskirts.review.loop import Review
from outskirts.review.stopping import Bound

__all__ = ["Bound", "Review"]
