from outskirts._base.types import Floats, Integers, Run
from outskirts._core import Scorer, _Model
from outskirts._core.pairwise import Kernel

class KernelKMeansOptions:
    def __init__(
        self,
        clusters: int,
        kernel: Kernel,
        starts: int,
        max_iterations: int,
        max_landmarks: int,
        seed: int,
        /,
    ) -> None: ...

class KernelKMeans(_Model):
    iterations: int
    def __init__(self, rows: Floats, options: KernelKMeansOptions, run: Run, /) -> None: ...
    def assign(self, rows: Floats, run: Run, /) -> tuple[Integers, float]: ...

class OnePass(_Model):
    radius: float
    sizes: Floats
    def __init__(
        self, like: Floats, radius: float, max_clusters: int, categorical: list[int], /
    ) -> None: ...
    def extended(self, rows: Floats, run: Run, /) -> tuple[OnePass, Integers]: ...
    def nearest(self, rows: Floats, run: Run, /) -> Integers: ...

class Cbod(Scorer):
    clustering: OnePass
    factors: Floats
    sample: Floats
    def __init__(self, clustering: OnePass, sample: Floats, added: Floats, run: Run, /) -> None: ...
    def threshold(self, outlier_share: float, scores: Floats, /) -> float: ...

def cross_fitted_cbod(empty: OnePass, clipped: Floats, seed: int, run: Run, /) -> Floats: ...
def default_radius(rows: Floats, categorical: list[int], seed: int, /) -> float: ...
