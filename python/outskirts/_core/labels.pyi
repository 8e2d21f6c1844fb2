from outskirts._base.types import Floats, Integers, Run

def audit(
    scores: Floats,
    flagged: Integers,
    cleared: Integers,
    weights: Floats,
    groups: Integers,
    run: Run,
    /,
) -> tuple[Floats, Floats, bool, bool, list[float], list[float], float]: ...
