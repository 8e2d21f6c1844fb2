from outskirts._base.types import Floats, Integers, Run
from outskirts._core import Scorer

class Pca(Scorer):
    axes: Floats
    variance_shares: Floats

class OversamplingPca(Scorer):
    ratio: float
    count: float
    direction: Floats
    def extended(
        self, rows: Floats, clipped: Floats, threshold: float, run: Run, /
    ) -> tuple[OversamplingPca, Floats]: ...

def fit_pca(
    clipped: Floats,
    wild: Integers,
    standardised: bool,
    scales: Floats,
    components: int | None,
    share: float,
    seed: int,
    run: Run,
    /,
) -> tuple[Pca, Floats]: ...
def fit_oversampling(
    rows: Floats,
    clipped: Floats,
    wild: Integers,
    standardised: bool,
    ratio: float | None,
    online: bool,
    clean: float,
    run: Run,
    /,
) -> tuple[OversamplingPca, Floats, float]: ...
