from outskirts._base.types import Floats, Integers, Run
from outskirts._core import Scorer, _Model

# All queries' entries, how many belong to each query, and the nodes visited.
type _Matches = tuple[Integers, list[int], int]

class BrTree(_Model):
    size: int
    columns: int
    def __init__(self, low: Floats, high: Floats, bloom_bits: int, run: Run, /) -> None: ...
    def copy(self) -> BrTree: ...
    def insert(self, low: Floats, high: Floats, run: Run, /) -> None: ...
    def equal(self, low: Floats, high: Floats, run: Run, /) -> _Matches: ...
    def intersecting(self, low: Floats, high: Floats, run: Run, /) -> _Matches: ...
    def covering(self, low: Floats, high: Floats, run: Run, /) -> _Matches: ...

class MicroClassifier(Scorer):
    centres: Floats
    sizes: Floats
    flags: Floats

def fit_micro_classifier(
    rows: Floats, flagged: Integers, max_clusters: int, neighbors: int, seed: int, run: Run, /
) -> tuple[MicroClassifier, Floats]: ...
