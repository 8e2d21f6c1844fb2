from outskirts._base.types import Floats, Integers, Run
from outskirts._core.cluster import KernelKMeansOptions
from outskirts._core.neighbors import LofOptions

def from_forest(rows: Floats, flagged: Integers, seed: int, run: Run, /) -> Floats: ...
def from_kernel_kmeans(
    rows: Floats, flagged: Integers, options: KernelKMeansOptions, run: Run, /
) -> Floats: ...
def from_kernel_lof(
    rows: Floats, flagged: Integers, options: LofOptions, run: Run, /
) -> Floats: ...
