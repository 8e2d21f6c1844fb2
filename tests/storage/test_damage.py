import pickle

import numpy as np
import pytest

import outskirts
from storage.forgery import PREFIX, fuzz, header_of, signed, take_apart
from storage.samples import NAMES, sample


@pytest.fixture
def data(tmp_path):
    sample("SVDD")[0].save(tmp_path / "model.osk")
    return (tmp_path / "model.osk").read_bytes()


@pytest.fixture
def refused(tmp_path):
    def refused(data, message):
        (tmp_path / "bad.osk").write_bytes(data)
        with pytest.raises(ValueError, match=rf"bad\.osk .*{message}"):
            outskirts.load(tmp_path / "bad.osk")

    return refused


def test_the_documented_layout_is_the_real_one(data):
    content, arrays = take_apart(data)
    assert signed(header_of(content, arrays), arrays) == data


def test_a_file_of_the_wrong_length_is_refused(data, refused):
    for size in [*range(1, 40), *range(40, len(data), 97), len(data) - 1]:
        refused(data[:size], "truncated")
    refused(data + b"\n", "too long")


def test_a_flipped_bit_is_refused_wherever_it_is(data, refused):
    for at in [*range(PREFIX.size), *range(PREFIX.size, len(data), 53), len(data) - 1]:
        altered = data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :]
        refused(altered, "altered" if at >= PREFIX.size else "")


def test_a_newer_file_asks_for_an_upgrade(data, refused):
    content, arrays = take_apart(data)
    refused(signed(header_of(content, arrays), arrays, version=3), "Upgrade outskirts")
    refused(signed(header_of(content | {"class": "Novelty"}, arrays), arrays), "Upgrade outskirts")


def test_other_files_are_named_as_such(refused):
    for data in (b"", b"a,b\n1,2\n", pickle.dumps(sample("SVDD")[0])):
        refused(data, "not an outskirts model")


def test_a_huge_size_is_refused_before_it_is_read(data, refused):
    refused(PREFIX.pack(data[:8], 1, 10, 2**40), "limit of 4 GiB")
    content, arrays = take_apart(data)
    header = header_of(content, arrays)
    header["arrays"][0][1] = [2**40]
    refused(signed(header, arrays), "not a valid model")


@pytest.mark.parametrize(
    "fitted",
    [
        {"predict": 1},
        {"__class__": 1},
        {"radius_": {"record": ["Path", {}]}},
        {"radius_": {"native": ["__loader__", "name", {}]}},
        {"radius_": {"native": ["svdd", "fit", {}]}},
    ],
)
def test_a_file_builds_listed_classes_and_fitted_attributes_only(data, refused, fitted):
    content, arrays = take_apart(data)
    content["fitted"] |= fitted
    refused(signed(header_of(content, arrays), arrays), "not a valid model")


def test_an_array_of_objects_is_refused(data, refused):
    content, arrays = take_apart(data)
    refused(signed(header_of(content, [np.array([None]), *arrays]), arrays), "unknown type")


@pytest.mark.parametrize("name", NAMES)
def test_a_forged_file_is_refused_or_harmless(name, tmp_path):
    assert 0 < fuzz(name, 100, tmp_path) < 100
