"""Verdicts find their rows again in another export of the table."""

import numpy as np
import pandas as pd
import pytest

import outskirts

pytestmark = pytest.mark.usefixtures("folder")
GIVEN = {1: "outlier", 50: "normal", 120: "outlier", 298: "normal", 299: "normal"}


def exported(frame, name="again.csv", **options):
    write = {"csv": frame.to_csv, "xlsx": frame.to_excel, "parquet": frame.to_parquet}
    write[name.partition(".")[2]](name, **{"index": False} | options)
    return name


def judged(table, **options):
    review = outskirts.Review(table, verdicts="verdicts.csv", **options)
    for row, verdict in GIVEN.items():
        review.record(row, verdict)


def reopened(table, **options):
    return outskirts.Review(table, verdicts="verdicts.csv", **options)


def by_ratio(frame, verdicts):
    return sorted((frame.ratio.iloc[row - 1], verdict) for row, verdict in verdicts.items())


EXPORTS = {
    "csv": exported,
    "european": lambda f: exported(
        f, sep=";", decimal=",", date_format="%d.%m.%Y", encoding="cp1252"
    ),
    "fifteen digits": lambda f: exported(f, float_format="%.15g"),
    "index": lambda f: exported(f, index=True),
    "workbook": lambda f: exported(f, "again.xlsx"),
    "parquet": lambda f: exported(f, "again.parquet"),
    "frame": lambda f: f,
    "through pandas": lambda f: exported(pd.read_csv(exported(f))),
    "columns moved": lambda f: exported(f.iloc[:, ::-1].rename(columns=str.upper)),
    "a new column": lambda f: exported(f.assign(status=np.arange(len(f)) % 3 + 0.5)),
}


@pytest.mark.parametrize("export", EXPORTS)
@pytest.mark.parametrize("ids", ["real", "none", "counted anew"])
def test_verdicts_fit_a_longer_export_in_another_order(frame, ids, export, recwarn):
    def with_ids(rows):
        rows = rows.reset_index(drop=True)
        own = {"real": rows, "none": rows.drop(columns="claim_id")}
        return own.get(ids, rows.assign(claim_id=rows.index + 1))

    judged(exported(with_ids(frame), "claims.csv"))
    more = frame[:80].assign(ratio=frame.ratio[:80] + 9, claim_id="9" + frame.claim_id[:80])
    later = with_ids(pd.concat([frame, more]).sort_values("amount"))
    verdicts = reopened(EXPORTS[export](later)).verdicts
    assert by_ratio(later, verdicts) == by_ratio(frame, GIVEN)
    if ids == "real":
        assert {later.claim_id[n - 1] for n in verdicts} == {frame.claim_id[n - 1] for n in GIVEN}


def test_ids_that_are_dealt_anew_in_each_export_mislead_nothing(frame):
    ids = [f"R{1001 + n}" for n in frame.index]
    judged(frame.assign(claim_id=ids))
    later = frame.sort_values("amount").assign(claim_id=ids)
    assert by_ratio(later, reopened(later).verdicts) == by_ratio(frame, GIVEN)


@pytest.mark.parametrize("is_counter", [False, True])
def test_an_id_finds_a_row_whose_cells_were_corrected(frame, is_counter):
    frame = frame.assign(claim_id=frame.index + 1) if is_counter else frame
    judged(frame)
    frame.loc[49, ["amount", "items"]] = 1.25, 8
    assert reopened(frame).verdicts == GIVEN


def test_labels_and_ignored_columns_may_change(frame):
    frame = frame.drop(columns="claim_id")
    options = {"label": "y", "ignore": ["sent", "by"]}
    judged(frame.assign(y=frame.amount > 90, sent=1.5, by="ann"), **options)
    later = frame.assign(y=frame.amount > 50, sent=2.5, by="bob")
    assert reopened(later, **options).verdicts == GIVEN
    assert reopened(later, ignore=["sent", "by"]).verdicts == GIVEN


@pytest.mark.parametrize("ids", ["real", "none", "counted anew"])
def test_a_verdict_that_fits_no_row_is_reported_and_kept(frame, ids):
    def with_ids(rows):
        own = {"real": rows, "none": rows.drop(columns="claim_id")}
        return own.get(ids, rows.assign(claim_id=np.arange(len(rows))))

    judged(with_ids(frame))
    shorter = with_ids(frame.drop(index=49))
    with pytest.warns(UserWarning, match="verdicts on 1 row fit no row"):
        review = reopened(shorter)
    assert by_ratio(shorter, review.verdicts) == by_ratio(
        frame, {n: v for n, v in GIVEN.items() if n != 50}
    )
    review.record(2, "normal")
    with pytest.warns(UserWarning, match="fit no row"):
        assert "fit no row" in outskirts.scan(shorter, verdicts="verdicts.csv").notes[0]
    assert reopened(with_ids(frame)).verdicts == GIVEN | {2: "normal"}


def test_a_verdict_does_not_pass_to_a_twin_with_another_id(frame):
    judged(frame)
    with pytest.warns(UserWarning, match="verdicts on 2 rows fit no row"):
        assert list(reopened(frame.drop(index=[297, 298])).verdicts) == [1, 50, 120]


def test_rows_that_share_an_id_keep_their_own_verdicts(frame):
    frame["claim_id"] = frame.index // 3 * 7
    judged(frame, id="claim_id")
    assert by_ratio(frame[::-1], reopened(frame[::-1], id="claim_id").verdicts) == by_ratio(
        frame, GIVEN
    )


def test_stored_fingerprints_keep_fitting():
    table = {"n": [1.5, 7, 1e20], "word": ["a", "Ü", ""], "day": ["2024-03-01", "2024-03-02", ""]}
    with open("verdicts.csv", "w") as file:
        file.write(
            "key,verdict\nr1-a1a00b9691d7,outlier\nr1-b077a84e304f,normal\nr1-2a9e0d98241c,skip\n"
        )
    with pytest.warns(UserWarning):
        assert reopened(table).verdicts == {1: "outlier", 2: "normal", 3: "skip"}
