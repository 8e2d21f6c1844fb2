"""`Findings.quality`, against scikit-learn and against new rows."""

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import outskirts


def table_of(rng, count=2000, share=0.05, shift=2.5):
    flagged = rng.random(count) < share
    return {
        "a": rng.normal(size=count) + shift * flagged,
        "b": rng.normal(size=count),
        "y": flagged,
    }


def test_the_figures_are_those_of_the_out_of_sample_scores(rng, tmp_path):
    table = table_of(rng)
    found, flagged = outskirts.scan(table, "y"), table["y"]
    quality = found.quality
    assert quality.auc == pytest.approx(roc_auc_score(flagged, found.scores))
    assert quality.average_precision == pytest.approx(
        average_precision_score(flagged, found.scores)
    )
    assert quality.recall == found.is_outlier[flagged].mean()
    assert quality.lift == pytest.approx(flagged[found.ranking[:20]].mean() / flagged.mean())
    assert (quality.n_rows, quality.n_flags, quality.time) == (2000, flagged.sum(), None)
    found.report(tmp_path / "report.html")
    for text in (found.summary(), (tmp_path / "report.html").read_text()):
        assert f"catches {quality.recall:.0%}" in text


def test_the_intervals_hold_what_new_rows_show(rng):
    held = []
    for _ in range(20):
        found, new = outskirts.scan(table_of(rng, 1000), "y"), table_of(rng, 10_000)
        scores, quality = found.model.outlier_score(new), found.quality
        pairs = [
            (roc_auc_score(new["y"], scores), quality.auc_interval),
            (average_precision_score(new["y"], scores), quality.average_precision_interval),
        ]
        held.append([low <= true <= high and high - low < 0.35 for true, (low, high) in pairs])
    assert (np.mean(held, axis=0) >= 0.8).all()


def test_a_table_with_a_time_is_judged_forward(rng):
    table, days = table_of(rng, shift=0), rng.permutation(2000)
    table["a"] += 3 * table["y"] * np.where(days < 1400, 1, 0)  # the later frauds look normal
    assert outskirts.scan(table, "y").quality.auc > 0.75
    found = outskirts.scan(table | {"at": np.datetime64("2020-01-01") + days}, "y")
    assert (found.quality.time, found.quality.n_rows) == ("at", 600)
    assert found.quality.auc < 0.65
    assert "latest 600 rows" in found.summary()


@pytest.mark.parametrize("method", ["detector", "svdd", "soft-svdd", "micro-classifier"])
@pytest.mark.parametrize("copies", [1, 2])
def test_random_flags_score_as_chance_does(method, copies, rng):
    table = {name: np.tile(cells, copies) for name, cells in table_of(rng, 1500, 0.1, 0).items()}
    assert outskirts.scan(table, "y", method=method).quality.auc == pytest.approx(0.5, abs=0.08)


def test_copies_do_not_vouch_for_a_method_in_a_comparison(rng):
    table = {name: np.tile(cells, 3) for name, cells in table_of(rng, 800, 0.1, 0).items()}
    assert outskirts.findings.compare(table, "y", methods="detector").results[0].auc < 0.62


def test_there_is_none_without_flags(rng):
    assert outskirts.scan(table_of(rng), ignore="y").quality is None
