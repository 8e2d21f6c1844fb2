from outskirts._base.types import Floats, Integers, Run
from outskirts._core import Scorer
from outskirts._core.pairwise import Kernel

class LofOptions:
    def __init__(self, k: int, kernel: Kernel, tie_tolerance: float, /) -> None: ...

class LocalOutlierFactor(Scorer): ...

def fit_lof(
    rows: Floats, options: LofOptions, run: Run, /
) -> tuple[LocalOutlierFactor, Floats]: ...
def nearest_rows(
    rows: Floats, queries: Floats | None, k: int, run: Run, /
) -> tuple[Floats, Integers]: ...
