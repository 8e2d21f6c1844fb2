import numpy as np
import pytest

import outskirts
from claims import claims


@pytest.fixture(scope="package")
def table():
    """The rows, and which of them truly are frauds."""
    rows, truth = zip(*claims(2500), strict=True)
    return list(rows), np.array(truth)


@pytest.fixture(scope="package")
def found(table):
    return outskirts.scan(table[0], label="fraud")
