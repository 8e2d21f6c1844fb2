from outskirts._base.types import Floats, Integers, Run
from outskirts._core import Scorer

class IsolationForest(Scorer): ...
class ExtraTrees(Scorer): ...

def fit_isolation_forest(
    rows: Floats, usable: Integers, trees: int, most_rows: int, seed: int, run: Run, /
) -> tuple[IsolationForest, Floats]: ...
def fit_extra_trees(
    rows: Floats,
    flagged: Integers,
    trees: int,
    column_share: float,
    least_leaf_rows: int,
    most_leaves: int,
    most_rows: int,
    seed: int,
    run: Run,
    /,
) -> tuple[ExtraTrees, Floats, Floats]: ...
