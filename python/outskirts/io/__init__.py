"""One reader for files, pipes and frames, and the writers.

`spelling`, `cells`, `table` and `frames` need NumPy alone, so a service can score without Arrow.
"""
