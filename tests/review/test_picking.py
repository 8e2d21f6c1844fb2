"""Which rows a review offers, on tables whose outliers are planted."""

import sys

import numpy as np
import pytest

import children
import outskirts
from records import payments

SEEDS = pytest.mark.parametrize("seed", range(3))


def planted(seed, sizes, shifts, count=4000, width=8):
    """Kind k, from 1, lies out along column k - 1."""
    random = np.random.default_rng(seed)
    X, kinds = random.normal(size=(count, width)), np.zeros(count, int)
    kinds[: sum(sizes)] = np.repeat(1 + np.arange(len(sizes)), sizes)
    random.shuffle(kinds)
    for column, shift in enumerate(shifts):
        X[kinds == column + 1, column] = random.normal(shift, 0.3, sizes[column])
    return {f"x{at}": column for at, column in enumerate(X.T)}, kinds


def looked_at(review, said, looks, batch=1):
    seen = []
    while len(seen) < looks:
        for row in review.next(batch):
            review.record(row.row, "outlier" if said[row.row - 1] else "normal")
            seen.append(row.row - 1)
    return np.array(seen)


def numbers(rows):
    return [row.row for row in rows]


@SEEDS
def test_a_first_batch_has_several_kinds(seed):
    table, kinds = planted(seed, [40] * 5, [12, 9, 8, 7, 6])
    first = kinds[np.array(numbers(outskirts.Review(table).next(5))) - 1]
    assert len(set(first) - {0}) >= 3


@SEEDS
def test_a_batch_varies_among_the_kinds_that_were_found(seed):
    table, kinds = planted(seed, [60] * 3, [12, 8, 6])
    review = outskirts.Review(table)
    for kind in range(4):
        for row in np.flatnonzero(kinds == kind)[:4]:
            review.record(row + 1, "outlier" if kind else "normal")
    assert set(kinds[np.array(numbers(review.next(5))) - 1]) >= {1, 2, 3}


@SEEDS
def test_one_wild_cell_is_offered_at_once(seed):
    table, kinds = planted(seed, [1], [40], width=20)
    assert kinds.argmax() + 1 in numbers(outskirts.Review(table).next(3))


@SEEDS
def test_a_few_normal_verdicts_dismiss_a_harmless_group(seed):
    table, kinds = planted(seed, [150, 40], [12, 4.5])
    seen = looked_at(outskirts.Review(table), kinds == 2, 50)
    assert (kinds[seen] == 1).sum() <= 6
    assert (kinds[seen] == 2).sum() >= 25


@SEEDS
def test_it_turns_to_another_kind_when_finds_dry_up(seed):
    table, kinds = planted(seed, [25, 25], [9, 4])
    assert (kinds[looked_at(outskirts.Review(table), kinds > 0, 90, 5)] > 0).sum() >= 47


@SEEDS
def test_a_find_leads_to_others_that_look_ordinary(seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(4000, 6))
    X[:40] = 0.7 + 0.05 * X[:40]
    review = outskirts.Review({f"x{at}": column for at, column in enumerate(X.T)})
    review.record(1, "outlier")
    assert (looked_at(review, np.arange(4000) < 40, 50) < 40).sum() >= 35


@SEEDS
@pytest.mark.parametrize("slip", ["outlier", "normal"])
def test_a_wrong_first_verdict_costs_few_looks(seed, slip):
    table, kinds = planted(seed, [40], [5])
    review = outskirts.Review(table)
    review.record(int(np.argmax(kinds == (slip == "normal"))) + 1, slip)
    assert kinds[looked_at(review, kinds > 0, 70)].sum() >= 36


def test_the_context_leads_to_frauds_that_look_ordinary_alone():
    table, kinds = payments(12_000)
    table, truth = table.drop(columns="fraud"), kinds != ""
    met = [
        truth[looked_at(outskirts.Review(table, **options), truth, 80, 2)].sum()
        for options in ({}, {"entity": [], "time": False})
    ]
    assert met[0] >= max(50, 2 * met[1])


def test_a_find_leads_to_its_entitys_rows_only_while_that_pays():
    random = np.random.default_rng(0)
    shop = random.integers(200, size=6000)
    table = {"shop": [f"shop-{n}" for n in shop], "x": random.normal(size=6000)}
    review = outskirts.Review(table, entity="shop")
    for row in np.flatnonzero(shop == shop[0])[:2]:
        review.record(row + 1, "outlier")
    assert (shop[looked_at(review, shop == shop[0], 40)] == shop[0]).sum() >= 20

    review = outskirts.Review(table, entity="shop")
    seen = looked_at(review, truth := table["x"] > 2.3, 50)
    assert truth[seen].sum() >= 40


@pytest.fixture(scope="module")
def labelled():
    """Half of the outliers are flagged, with four other rows. A third of the rest is cleared."""
    table, kinds = planted(0, [80], [5.5])
    labels = np.where(np.arange(4000) % 3 == 0, "no", "").astype(object)
    outliers, wrong = np.flatnonzero(kinds), np.flatnonzero(kinds == 0)[:4]
    labels[outliers], labels[outliers[:40]], labels[wrong] = "", "yes", "yes"
    labels[outliers[40:43]] = "no"
    return table | {"y": labels}, kinds > 0, {*wrong, *outliers[40:43]}


