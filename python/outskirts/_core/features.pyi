from collections.abc import Callable

from outskirts._base.types import Floats, Integers, Run
from outskirts._core import Scorer, _Model

class Preparation(_Model):
    columns: int
    takes_missing: bool
    changes_rows: bool
    sources: Integers
    centres: Floats
    scales: Floats
    def __init__(
        self,
        rows: Floats,
        weights: Floats,
        standardise: bool,
        clips: bool,
        encode: bool,
        categorical: list[int],
        passes_missing: bool,
        run: Run,
        /,
    ) -> None: ...
    def transform(self, rows: Floats, run: Run, /) -> Floats: ...
    def clip(self, prepared: Floats, run: Run, /) -> tuple[Floats, Integers]: ...
    def clip_as_given(self, rows: Floats, run: Run, /) -> Floats: ...
    def score(self, model: Scorer, rows: Floats, run: Run, /) -> Floats: ...

def usual_values(rows: Floats, usual: Integers, categorical: list[int], run: Run, /) -> Floats: ...
def project(
    rows: Floats, codes: list[int], weights: Floats, alarms: Integers, run: Run, /
) -> Floats: ...
def column_effects(
    score: Callable[[Floats], Floats],
    rows: Floats,
    usual: Floats,
    carried: list[int],
    top: int,
    run: Run,
    /,
) -> Floats: ...
def relief(
    rows: Floats,
    classes: Integers,
    samples: int,
    neighbors: int,
    active: bool,
    categorical: list[int],
    seed: int,
    run: Run,
    /,
) -> tuple[Floats, Integers, Floats]: ...
