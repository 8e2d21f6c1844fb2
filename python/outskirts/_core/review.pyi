from outskirts._base.types import Floats, Integers, Mask, Run

type _Verdicts = tuple[Integers, Mask]

class Picker:
    def __init__(
        self,
        rows: Floats,
        categorical: list[int],
        scores: Floats,
        probabilities: Floats,
        flagged: Integers,
        cleared: Integers,
        keys: Floats,
        times: Floats,
        seed: int,
        run: Run,
        /,
    ) -> None: ...
    def next(
        self, verdicts: _Verdicts, is_open: Mask, count: int, run: Run, /
    ) -> tuple[Integers, Floats]: ...
    def probabilities_of(self, rows: Integers, verdicts: _Verdicts, run: Run, /) -> Floats: ...
    def likeness_to(self, row: int, others: Integers, run: Run, /) -> Floats: ...

def most_outliers(rows: int, are_finds: Mask, confidence: float, /) -> int: ...
