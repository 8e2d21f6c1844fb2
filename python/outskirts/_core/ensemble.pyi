from outskirts._base.types import Floats, Integers, Run
from outskirts._core import Scorer

class Ensemble(Scorer):
    def contributions(self, rows: Floats, run: Run, /) -> dict[str, Floats]: ...

class Version1(Scorer):
    def contributions(self, prepared: Floats, run: Run, /) -> dict[str, Floats]: ...

def fit(
    rows: Floats,
    flagged: Integers,
    cleared: Integers,
    weights: Floats,
    groups: Integers,
    categorical: list[int],
    uses: tuple[list[int], list[int], list[float]],
    scale: bool,
    seed: int,
    without: list[str],
    run: Run,
    /,
) -> tuple[Ensemble, Floats, Floats]: ...
