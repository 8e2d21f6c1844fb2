"""Convex layers of whole-number points, in exact arithmetic."""

from collections import Counter


def _turn(a, b, c):
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def corners(points):
    found = set()
    for ordered in (sorted(points), sorted(points, reverse=True)):
        chain = []
        for point in ordered:
            while len(chain) > 1 and _turn(chain[-2], chain[-1], point) <= 0:
                chain.pop()
            chain.append(point)
        found.update(chain)
    return found


def depth(point, others):
    """How many of the others' layers hold the point. A peeling takes one copy of each corner."""
    left, layers = Counter(others), 0
    while left and (point in left or point not in corners({*left, point})):
        left -= Counter(corners(left))
        layers += 1
    return layers
