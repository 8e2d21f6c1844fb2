import numpy as np
import pandas as pd
import pytest

import outskirts
from outskirts.cli import main
from outskirts.uncertain import DensityOutliers, UncertainArray


@pytest.fixture
def table(rng):
    """Row 0 is far but vague, and row 1 nearer but precise. sig_b never varies."""
    a, b, sig_a = rng.normal(size=400), rng.normal(size=400), rng.uniform(0, 0.2, 400)
    a[:2], sig_a[0] = [40, 7], 50
    return pd.DataFrame({"sig_a": sig_a, "a": a, "b": b, "sig_b": 0.1}).round(4)


def test_a_scan_is_the_detector_on_the_paired_columns(table):
    found = outskirts.scan(table, errors="sig_{}", random_state=3, false_alarm_rate=0.05)
    rows = UncertainArray(table[["a", "b"]], table[["sig_a", "sig_b"]])
    expected = DensityOutliers(random_state=3, false_alarm_rate=0.05).fit(rows)
    np.testing.assert_allclose(found.scores, expected.outlier_scores_)
    assert found.threshold == pytest.approx(expected.threshold_)
    assert (found.ranking[0], found.is_outlier[0]) == (1, False)
    assert found.outliers(1)[0].reasons.startswith("a = 7")


def test_a_saved_model_scores_files_and_dicts_with_their_errors(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table.assign(site=["north", "south"] * 200).to_csv("old.csv", index=False)
    new = pd.DataFrame({"b": 0, "a": 9, "sig_b": 0.1, "sig_a": [0.1, 20, None], "site": "north"})
    new.to_csv("new.csv", index=False)
    scan = ["scan", "old.csv", "--errors", "sig_{}", "--save", "m.osk", "--report", "r.html"]
    assert main(scan) == main(["score", "m.osk", "new.csv", "-o", "out.csv"]) == 0
    scored, model = pd.read_csv("out.csv"), outskirts.load("m.osk")
    assert scored["outlier"].tolist() == [1, 0, 1]
    singly = [model.score_one(row).score for row in new.to_dict("records")]
    np.testing.assert_allclose(singly, scored["score"], rtol=1e-4)
    with pytest.raises(ValueError, match="sig_a"):
        model.score_one({"a": 0, "b": 0, "sig_b": 0, "site": "north"})


def test_blank_cells_do_not_shift_the_errors_to_other_columns(table):
    table.loc[5:200:2, ["a", "sig_a"]] = None
    table.loc[2, ["b", "sig_b"]] = [60, 70]
    found = outskirts.scan(table, errors="sig_{}")
    assert (found.ranking[0], found.is_outlier[0], found.is_outlier[2]) == (1, False, False)


def test_ignoring_a_column_ignores_its_errors_and_ignoring_errors_makes_it_exact(table):
    assert outskirts.scan(table, errors="sig_{}", ignore="a").roles["sig_a"] == "ignored"
    assert outskirts.scan(table, errors="sig_{}", ignore="sig_a").ranking[0] == 0


def test_names_pair_however_they_are_spelled_and_a_stray_is_noted(table):
    expected = outskirts.scan(table, errors="sig_{}").scores
    respelled = table.rename(columns={"sig_a": "Sig A"})
    np.testing.assert_array_equal(outskirts.scan(respelled, errors="sig_{}").scores, expected)
    with pytest.warns(UserWarning, match="no column to belong to: .sig_aa."):
        outskirts.scan(table.rename(columns={"sig_a": "sig_aa"}), errors="sig_{}")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"errors": "sig_"}, "errors must be a pattern"),
        ({"errors": "err_{}"}, "pairs no columns"),
        ({"errors": "sig_{}", "method": "knn"}, "KNN cannot use error bars"),
        ({"errors": "sig_{}", "ignore": ["a", "sig_b"]}, "left out"),
    ],
)
def test_bad_requests_are_explained(table, options, message):
    with pytest.raises(ValueError, match=message):
        outskirts.scan(table, **options)


def test_a_frame_keeps_an_error_column_that_never_varies(table):
    frame = table.assign(site=["north", "south"] * 200)
    expected = outskirts.scan(frame, errors="sig_{}").scores
    np.testing.assert_array_equal(
        DensityOutliers(errors="sig_{}").fit(frame).outlier_scores_, expected
    )
    with pytest.raises(ValueError, match=r"'sig_b'.*read as category"):
        DensityOutliers(errors="sig_{}").fit(table.assign(sig_b=["low", "high"] * 200))
