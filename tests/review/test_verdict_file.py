"""The verdict file: what it holds, and what it survives."""

import csv
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pandas as pd
import pytest

import children
import outskirts

pytestmark = pytest.mark.usefixtures("folder")
FILE = Path("verdicts.csv")
REVIEWER = """if True:
    import sys, outskirts
    review = outskirts.Review("claims.csv", verdicts="verdicts.csv")
    print("ready", flush=True), input()
    for row in range(int(sys.argv[1]), 301, 2):
        review.record(row, "normal", f"{row} " * 2000)
        print(row, flush=True)
"""


def opened(**options):
    return outskirts.Review("claims.csv", verdicts=FILE, **options)


def lines():
    with FILE.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def reviewer(first):
    pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
    return children.running([sys.executable, "-c", REVIEWER, str(first)], text=True, **pipes)


def test_each_verdict_is_added_at_once_and_a_later_one_overrules():
    table, review, note = Path("claims.csv").read_bytes(), opened(), 'said "no",\nthen; naïve\\'
    assert not FILE.exists()
    review.record(2, "Outlier ", note)
    (line,) = lines()
    assert (line["key"], line["verdict"], line["note"]) == ("0010", "outlier", note)
    assert datetime.fromisoformat(line["time"]).tzinfo is not None

    before = FILE.read_bytes()
    review.record(2, "normal"), review.record(5, "skip"), review.record(9, "outlier")
    assert opened().verdicts == {2: "normal", 5: "skip", 9: "outlier"}
    assert [review.undo() for _ in range(3)] == [9, 5, 2]
    assert opened().verdicts == {2: "outlier"}
    assert FILE.read_bytes().startswith(before)
    assert Path("claims.csv").read_bytes() == table


def test_a_resumed_review_goes_on_where_it_was():
    review = opened()
    for _ in range(12):
        (row,) = review.next()
        review.record(row.row, "outlier" if "amount" in row.reasons else "normal")
    assert opened().next(5) == review.next(5)


def test_formulas_stay_text(frame):
    frame.assign(claim_id="=cmd|" + frame.claim_id).to_csv("claims.csv", index=False)
    opened().record(1, "normal", "@SUM(A1)")
    assert [lines()[0][name] for name in ("key", "note")] == ["'=cmd|003", "'@SUM(A1)"]
    assert opened().verdicts == {1: "normal"}


def test_a_kill_loses_nothing_that_was_acknowledged():
    with reviewer(1) as process:
        print(process.stdout.readline(), file=process.stdin, flush=True)
        told = [int(process.stdout.readline()) for _ in range(20)]
        process.kill()
        told += map(int, process.stdout.read().split())
    review = opened()
    assert review.verdicts.keys() >= set(told)
    review.record(2, "outlier")
    assert opened().verdicts == review.verdicts


def test_two_reviewers_at_once_corrupt_nothing():
    watching = opened()
    with reviewer(1) as one, reviewer(2) as other:
        assert [each.stdout.readline() for each in (one, other)] == ["ready\n"] * 2
        for each in (one, other):
            print(file=each.stdin, flush=True)
        assert [each.wait() for each in (one, other)] == [0, 0]
    assert sorted(line["note"] for line in lines()) == sorted(f"{n} " * 2000 for n in range(1, 301))
    assert len(watching.verdicts) == 300
    assert watching.next() == []


def test_a_line_may_be_cut_off_anywhere(recwarn):
    review = opened()
    review.record(1, "outlier")
    whole = len(FILE.read_bytes())
    review.record(2, "normal", 'é, "so"\nand more')
    content = FILE.read_bytes()
    for end in range(len(content)):
        FILE.write_bytes(content[:end])
        before = review.verdicts
        review.record(3, "skip")
        assert review.verdicts == before | {3: "skip"}
        assert before.items() <= {(1, "outlier"), (2, "normal")}
        assert 1 in before or end < whole
        assert lines()[-1]["verdict"] == "skip"
        for backup in Path().glob("*.bak"):
            backup.unlink()


def test_a_file_that_a_spreadsheet_saved_is_kept_and_added_to():
    opened().record(4, "outlier", "très; cher")
    pd.read_csv(FILE).iloc[:, ::-1].to_csv(FILE, sep=";", encoding="utf-16", index=False)
    saved, review = FILE.read_bytes(), opened()
    assert review.verdicts == {4: "outlier"}
    assert FILE.read_bytes() == saved
    with pytest.warns(UserWarning, match="The old file is"):
        review.record(5, "normal")
    assert [line["note"] for line in lines()] == ["très; cher", ""]
    assert Path("verdicts.csv.1.bak").read_bytes() == saved


@pytest.mark.parametrize("header", ["key,verdict", "Claim ID;Verdict"])
def test_verdicts_can_be_typed_by_their_ids(header):
    mark = ";" if ";" in header else ","
    FILE.write_text(f"{header}\n003{mark}Outlier\n10{mark}n\n0017{mark}\n\n0024{mark}YES")
    assert opened().verdicts == {1: "outlier", 2: "normal", 4: "outlier"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("key,verdict\n003,normal\n0010,maybe\n", 'line 3: "maybe" is no verdict'),
        ("a,b\n1,2\n", 'needs the columns "key" and "verdict"'),
        (
            'key,verdict,time,note,queue,fingerprint\n003,normal,,"so\n'
            "0010,normal,,,,r1-0123456789ab\n",
            "line 2: a quote is not closed",
        ),
    ],
)
def test_a_bad_file_is_named_and_left_alone(text, words):
    FILE.write_text(text)
    with pytest.raises(ValueError, match=words):
        opened()
    assert FILE.read_text() == text


def test_neither_the_table_nor_the_verdicts_can_be_overwritten():
    with pytest.raises(ValueError, match="is an input"):
        outskirts.Review("claims.csv", verdicts="claims.csv")
    (review := opened()).record(1, "outlier")
    for write in (review.write, review.findings().write, review.findings().report):
        for path in (FILE, "claims.csv"):
            with pytest.raises(ValueError, match=r"is an input|two outputs"):
                write(path)
    assert len(lines()) == 1


def test_scan_learns_from_the_file_as_from_a_label_column(frame):
    review, large = opened(), frame.amount.to_numpy() > 100
    for row in [*frame.index[large], *frame.index[~large][:40]]:
        review.record(row + 1, "outlier" if large[row] else "normal")
    labels = pd.Series({row - 1: word == "outlier" for row, word in review.verdicts.items()})
    frame.assign(y=labels).to_csv("labelled.csv", index=False)
    found = outskirts.scan("claims.csv", verdicts=FILE)
    assert (found.scores == outskirts.scan("labelled.csv", "y").scores).all()
    assert (found.scores == review.findings().scores).all()
    with pytest.raises(FileNotFoundError):
        outskirts.scan("claims.csv", verdicts="absent.csv")


def test_a_verdict_overrules_a_label_and_both_are_shown(frame):
    frame.assign(y=frame.amount > 100).to_csv("claims.csv", index=False)
    row = int(frame.amount.idxmax())
    opened(label="y").record(row + 1, "normal")
    command = [*children.COMMAND, "scan", "claims.csv", "--label", "y", "--verdicts", FILE]
    assert "They overrule 1 label." in " ".join(
        children.run([*command, "-o", "out.csv"], text=True).stdout.split()
    )
    own = pd.read_csv("out.csv", index_col="row").loc[row + 1]
    assert (own.label, own.verdict, own.checked) == (True, "normal", 1)
    assert children.run([*command, "-o", FILE]).returncode == 1
