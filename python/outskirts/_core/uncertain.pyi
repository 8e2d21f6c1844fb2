from outskirts._base.types import Floats, Integers, Run
from outskirts._core import Scorer, _Model
from outskirts._core.features import Preparation
from outskirts._core.pairwise import Kernel
from outskirts._core.svdd import SolverSummary

# Values, errors, and whether the errors are uniform.
type _Measured = tuple[Floats, Floats, bool]
# Scores, subspaces and probabilities.
type _Assessments = tuple[Floats, Integers, Floats]

class DensityOptions:
    def __init__(
        self,
        delta: float,
        eta: float,
        max_dimensions: int,
        max_subspaces: int,
        micro_clusters: int,
        draws: int,
        seed: int,
        /,
    ) -> None: ...

class DensityOutliers(Scorer):
    @property
    def subspaces(self) -> list[list[int]]: ...
    def assess(self, rows: _Measured, run: Run, /) -> _Assessments: ...
    def relative_density(self, subspace: int, rows: Floats, run: Run, /) -> Floats: ...

class SpatialIndex:
    def __init__(self, rows: _Measured, run: Run, /) -> None: ...
    def range_query(
        self, low: Floats, high: Floats, threshold: float, run: Run, /
    ) -> tuple[Integers, Floats]: ...
    def join(
        self,
        left: _Measured,
        eps: float,
        threshold: float,
        max_pairs: int,
        with_itself: bool,
        run: Run,
        /,
    ) -> tuple[Integers, Floats]: ...
    def fdbscan(
        self, eps: float, min_samples: int, adopt: bool, run: Run, /
    ) -> tuple[Floats, Floats]: ...

class DecisionFunction(_Model):
    @property
    def columns(self) -> int: ...
    def at(self, rows: Floats, run: Run, /) -> Floats: ...
    def gradients(self, rows: Floats, run: Run, /) -> Floats: ...

def paired_errors(rows: Floats, pairing: Integers, typical: Floats, run: Run, /) -> Floats: ...
def prepared_errors(errors: Floats, preparation: Preparation, run: Run, /) -> Floats: ...
def count_votes(margins: Floats, classes: int, parts_ties: bool, run: Run, /) -> Floats: ...
def deviation_of_cells(rows: Floats, run: Run, /) -> float: ...
def fit_density(
    rows: _Measured, columns: list[int], options: DensityOptions, run: Run, /
) -> tuple[DensityOutliers, _Assessments]: ...
def fit_tsvc(
    rows: _Measured,
    signs: Floats,
    kernel: Kernel,
    cost: float,
    reach: float,
    max_rounds: int,
    tolerance: float,
    max_steps: int,
    run: Run,
    /,
) -> tuple[DecisionFunction, Integers, Floats, SolverSummary]: ...
def frequent_itemsets(
    ends: Integers,
    items: Integers,
    probabilities: Floats,
    item_count: int,
    min_support: float,
    max_itemsets: int,
    run: Run,
    /,
) -> tuple[Integers, Integers, Floats]: ...
