"""`review --next` and the filled-in file that comes back."""

from pathlib import Path

import pandas as pd
import pytest

import children
import outskirts

pytestmark = pytest.mark.usefixtures("folder")


def review(*arguments):
    return children.run([*children.COMMAND, "review", "claims.csv", *arguments], text=True)


def filled(path="todo.csv"):
    """As a spreadsheet has it, without the IDs' zeros. The last row is left open."""
    sheet = pd.read_csv(path, dtype={"verdict": object, "note": object})
    sheet.loc[:3, "verdict"] = ["Outlier", "normal ", "N", "skip"]
    sheet.loc[0, "note"] = "déjà vu; twice"
    return sheet, dict(zip(sheet.row, ["outlier", "normal", "normal", "skip"], strict=False))


def titled(sheet):
    Path("done.csv").write_text("Checked in May,,\n\n" + sheet.to_csv(index=False) + ",,,\n")


SAVES = {
    "done.csv": lambda sheet: sheet.to_csv("done.csv", index=False, encoding="utf-8-sig"),
    "done.xlsx": lambda sheet: sheet.to_excel("done.xlsx", index=False),
    "done.txt": lambda sheet: sheet.to_csv("done.txt", sep="\t", index=False, encoding="utf-16"),
    "european.csv": lambda sheet: (
        sheet[::-1]
        .rename(columns=str.title)
        .to_csv(
            "european.csv",
            sep=";",
            decimal=",",
            index=False,
            encoding="cp1252",
            lineterminator="\r\n",
        )
    ),
}


@pytest.mark.parametrize("name", SAVES)
@pytest.mark.parametrize("has_id", [True, False])
def test_a_saved_sheet_is_taken_back(frame, name, has_id, recwarn):
    table = (frame if has_id else frame.drop(columns="claim_id")).assign(verdict="open", Time=1.5)
    first = outskirts.Review(table, verdicts="verdicts.csv")
    assert first.write("todo.csv", 5) == 5
    sheet, expected = filled()
    assert list(sheet.row) == [row.row for row in first.next(5)]
    SAVES[name](sheet)
    assert outskirts.Review(table, verdicts=name).verdicts == expected
    assert first.take(name) == 4
    assert outskirts.Review(table, verdicts="verdicts.csv").verdicts == expected
    assert "déjà vu; twice" in Path("verdicts.csv").read_text("utf-8")


def test_taking_a_sheet_again_overrules_nothing(recwarn):
    own = outskirts.Review("claims.csv", verdicts="verdicts.csv")
    own.write("todo.csv", 5)
    sheet, expected = filled()
    sheet.loc[1, "note"], sheet.loc[4, "note"] = "=1+1", "ask again"
    titled(sheet)
    own.take("done.csv"), own.record(sheet.row[1], "outlier")
    before = Path("verdicts.csv").read_text("utf-8")
    own = outskirts.Review("claims.csv", verdicts="verdicts.csv")
    assert own.take("done.csv") == 0
    assert own.verdicts == expected | {sheet.row[1]: "outlier"}
    assert Path("verdicts.csv").read_text("utf-8") == before
    assert "ask again" in before


def test_the_same_command_takes_a_sheet_back_and_writes_the_next():
    assert review("--next", "5", "-o", "todo.csv").returncode == 0
    assert pd.read_csv("todo.csv").verdict.isna().all()
    sheet, expected = filled()
    sheet.assign(verdict="outlir").to_csv("todo.csv", index=False)
    refused = review("--next", "5", "-o", "todo.csv")
    assert (refused.returncode, '"outlir" is no verdict' in refused.stderr) == (1, True)
    assert "outlir" in Path("todo.csv").read_text("utf-8")

    sheet.to_csv("todo.csv", index=False)
    result = review("--next", "5", "-o", "todo.csv", "--save", "m.osk", "--report", "r.html")
    assert "Added 4 new verdicts to claims.verdicts.csv" in result.stderr
    assert "1 find in 4 looks" in result.stderr
    assert set(pd.read_csv("todo.csv").row).isdisjoint(expected)
    assert outskirts.Review("claims.csv", verdicts="claims.verdicts.csv").verdicts == expected
    assert outskirts.load("m.osk").n_features_in_
    assert "Verdicts: 1 outlier and 2 normal rows" in Path("r.html").read_text("utf-8")


def test_a_sample_in_a_sheet_gives_a_bound():
    review("--next", "100", "-o", "todo.csv", "--queue", "sample")
    pd.read_csv("todo.csv").assign(verdict="normal").sort_values("amount").to_csv("done.csv")
    assert (
        "of the 200 unchecked rows are outliers, by a random sample of 100"
        in review("--take", "done.csv").stderr
    )
