import csv
import io
import json
import signal
import subprocess
import sys

import numpy as np
import pytest

import children
import outskirts
from estimators import STREAMING
from outskirts.cli import main
from outskirts.streams.checkpoint import Checkpoint

HEADER = "id,time,site,amount,weight"
OPTIONS = ["--warm-up", "150", "--learn-every", "20"]
COMMAND = [*children.COMMAND, "stream", *OPTIONS]
each_method = pytest.mark.parametrize("method", [kind.__name__ for kind in STREAMING])


def make_lines(count=400):
    """Weight follows amount, except in row 301."""
    rng, lines = np.random.default_rng(0), []
    for row in range(count):
        size = rng.normal()
        weight = 20 + 3 * size + rng.normal() + 40 * (row == 300)
        time = np.datetime64("2024-03-13T08:00") + np.timedelta64(row, "m")
        site = rng.choice(["Zürich", "Oslo"])
        lines.append(f"P-{row},{time},{site},{900 + 50 * size:.2f},{weight:.2f}")
    return lines


LINES = make_lines()


def text(lines, header=HEADER):
    return "".join(f"{line}\n" for line in [header, *lines] if line is not None)


def answers_in(output, *left_out):
    rows = csv.DictReader(io.StringIO(output))
    return [{name: cell for name, cell in row.items() if name not in left_out} for row in rows]


class Trickle(io.BytesIO):
    def readinto(self, buffer):
        return super().readinto(memoryview(buffer)[:37])


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(data, line="", source=io.BytesIO, status=0):
        data = data.encode() if isinstance(data, str) else data
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(source(data)))
        found = main(["stream", *OPTIONS, *line.split()])
        out, errors = capsys.readouterr()
        assert found == status, errors
        return out, errors

    return run


@each_method
def test_every_row_gets_an_answer_however_the_bytes_arrive(run, method):
    out, errors = run(text(LINES), f"--method {method}")
    rows = answers_in(out)
    assert [(row["row"], row["id"]) for row in rows] == [(f"{n + 1}", f"P-{n}") for n in range(400)]
    assert rows[300]["outlier"] == "1" and rows[300]["reasons"].startswith("weight = ")
    assert sum(row["outlier"] == "1" for row in rows) < 30
    assert 'Left out "time"' in errors and "in 400 rows." in errors
    assert run(text(LINES), f"--method {method}", Trickle)[0] == out


def test_answers_are_those_of_partial_fit_in_blocks(run):
    X = np.array([line.split(",")[3:] for line in LINES], dtype=float)
    model = outskirts.OversamplingPCA(false_alarm_rate=0.01).fit(X[:150])
    expected = list(model.held_out_scores_)
    for begin in range(150, 400, 20):
        expected += list(model.outlier_score(X[begin : begin + 20]))
        model.partial_fit(X[begin : begin + 20])
    line = "--ignore site --method oversampling-pca"
    found = [float(row["score"]) for row in answers_in(run(text(LINES), line)[0])]
    np.testing.assert_allclose(found, expected, rtol=1e-9)


