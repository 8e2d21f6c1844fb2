"""From a table as people have it to the numeric matrix that detectors take. It needs NumPy alone.

Each column gets a role, and a `Column` that reads its cells. Transforms turn those values into
features, and a `Schema` holds all three.
"""
