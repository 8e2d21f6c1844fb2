from typing import ClassVar

from outskirts._base.types import Floats, Integers, Run
from outskirts._core import Scorer

class CovarianceOptions:
    def __init__(
        self, robust: bool, support_fraction: float | None, ridge: float | None, seed: int, /
    ) -> None: ...

class Gaussian(Scorer):
    centre: Floats

class Regression(Scorer):
    residual_map: tuple[Floats, Floats]

class MixtureOptions:
    def __init__(
        self,
        components: int | None,
        most_components: int,
        least_share: float,
        ridge: float | None,
        starts: int,
        most_steps: int,
        tolerance: float,
        seed: int,
        /,
    ) -> None: ...

class GaussianMixture(Scorer):
    normal_components: Integers
    components: list[tuple[float, Floats, Floats]]
    def extended(self, rows: Floats, run: Run, /) -> GaussianMixture: ...

class ColumnTest:
    __members__: ClassVar[dict[str, ColumnTest]]

class Univariate(Scorer):
    rulers: tuple[Floats, Floats, Floats]
    def __init__(self, rows: Floats, test: ColumnTest, run: Run, /) -> None: ...

class Knn(Scorer): ...
class Kde(Scorer): ...
class ConvexPeeling(Scorer): ...

def fit_gaussian(
    rows: Floats, options: CovarianceOptions, run: Run, /
) -> tuple[Gaussian, Floats, Floats, Floats]: ...
def fit_regression(
    rows: Floats, options: CovarianceOptions, run: Run, /
) -> tuple[Regression, Floats]: ...
def fit_mixture(
    rows: Floats, options: MixtureOptions, run: Run, /
) -> tuple[GaussianMixture, Floats, Floats, int, bool]: ...
def left_out_grubbs(statistics: Floats, /) -> Floats: ...
def fit_knn(
    rows: Floats, k: int, averages: bool, mahalanobis: bool, run: Run, /
) -> tuple[Knn, Floats]: ...
def scott_bandwidth(rows: Floats, /) -> float: ...
def fit_kde(rows: Floats, bandwidth: float, run: Run, /) -> tuple[Kde, Floats]: ...
def fit_peeling(
    rows: Floats, planes: int, rows_per_plane: int, seed: int, run: Run, /
) -> tuple[ConvexPeeling, Floats, Floats]: ...
