from outskirts._base.types import Floats, Integers, Run
from outskirts._core import Scorer
from outskirts._core.pairwise import Kernel

class SolverSummary:
    stop_reason: str
    steps: int
    kernel_evaluations: float

class Svdd(Scorer): ...

class SvddFit:
    model: Svdd
    training_scores: Floats
    held_out_scores: Floats
    support: Integers
    coefficients: Floats
    squared_radius: float
    threshold: float
    margin: float
    objective: float
    summary: SolverSummary

def fit(
    rows: Floats,
    normal: Floats,
    outlier: Floats,
    kernel: Kernel,
    nu: float,
    outlier_nu: float,
    cost: float | None,
    margin: float,
    margin_may_narrow: bool,
    tolerance: float,
    max_steps: int,
    run: Run,
    /,
) -> SvddFit: ...
def solve_dual(
    rows: Floats,
    kernel: Kernel,
    lower: Floats,
    upper: Floats,
    linear: Floats | None,
    groups: Integers,
    totals: list[float],
    tolerance: float,
    max_steps: int,
    run: Run,
    /,
) -> tuple[Floats, Floats, SolverSummary]: ...
def weights_from_likelihoods(
    likelihoods: Floats, flagged: Integers, both: bool, /
) -> tuple[Floats, Floats]: ...
