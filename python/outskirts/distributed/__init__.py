"""Tables too large for one machine, on a Dask cluster.

Each pass over the table is one task per partition, and each task can be repeated without harm,
so Dask's own retries cover the loss of a worker.
"""

from outskirts.distributed.fitting import Fitted, fit
from outskirts.distributed.scoring import Scored, score

__all__ = ["Fitted", "Scored", "fit", "score"]
