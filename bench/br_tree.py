"""BRTree against the rtree package (libspatialindex), and what its Bloom filters save.

python bench/br_tree.py
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import rtree

from harness import best_time, standardised_set
from outskirts.index import BRTree

ROWS, QUERIES = 100_000, 2000


def microseconds(work: Callable[[], Any], count: int) -> tuple[float, Any]:
    seconds, result = best_time(work, 0.3)
    return seconds / count * 1e6, result


def compare(title: str, points: np.ndarray, hits: int) -> None:
    """Each query is a cube about an entry, sized to hold `hits` entries at the median."""
    centres = points[:QUERIES]
    reach = np.median([np.sort(np.abs(points - c).max(axis=1))[hits] for c in centres[:21]])
    low, high = centres - reach, centres + reach
    settings = rtree.index.Property(dimension=points.shape[1])
    loads = (
        best_time(lambda: BRTree(points, n_jobs=1), 0.1),
        best_time(lambda: rtree.Index((np.arange(ROWS), points, points), properties=settings), 0.1),
    )
    (_, tree), (_, peer) = loads
    boxes, pairs = np.c_[low, high].tolist(), list(zip(low, high, strict=True))
    single = (
        microseconds(lambda: [tree.range(*pair) for pair in pairs], QUERIES),
        microseconds(lambda: [list(peer.intersection(box)) for box in boxes], QUERIES),
    )
    batch = (
        microseconds(lambda: tree.range(low, high), QUERIES),
        microseconds(lambda: peer.intersection_v(low, high), QUERIES),
    )
    expected = list(map(sorted, single[1][1]))
    assert [f.tolist() for f in single[0][1]] == [f.tolist() for f in batch[0][1]] == expected
    cells = (f"{a:7.3g} {b:7.3g} ({b / a:4.1f}x)" for (a, _), (b, _) in (single, batch, loads))
    print(f"{title:12} {np.mean(list(map(len, expected))):6.0f}", *cells)


def filters(title: str, points: np.ndarray) -> None:
    """The absent points are further rows of the same kind."""
    held, absent = points[: len(points) // 2], points[len(points) // 2 :]
    cells = []
    for bits in (0, 12):
        tree = BRTree(held, bloom_bits=bits, n_jobs=1)._tree
        for queries in (absent, held):
            time, found = microseconds(
                lambda t=tree, q=queries: t.equal(q, q, (1, None)), len(held)
            )
            cells.append(f"{found[2] / len(queries):6.2f} {time:6.3f}")
    print(f"{title:12}", *cells)


def main() -> None:
    sets = {
        "uniform, 2": np.random.default_rng(0).random((ROWS, 2)),
        "cover, 3": standardised_set("cover", ROWS)[:, :3].copy(),
        "cover, 10": standardised_set("cover", ROWS),
    }
    print("Mean hits; ours and rtree's single query (us), batched (us) and load (s); one thread")
    for title, points in sets.items():
        for hits in (10, 500):
            compare(title, points, hits)
    print("Nodes and us per point query: absent, present without filters; the same with them")
    for title, points in sets.items():
        filters(title, points)


if __name__ == "__main__":
    main()
