import numpy as np
import pytest

from outskirts.io.cells import from_objects
from outskirts.tables import labels

NAN = np.nan


def read_labels(name, cells, outlier=(), normal=(), missing=()):
    coding = labels.LabelCoding(name, list(outlier), list(normal), list(missing))
    return coding.read(from_objects(cells), is_part=False)


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "0", ""],
        ["TRUE", "false", " "],
        ["Yes", "nO", "n/a"],
        ["y", "N", None],
        [True, False, None],
        ["1.0", "0.0", "NaN"],
        np.array([1, 0, NAN]),
    ],
)
def test_usual_codings(cells):
    np.testing.assert_equal(read_labels("y", cells).y, [-1, 1, NAN])


@pytest.mark.parametrize("cells", [["1", "-1"], ["2", "4"], ["ok", "fraud"], ["yes", "maybe"]])
def test_an_unclear_coding_stops_and_lists_the_values(cells):
    with pytest.raises(ValueError, match="`outlier=`") as error:
        read_labels("y", cells)
    assert all(f'"{cell}" (1)' in str(error.value) for cell in cells)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"outlier": ["DoS"]}, [1, -1, 1, NAN]),
        ({"normal": ["ok"]}, [1, -1, -1, NAN]),
        ({"outlier": ["dos"], "normal": ["ok"]}, [1, -1, NAN, NAN]),
    ],
)
def test_other_codings(options, expected):
    np.testing.assert_equal(read_labels("y", ["ok", "dos", "probe", ""], **options).y, expected)


def test_a_chosen_word_includes_its_synonyms():
    np.testing.assert_equal(read_labels("y", ["no", "N", "yes"], outlier=["no"]).y, [-1, -1, 1])


def test_a_mistyped_value_is_refused():
    with pytest.raises(ValueError, match='no value "frod"'):
        read_labels("y", ["ok", "fraud"], outlier=["frod"])
