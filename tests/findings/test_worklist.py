"""What the results lead with, what they carry, and what they say of themselves."""

import hashlib
import io
import json
import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import children
import outskirts
from records import payments


@pytest.fixture(scope="module")
def frame():
    """60 rows are high in `a`, and 40 of them flagged. 5 are low in `b`. One flag is wrong."""
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(3000, 3)), columns=[*"abc"])
    table.loc[:59, "a"] += 12
    table.loc[60:64, "b"] -= 9
    table.loc[199, "a"] = -0.5
    table["y"] = np.where((table.index < 40) | (table.index == 199), 1, 0)
    return table.assign(group=[f"<b>{n % 2}" for n in table.index]).set_axis(table.index[::-1] * 2)


@pytest.fixture(scope="module")
def scanned(frame):
    return outskirts.scan(frame, "y", ignore="group", keep=["group", "c"])


def test_unchecked_rows_lead_and_every_kind_is_among_them(scanned):
    groups = scanned.to_check(10)
    assert [(group.reason, group.n_rows >= 20) for group in groups[:1]] == [("high a", True)]
    shown = {group.reason: [row.row for row in group.rows] for group in groups}
    assert sum(map(len, shown.values())) == 10
    assert all(41 <= row <= 60 for row in shown["high a"])
    assert 61 <= shown["low b"][0] <= 65
    assert scanned.to_check(0) == []
    assert "Group 1, high a" in scanned.summary()


def test_the_output_stays_ranked_and_its_new_columns_go_last(scanned, frame, tmp_path):
    scanned.write(tmp_path / "out.csv")
    out = pd.read_csv(tmp_path / "out.csv")
    first = ["row", "score", "p_value", "outlier", "label", "probability", "reasons"]
    assert list(out) == [*first, "group", "checked", "evidence", "group (2)", "c"]
    assert out.score.is_monotonic_decreasing
    assert (out.checked == out.label).all()
    assert (out.group.notna() == (out.outlier > out.checked)).all()
    assert out.c.to_numpy() == pytest.approx(frame.c.to_numpy()[out.row - 1])


def test_a_wrong_flag_has_its_evidence(scanned, frame):
    (row,) = scanned.suspect_labels().wrong_flags
    share = (frame.a[frame.y == 0] <= -0.5).mean()
    told = row.evidence.partition("a = -0.5 (as low in ")[2]
    assert float(told[:2]) / 100 == pytest.approx(share, abs=0.03)
    assert told[2:].startswith("% of the normal rows, and 0% of the sound flags)")
    assert len(tuple(row)) == 8


def test_evidence_gives_a_context_in_its_units():
    wrong = outskirts.scan(payments()[0], "fraud").suspect_labels().wrong_flags
    ages = re.findall(r"flag age\) = (.*?) \(", " ".join(row.evidence for row in wrong))
    assert ages
    assert all(re.fullmatch(r"none lately|[\d.]+ (day|hour)s?", age) for age in ages)


def test_evidence_gives_no_value_on_a_scale_of_our_own(rng):
    product = rng.integers(40, size=4000)
    price = 1.2**product * rng.lognormal(0, 0.05, 4000)
    price[:80] *= 3
    price[100] = 1.2 ** product[100]
    y = (np.arange(4000) < 80) | (np.arange(4000) == 100)
    table = {"product": [f"item-{n}" for n in product], "price": price, "y": y}
    wrong = outskirts.scan(table, "y", entity="product").suspect_labels().wrong_flags
    (evidence,) = (row.evidence for row in wrong if row.row == 101)
    assert re.search(r"; price for its product( \(\w+\))? \(as low in ", evidence)


def test_the_report_says_how_it_was_made(frame, tmp_path):
    frame.to_csv(table := tmp_path / "t.csv", index=False)
    checksum = hashlib.sha256(table.read_bytes()).hexdigest()
    found = outskirts.scan(table, "y", missing=-999, random_state=1234, false_alarm_rate=0.02)
    table.unlink()
    found.report(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    words = [checksum, "<dd>1234<", "missing=-999", "false_alarm_rate=0.02", outskirts.__version__]
    assert [each for each in [*words, "AUC", "of the sound flags"] if each not in page] == []
    assert page.index("nobody has checked") < page.index("Score distribution")


def test_a_frames_checksum_follows_its_cells(frame):
    changed = frame.assign(c=np.r_[9.5, frame.c[1:]])
    sums = [outskirts.scan(each, method="pca").origin.checksum for each in (frame, frame, changed)]
    assert sums[0] == sums[1] != sums[2]


def test_a_notebook_shows_a_table_of_text(scanned):
    html = scanned._repr_html_()
    assert html.count("<tr>") == 11
    assert "&lt;b&gt;" in html
    assert "<b>" not in html


def test_a_pandas_frame_comes_back_with_its_index(scanned, frame):
    out = scanned.to_frame()
    assert out.index.equals(frame.index)
    assert (out.score.to_numpy() == scanned.scores).all()
    assert out.c.equals(frame.c)
    named = frame.rename_axis("case")
    assert outskirts.scan(named).to_frame().reset_index().case.tolist() == list(named.index)


@pytest.mark.parametrize(
    ("make", "kind"), [(pl.DataFrame, pl.DataFrame), (pa.table, pa.Table), (dict, pd.DataFrame)]
)
def test_other_frames_come_back_in_their_kind(frame, make, kind):
    columns = frame.assign(case_id=[f"c{n}" for n in frame.index]).to_dict("list")
    found = outskirts.scan(make(columns), "y", keep="group")
    assert type(found.to_frame()) is kind
    outs = [found.to_frame("pandas").to_dict("list"), found.to_frame("arrow").to_pydict()]
    assert outs[0] == outs[1] == found.to_frame("polars").to_dict(as_series=False)
    assert outs[0]["case_id"] == columns["case_id"]


def test_entities_the_time_and_kept_columns_go_with_each_commands_results(tmp_path):
    table = payments()[0]
    table.to_csv(tmp_path / "t.csv", index=False)

    def output(*arguments):
        command = [*children.COMMAND, *arguments, "--keep", "Channel"]
        return children.run(command, cwd=tmp_path, text=True, input=table[:9].to_csv(index=False))

    carried = ["card", "shop", "paid", "channel"]
    for arguments in [
        ("scan", "t.csv", "--label", "fraud", "--save", "m.osk", "-o", "-"),
        ("score", "m.osk"),
        ("stream", "--model", "m.osk"),
    ]:
        out = pd.read_csv(io.StringIO(output(*arguments).stdout))
        assert list(out)[-4:] == carried
        assert (out[carried].to_numpy() == table[carried].to_numpy()[out.row - 1]).all()
    lines = output("score", "m.osk", "--format", "jsonl").stdout.splitlines()
    assert json.loads(lines[0])["card"] == table.card[0]