@pytest.mark.parametrize("at", [5, 120, 250])
@pytest.mark.parametrize(
    ("bad", "words"),
    [
        (b"P-x,2024-03-13T08:00,Oslo", "3 cells, not 5"),
        (b"P-x,2024-03-13T08:00,Oslo,1,2,3", "6 cells, not 5"),
        (b'P-x,2024-03-13T08:00,"Oslo,900,20', "quote is not closed"),
        (b"P-x,2024-03-13T08:00,Oslo,900,heavy", '"weight" is "heavy", not a number'),
        (b"P-7,,,,", "reads is blank"),
        (b"P-x,2024-03-13T08:00,Z\xfcrich,900,20", "--encoding"),
        (b"x" * 10_100_000, "longer than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_is_reported_and_changes_no_other_answer(run, bad, words, at):
    out, errors = run(text(LINES[:at]).encode() + bad + b"\n" + text(LINES[at:], None).encode())
    assert f"Skipped line {at + 2}: " in errors and words in errors and "skipped 1 line" in errors
    assert answers_in(out, "row") == answers_in(run(text(LINES))[0], "row")
    assert answers_in(out)[at]["row"] == str(at + 2)


@each_method
def test_a_huge_cell_raises_an_alarm_and_spoils_nothing(run, method):
    lines = [*LINES[:200], "P-x,2024-03-13T08:00,Oslo,1e200,20", *LINES[200:]]
    alarms = [
        row["outlier"] == "1" for row in answers_in(run(text(lines), f"--method {method}")[0])
    ]
    assert alarms[200] and alarms[301] and sum(alarms) < 30


def test_a_stream_and_a_file_agree_on_what_is_a_row(run, tmp_path):
    lines = [*LINES[:200], "Export of March,,,,", *LINES[200:], "Total,,,360000,8000"]
    (tmp_path / "t.csv").write_text(text(lines), encoding="utf-8")
    assert run(text(lines))[0] == run(text(LINES))[0]
    with pytest.warns(UserWarning, match="Left out 2 rows"):
        assert len(outskirts.scan("t.csv").scores) == len(LINES)


def test_a_model_passes_over_a_title_above_the_header(run):
    run(text(LINES), "--checkpoint m.osk")
    titled = run("Export of March,,,,\n" + text(LINES), "--model m.osk")
    assert titled[0] == run(text(LINES), "--model m.osk")[0]


def test_json_lines_give_the_answers_of_csv(run):
    lines = [json.dumps(row) for row in csv.DictReader(io.StringIO(text(LINES)))]
    lines[200] = lines[200].replace("weight", "Weight")
    lines[300:300] = lines[9:9] = ["{broken", "[1]", '{"heartbeat": true}']
    out, errors = run(text(lines, None))
    assert "skipped 6 lines" in errors
    found = [(row["id"], row["score"]) for row in map(json.loads, out.splitlines())]
    assert found == [(row["id"], float(row["score"])) for row in answers_in(run(text(LINES))[0])]


@each_method
def test_two_runs_give_the_answers_of_one(run, method):
    line = f"--method {method} --checkpoint c.osk"
    first, second = run(text(LINES[:233]), line)[0], run(text(LINES[233:]), line)[0]
    assert answers_in(first) + answers_in(second) == answers_in(
        run(text(LINES), f"--method {method}")[0]
    )


@pytest.mark.parametrize(
    "respell",
    [
        lambda data: data.partition("\n")[2],
        lambda data: (
            data.replace(",", ";").replace(".", ",").replace("\n", "\r\n").encode("utf-16")
        ),
        lambda data: text([",".join(row.split(",")[::-1]) for row in data.splitlines()], None),
        lambda data: "\ufeff" + data.replace("weight", "WEIGHT") + "\n" + HEADER.upper(),
    ],
    ids=["no header", "utf-16", "reversed", "capitals"],
)
def test_resumed_input_may_be_written_another_way(run, respell):
    run(text(LINES[:200]), "--checkpoint c.osk")
    found = run(respell(text(LINES[200:])), "--checkpoint c.osk")[0]
    assert answers_in(found) == answers_in(run(text(LINES))[0])[200:]


def exchange(process, lines):
    """Each answer must come before the next line is sent."""
    answers = []
    for line in lines:
        print(line, file=process.stdin, flush=True)
        answers.append(process.stdout.readline())
    return answers


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM", "SIGINT"])
def test_a_live_stream_is_answered_at_once_and_resumes_after_a_signal(run, name):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    command = [*COMMAND, "--checkpoint", "c.osk", "--checkpoint-every", "45"]
    with children.running(command, **pipes) as process:
        print(text(LINES[:150]), file=process.stdin, end="", flush=True)
        answers = [process.stdout.readline() for _ in range(151)]
        answers += exchange(process, LINES[150:260])
        process.send_signal(getattr(signal, name))
        assert (
            process.wait(children.SECONDS) == {"SIGKILL": -9, "SIGTERM": 143, "SIGINT": 130}[name]
        )
    saved = Checkpoint.load("c.osk").row
    # The last answer may be out before the stream has noted it.
    assert 216 <= saved <= 260 if name == "SIGKILL" else saved in (259, 260)
    out, errors = run(text(LINES), "--checkpoint c.osk --replay")
    assert f"Resuming after row {saved}" in errors
    assert answers_in("".join(answers))[:saved] + answers_in(out) == answers_in(run(text(LINES))[0])


def test_a_kill_among_constant_saves_leaves_a_whole_checkpoint(run, tmp_path):
    (tmp_path / "in.csv").write_text(text(LINES), encoding="utf-8")
    each_row = ["--checkpoint", "c.osk", "--checkpoint-every", "1", "--learn-every", "1"]
    with (
        open("in.csv") as source,
        children.running([*COMMAND, *each_row], stdin=source, stdout=subprocess.PIPE) as process,
    ):
        for _ in range(170):
            process.stdout.readline()
        process.kill()
    saved = Checkpoint.load("c.osk").row
    resumed = run(text(LINES), "--checkpoint c.osk --replay --learn-every 1")[0]
    assert answers_in(resumed) == answers_in(run(text(LINES), "--learn-every 1")[0])[saved:]


def test_a_model_fitted_on_an_array_starts_a_stream_and_stays_as_it_is(run, rng, tmp_path):
    model = outskirts.CBOD().fit(rng.normal(size=(200, 2)))
    model.save("m.osk")
    before = (tmp_path / "m.osk").read_bytes()
    out, errors = run("1,2\n3,\n9,9\n", "--model m.osk --checkpoint c.osk")
    scores = [float(row["score"]) for row in answers_in(out)]
    assert scores == model.outlier_score([[1, 2], [9, 9]]).tolist()
    assert 'Skipped line 2: "2" is blank' in errors
    assert (tmp_path / "m.osk").read_bytes() == before


def test_a_stream_shorter_than_the_warm_up_is_answered_at_its_end(run):
    assert len(answers_in(run(text(LINES[:40]))[0])) == 40
    assert run("")[0] == ""


def test_mistakes_are_explained_and_overwrite_nothing(run, tmp_path, rng):
    run(text(LINES), "--checkpoint c.osk")
    outskirts.PCA().fit(rng.normal(size=(200, 2))).save("pca.osk")
    (tmp_path / "notes.txt").write_text("keep")
    files = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for data, line, words in [
        (text(LINES), "--checkpoint notes.txt", "not an outskirts model"),
        (text(LINES), "--checkpoint pca.osk", "cannot learn from a stream"),
        (text(LINES), "--checkpoint c.osk --method cbod", "holds gaussian-mixture"),
        (text(LINES), "--checkpoint no/c.osk", "does not exist"),
        (text(LINES), "--method svdd", "cannot learn from a stream"),
        (text(LINES), "--replay", "Add --checkpoint"),
        (text(LINES), "--encoding nonsense", "no text encoding"),
        (text(LINES, HEADER.replace("weight", "mass")), "--checkpoint c.osk", 'no column "weight"'),
        ("nonsense\n", "--checkpoint c.osk", "No line could be read"),
    ]:
        assert words in run(data, line, status=1)[1]
    assert files == {path: path.read_bytes() for path in tmp_path.iterdir()}


def test_an_infinite_reading_raises_an_alarm_and_blinds_nothing(run):
    extra = b"P-x,2024-03-13T08:00,Oslo,inf,20\n"
    out, _ = run(text(LINES[:250]).encode() + extra + text(LINES[250:], None).encode())
    alarms = [answer["outlier"] == "1" for answer in answers_in(out)]
    usual = [answer["outlier"] == "1" for answer in answers_in(run(text(LINES))[0])]
    assert alarms.pop(250) and alarms == usual
