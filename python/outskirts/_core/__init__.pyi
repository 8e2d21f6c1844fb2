from typing import Any, Self

from outskirts._base.types import Floats, Run

from . import cells as cells
from . import cluster as cluster
from . import context as context
from . import ensemble as ensemble
from . import features as features
from . import forest as forest
from . import index as index
from . import labels as labels
from . import likelihood as likelihood
from . import neighbors as neighbors
from . import pairwise as pairwise
from . import pca as pca
from . import review as review
from . import statistical as statistical
from . import svdd as svdd
from . import tables as tables
from . import uncertain as uncertain
from . import validation as validation

class Cancelled(RuntimeError): ...

class _Model:
    def state(self) -> dict[str, Any]: ...
    @classmethod
    def from_state(cls, state: dict[str, Any], /) -> Self: ...

class Scorer(_Model):
    @property
    def columns(self) -> int: ...
    def score(self, rows: Floats, run: Run, /) -> Floats: ...

def build_info() -> dict[str, Any]: ...
