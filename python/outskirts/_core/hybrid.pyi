from outskirts._base.types import Floats, Integers, Run
from outskirts._core import Scorer
from outskirts._core.features import Preparation

class Hybrid(Scorer):
    def contributions(self, prepared: Floats, run: Run, /) -> dict[str, Floats]: ...

def fit(
    preparation: Preparation, rows: Floats, flagged: Integers, seed: int, run: Run, /
) -> tuple[Hybrid, Floats, Floats]: ...
def audit_labels(
    scores: Floats, flagged: Integers, called_normal: Integers, run: Run, /
) -> tuple[Floats, Floats]: ...
def forest_likelihoods(rows: Floats, flagged: Integers, seed: int, run: Run, /) -> Floats: ...
