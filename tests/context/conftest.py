import copy

import pytest

import outskirts
from records import payments


@pytest.fixture(scope="session")
def table():
    return payments(12_000)[0]


@pytest.fixture(scope="session")
def scanned(table):
    return outskirts.scan(table[:9000], "fraud", label_delay="3d")


@pytest.fixture
def model(scanned):
    """Of the first 9,000 rows. A test may change its history."""
    return copy.deepcopy(scanned.model)


@pytest.fixture(scope="session")
def later(table):
    return table[9000:]
