from outskirts._core import Scorer, _Model
from outskirts._native import Floats, Integers, Run

class Preparation(_Model):
    columns: int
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
        run: Run,
        /,
    ) -> None: ...
    def transform(self, rows: Floats, run: Run, /) -> Floats: ...
    def clip(self, prepared: Floats, run: Run, /) -> tuple[Floats, Integers]: ...
    def score(self, model: Scorer, rows: Floats, run: Run, /) -> Floats: ...

def usual_values(rows: Floats, usual: Integers, categorical: list[int], run: Run, /) -> Floats: ...
def column_effects(
    preparation: Preparation, model: Scorer, rows: Floats, typical: Floats, run: Run, /
) -> Floats: ...