def test_labels_teach_it_and_their_rows_are_not_offered(labelled):
    table, truth, _ = labelled
    review = outskirts.Review(table, "y")
    assert truth[looked_at(review, truth, 30, 5)].sum() >= 28
    assert len(rest := review.next(5000)) == (table["y"] == "").sum() - 30
    assert {row.label for row in rest} == {""}


def test_a_zero_on_every_row_is_no_check(labelled):
    table, truth, _ = labelled
    rows = outskirts.Review(table | {"y": (table["y"] == "yes") * 1}, "y").next(10)
    assert {row.label for row in rows} == {"0"}
    assert truth[np.array(numbers(rows)) - 1].sum() >= 9


@pytest.mark.parametrize("method", ["detector", "knn"])
def test_the_wrong_labels_are_the_first_in_doubt(labelled, method):
    table, truth, wrong = labelled
    review = outskirts.Review(table, "y", method=method)
    looked_at(review, truth, 60, 5)
    rows = review.next(12, "doubts")
    assert len({row.row - 1 for row in rows} & wrong) >= (7 if method == "detector" else 5)
    assert all(row.label for row in rows)
    review.record(rows[0].row, "normal")
    assert rows[0].row not in numbers(review.next(5000, "doubts"))


def test_overturned_flags_cast_doubt_on_their_like():
    table, kinds = planted(0, [40, 40], [6, 6])
    review = outskirts.Review(table | {"y": kinds > 0}, "y")
    for row in np.flatnonzero(kinds == 2)[:6]:
        review.record(row + 1, "normal")
    assert set(kinds[np.array(numbers(review.next(10, "doubts"))) - 1]) == {2}


def test_the_picks_depend_on_the_verdicts_alone():
    table, kinds = planted(0, [30, 30], [6, 4], count=30_000)
    one, other = (outskirts.Review(table, n_jobs=threads) for threads in (1, 2))
    looked_at(one, kinds > 0, 15, 5)
    other.record(7, "outlier"), other.next(3), other.undo()
    for row, verdict in one.verdicts.items():
        other.record(row, verdict)
    assert one.next(30) == other.next(30)
    assert one.next(30)[:4] == one.next(4)


def test_the_expected_finds_follow_the_search():
    table, kinds = planted(0, [60], [6])
    review = outskirts.Review(table)
    looked_at(review, kinds > 0, 15, 5)
    assert review.expected_finds() > 12
    looked_at(review, kinds > 0, 110, 5)
    assert review.expected_finds() < 3


def test_similar_rows_are_of_the_same_kind():
    table, kinds = planted(0, [30, 30], [7, 7])
    review, rows = outskirts.Review(table), [np.flatnonzero(kinds == k) + 1 for k in range(3)]
    for kind, verdict in enumerate(["normal", "outlier", "normal"]):
        for row in rows[kind][:4]:
            review.record(row, verdict)
    review.record(rows[1][5], "skip")
    similar = review.similar(rows[1][0], top=3)
    assert {(row.row, row.verdict) for row in similar} == {(n, "outlier") for n in rows[1][1:4]}


@pytest.mark.parametrize("column", [[1.5, 9.0], [0.5] * 30 + [2.5], ["a", "b", None] * 9])
def test_a_tiny_table_is_reviewed_to_its_end(column, recwarn):
    review = outskirts.Review({"x": column})
    assert review.next(0) == review.next(3, "doubts") == review.next(0, "doubts") == []
    while rows := review.next(4):
        for row in rows:
            review.record(row.row, ("outlier", "normal", "skip")[row.row % 3])
    assert sorted(review.verdicts) == list(range(1, len(column) + 1))
    assert review.expected_finds() == 0
    assert len(review.findings().scores) == len(column)


def test_findings_learn_from_the_verdicts():
    table, kinds = planted(0, [40, 40], [12, 3.5])
    review = outskirts.Review(table)
    assert review.findings().labels is None
    seen = looked_at(review, kinds == 2, 60, 5)
    found = review.findings()
    assert (kinds[found.ranking[:30]] == 2).sum() >= 25
    assert {row.row - 1 for group in found.to_check() for row in group.rows}.isdisjoint(seen)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda review: review.record(0, "normal"), "from 1 to 50"),
        (lambda review: review.record(51, "normal"), "from 1 to 50"),
        (lambda review: review.record(1, 1), "'outlier' or 'normal'"),
        (lambda review: review.record(1, "normal", "x" * 20_000), "at most 10,000"),
        (lambda review: review.next(-1), "whole number"),
        (lambda review: review.next(1, "best"), "'doubts'"),
        (lambda review: review.bound(95), "between 0 and 1"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(call, words):
    review = outskirts.Review({"x": np.arange(50) % 7 + 0.5})
    with pytest.raises(ValueError, match=words):
        call(review)
    assert review.verdicts == {}
    assert review.undo() is None


def test_a_review_in_memory_needs_numpy_alone():
    script = """if True:
        import sys
        sys.modules.update(dict.fromkeys(["pyarrow", "pandas", "jinja2", "filelock", "starlette"]))
        import numpy as np, outskirts
        review = outskirts.Review({"x": np.arange(200) % 9 + 0.5, "y": ["a", "b"] * 100})
        review.record(review.next(1, "sample")[0].row, "outlier")
        print(review.bound().n_sampled, review.findings()._repr_html_()[:4])
    """
    result = children.run([sys.executable, "-c", script], text=True)
    assert result.stdout == "1 <div\n", result.stderr
