"""Every public class and function documents its parameters and attributes, and its example runs."""

import doctest
import inspect
import re

import matplotlib.pyplot as plt
import pytest

import outskirts
from outskirts.detectors.ensemble import SuspectLabels
from outskirts.pipeline import Reason, Verdict

MODULES = [outskirts, *(getattr(outskirts, name) for name in outskirts._SUBMODULES)]
NAMED = [getattr(module, name) for module in MODULES for name in module.__all__]
PUBLIC = {each: None for each in NAMED if inspect.isclass(each) or inspect.isfunction(each)}
each_public = pytest.mark.parametrize(
    "public", [*PUBLIC, Reason, SuspectLabels, Verdict], ids=lambda public: public.__qualname__
)


def names_under(title, public):
    section = re.search(rf"^{title}\n-+\n(.*?)(\n\n|\Z)", inspect.getdoc(public), re.M | re.S)
    entries = re.findall(r"^\S[^:\n]*", section[1] if section else "", re.M)
    return {name.strip(" *") for entry in entries for name in entry.split(",")}


@each_public
def test_the_example_runs(public, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    example = doctest.DocTestParser().get_doctest(public.__doc__, {}, public.__name__, None, 0)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(example)
    plt.close("all")
    assert attempted
    assert not failed


@each_public
def test_parameters_and_attributes_are_listed(public):
    if hasattr(public, "_fields"):
        assert names_under("Attributes", public) >= set(public._fields)
    elif public is not outskirts.Cancelled:
        taken, listed = inspect.signature(public).parameters, names_under("Parameters", public)
        assert listed >= taken.keys() if public is outskirts.scan else listed == taken.keys()
        fitted = {name for name in getattr(public, "__dataclass_fields__", ()) if name[-1] == "_"}
        assert names_under("Attributes", public) >= fitted
