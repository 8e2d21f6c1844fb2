"""Every binding in `outskirts._core`, and calls to each that work.

Random arguments would fail the first check and reach nothing, so the tests spoil real calls.
"""

import inspect
import pickle
import tempfile
import warnings
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from matplotlib.figure import Figure

import outskirts
from estimators import FITTABLE, labelled_rows, output_of
from outskirts import _core, core, likelihood, plot, uncertain
from outskirts.index import BRTree
from outskirts.io.arrow import text_array
from outskirts.io.cells import buffers_of
from storage.samples import STORED


def _discover(owner, prefix=""):
    for name, member in vars(owner).items():
        if inspect.ismodule(member) or (inspect.isclass(member) and "Cancelled" not in name):
            if not hasattr(member, "__members__"):
                yield from _discover(member, f"{prefix}{name}.")
        elif isinstance(member, property) or (
            inspect.isbuiltin(getattr(member, "__func__", member)) and "pybind11" not in name
        ):
            yield prefix + name, (owner, name)


BINDINGS = dict(_discover(_core))


def function_of(binding):
    """A method or property takes its object first. A constructor does not."""
    owner, name = BINDINGS[binding]
    member = getattr(owner, name)
    return owner if name == "__init__" else getattr(member, "fget", member)


class Recipe(NamedTuple):
    """How to make an object of options, so that those can be spoiled too."""

    kind: type
    arguments: tuple


def _use_tables():
    rows = [
        f"{n},{n % 9}%,2024-01-{n % 9 + 1:02},{n % 9}:30,{45_000 + n % 9},{n % 4 == 0}"
        for n in range(80)
    ]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "t.csv")).write_text(
            "\n".join(["# by us", "n,share,day,at,due_date,y", *rows, "7,8,45001"])
        )
        found = outskirts.scan(path, "y")
        plot.row_map(found, Figure().add_subplot())
    _core.context.hashes_of_plain(buffers_of(text_array(["a", "07"])), (1, None))
    _core.cells.is_word("a"), _core.tables.are_stray(1, 9)


def _use_context():
    random = np.random.default_rng(0)
    table = {
        "at": np.datetime64("2024-01-01T00") + np.arange(120),
        "card": random.integers(0, 25, 120),
        "shop": random.choice(["a", "b", "c"], 120),
        "items": random.integers(0, 50, 120),
        "note": [f"paid for {n} things" for n in range(120)],
    }
    table["amount"] = np.exp(5 * (table["shop"] == "a") + random.normal(size=120))
    model = outskirts.scan(table, entity="card").model
    records = np.c_[np.arange(120.0).repeat(4).reshape(-1, 4), table["card"]]
    _core.context.flags_in_hindsight(records, 4, np.sign(table["items"] - 9.5), 9.0, (1, None))
    model.observe(table), model.schema_.context.histories[0].model.size()
    outskirts.scan(table | {"y": table["items"] < 9}, "y")
    for each in model.schema_.context.transforms:
        each.check(), getattr(each.model, "cells", int)()


def _use_review():
    X, y = labelled_rows(80, 3)
    table = {"card": np.arange(80) % 9, "a": X[:, 0], "y": np.where(X[:, 1] > 0, np.nan, y == -1)}
    review = outskirts.Review(table, "y", entity="card")
    review.record(1, "outlier"), review.record(review.next(1, "sample")[0].row, "normal")
    review.next(3), review.next(3, "doubts"), review.similar(2), review.bound()


def _use_everything():
    _use_review()
    _use_context()
    _core.validation.cross_fit(np.arange(80) % 3, lambda kept, held: held / 2, (1, None))
    _use_tables()
    _core.tables.release_free_memory()
    X, y = labelled_rows(80, 3)
    measured = uncertain.UncertainArray(X, 0.2)
    coded = np.c_[X, np.arange(80) % 3]
    for kind in FITTABLE:
        model = kind().fit(X, y)
        output_of(model, X)
        if hasattr(model, "partial_fit"):
            model.partial_fit(X)
    gross = outskirts.KNN().fit(np.r_[X, X[:5] + 99], groups=np.arange(85) // 2)
    gross.drift(X + 9)
    _core.validation.SeenRows(X, y, (1, None)).recalled(X, y, (1, None))
    small = outskirts.Gaussian().fit(X)
    small.select(X), small.p_value(X), small.score_one(X[0])
    small._pipeline.calibrator.pooled(X[:, 0].copy(), (1, None))
    outskirts.SVDD(kernel="poly").fit(X, y)
    outskirts.Gaussian(robust=False).fit(X)
    outskirts.CBOD(categorical=[3]).fit(coded)
    detector = outskirts.Detector(categorical=[3]).fit(coded, y)
    detector.explain(coded[:3]), detector.member_scores(coded)
    outskirts.load(STORED / "Detector.osk").member_scores(X)
    uncertain.DensityOutliers().fit(measured).relative_density(X, [0])
    uncertain.FDBSCAN().fit(measured)
    _ = uncertain.TSVC(kernel="linear").fit(measured, y).coef_
    uncertain.TSVC().fit(X, coded[:, 3]).decision_function(X)
    uncertain.range_query(measured, -1, 1), uncertain.join(measured, None, 1)
    uncertain.frequent_itemsets([{"a": 0.9, "b": 0.8, "c": 0.5}] * 4, 1)
    tree = BRTree(X - 1, X + 1)
    tree.insert(X), tree.point(X), tree.range(X, X + 1), tree.cover(X), pickle.dumps(tree)
    for method in likelihood.METHODS:
        core.likelihoods(X, y, method)
    core.solve_dual(X, 0, 0.1, linear=y), core.kernel_sums(X, y, X), core.neighbors(X, 3, X)
    _core.forest.fit_extra_trees(X, np.arange(9), 10, 0.5, 3, 100, 100, 0, (2, None))
    _core.statistical.left_out_grubbs(np.abs(X[:, 0]))
    _core.pairwise.multiply_add_peak(10), outskirts.build_info()


@cache
def recorded():
    """The argument lists that each binding was called with, and the objects that were made."""
    calls, objects, recipes = defaultdict(list), [], {}

    def noted(value):
        if type(value).__module__.startswith("outskirts._core"):
            objects.append(value)
        return recipes.get(id(value), value)

    def recording(binding, function):
        def call(*arguments):
            result = function(*arguments)
            if binding.endswith("__init__"):
                made, *arguments = arguments
                if binding.endswith(("Options.__init__", "Kernel.__init__")):
                    recipes[id(made)] = Recipe(type(made), tuple(map(noted, arguments)))
                noted(made)
            calls[binding].append(tuple(map(noted, arguments)))
            for part in result if isinstance(result, tuple) else [result]:
                noted(part)
            return result

        return call

    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for binding, (owner, name) in BINDINGS.items():
            if not isinstance(vars(owner)[name], property | staticmethod):
                patch.setattr(owner, name, recording(binding, getattr(owner, name)))
        _use_everything()

    # A detector's own callback would only fail on spoiled folds, which tests nothing here.
    del calls["validation.cross_fit"][1:]
    for binding, (owner, name) in BINDINGS.items():
        if isinstance(vars(owner)[name], property) or name in ("state", "__reduce__"):
            calls[binding] = [(each,) for each in objects if isinstance(each, owner)]
        elif name == "from_state":
            calls[binding] = [(each.state(),) for each in objects if isinstance(each, owner)]
    return calls, objects
