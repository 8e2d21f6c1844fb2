import re

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import outskirts
from claims import read_csv, write_csv
from outskirts.findings import compare
from outskirts.findings.methods import METHODS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_true_frauds_rank_first(table, found):
    assert roc_auc_score(table[1], found.scores) > 0.95
    assert np.mean([table[1][row.row - 1] for row in found.outliers(20)]) >= 0.9
    assert len(found.outliers()) == (found.scores > found.model.threshold_).sum()


def test_suspects_are_the_planted_label_errors(table, found):
    truth, suspects = table[1], found.suspect_labels(top=3)
    assert [(row.label, truth[row.row - 1]) for row in suspects.wrong_flags] == [("yes", False)] * 3
    assert [truth[row.row - 1] for row in suspects.missed_outliers] == [True] * 3
    assert "yes" not in {row.label for row in suspects.missed_outliers}


def test_a_reason_quotes_the_cell_in_its_own_unit():
    rows = [{"parcel": f"A{n}", "weight": f"{10 + n % 7} kg", "bay": n % 11} for n in range(300)]
    rows[41]["weight"] = "950 kg"
    (top,) = outskirts.scan(rows).outliers(1)
    assert (top.row, top.id) == (42, "A41")
    assert top.reasons.startswith("weight = 950 kg (usually 1")


def test_a_cell_that_is_odd_only_beside_the_others_is_compared_with_the_median():
    rows = [{1: n % 101, 2: n % 101 + n % 3} for n in range(1010)] + [{1: 15, 2: 85}]
    (top,) = outskirts.scan(rows, method="kernel-lof").outliers(1)
    assert top.row == 1011
    assert re.search(r"column 1 = 15 \(median [45]\d", top.reasons)


def test_the_largest_float_is_an_outlier_like_any_other():
    rows = [{"volts": f"0.00{n % 97}", "bay": n % 11} for n in range(300)]
    rows[7]["volts"] = "-1.7e308"
    found = outskirts.scan(rows)
    (top,) = found.outliers(1)
    assert (top.row, top.reasons[:17]) == (8, "volts = -1.7e308 ")
    assert found.model.score_one(rows[7]).outlier


def test_a_file_and_a_frame_give_the_same_answer_every_time(table, found, tmp_path):
    pd = pytest.importorskip("pandas")
    path = write_csv(tmp_path / "claims.csv", table[0], delimiter=";")
    for data in (path, pd.read_csv(path, sep=";", keep_default_na=False)):
        np.testing.assert_array_equal(outskirts.scan(data, "fraud").scores, found.scores)


def test_every_row_is_written_ranked(table, found, tmp_path):
    found.write(tmp_path / "ranked.csv")
    written = read_csv(tmp_path / "ranked.csv")
    first = "row,policy,score,p_value,outlier,label,probability,reasons"
    assert ",".join(written[0]) == f"{first},group,checked,evidence,reported_date"
    assert [float(row["score"]) for row in written] == sorted(found.scores, reverse=True)
    assert len({row["row"] for row in written}) == len(table[0])
    for row in written:
        source = table[0][int(row["row"]) - 1]
        assert (row["policy"], row["label"]) == (source["policy"], source["fraud"])
        assert row["reasons"] or row["outlier"] == "0"


def test_one_raw_row_scores_as_in_a_batch(table, found, tmp_path):
    found.model.save(tmp_path / "claims.osk")
    model = outskirts.load(tmp_path / "claims.osk")
    rows = [*table[0][:20], table[0][0] | {"make": "Lada", "amount": None}]
    scores = found.model.outlier_score(rows)
    assert [model.score_one(row).score for row in rows] == scores.tolist()


def test_the_input_is_never_overwritten(table, tmp_path):
    path = write_csv(tmp_path / "claims.csv", table[0][:200])
    found = outskirts.scan(path)
    for write in (found.write, found.report):
        with pytest.raises(ValueError, match="is an input"):
            write(path)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_scans_a_mixed_table(table, method):
    found = outskirts.scan(table[0][:300], "fraud", method=method)
    assert found.model.false_alarm_rate == 0.01
    assert type(found.model).__name__ in found.summary(2)
    assert found.outliers(1)[0].reasons
    assert sum(found.relevances().values()) == pytest.approx(1)


def test_a_given_detector_lends_its_settings_and_stays_unfitted(table):
    given = outskirts.SVDD(nu=0.3)
    assert outskirts.scan(table[0][:200], method=given).model.nu == 0.3
    assert not hasattr(given, "threshold_")


def test_compare_is_out_of_sample(table):
    coins = np.random.default_rng(0).random(600) < 0.3
    rows = [row | {"fraud": coin} for row, coin in zip(table[0], coins, strict=False)]
    (result,) = compare(rows, "fraud", methods=["Detector"]).results
    assert 0.4 < result.auc < 0.6
