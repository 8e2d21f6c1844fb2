import json
import os
import shutil
import subprocess
import sys

import pytest

import children
import outskirts
from children import COMMAND
from claims import claims, read_csv, write_csv
from outskirts.cli import main

ROWS = [row for row, _ in claims(600)]


@pytest.fixture(scope="module")
def scanned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scanned")
    table = write_csv(folder / "claims.csv", ROWS)
    assert main(["scan", str(table), "--label", "fraud", "--save", str(folder / "m.osk")]) == 0
    return folder


@pytest.fixture
def run(scanned, tmp_path, monkeypatch, capsys):
    """Runs a command in a folder that holds claims.csv and its model, m.osk."""
    shutil.copytree(scanned, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def run(line):
        try:
            status = main(line.split())
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def test_scan_prints_a_summary_and_writes_the_same_files_every_time(run, tmp_path):
    line = "scan claims.csv --label fraud -o {0}.csv --report {0}.html --false-alarms 2%"
    status, out, _ = run(line.format("a"))
    assert status == 0
    for words in ["600 rows", "(not used): policy", '"yes" = outlier', "rate of 2%", "wrong flags"]:
        assert words in out
    assert read_csv("a.csv")[0]["policy"] in out
    assert run(line.format("b"))[1] == out
    for suffix in ("csv", "html"):
        assert (tmp_path / f"a.{suffix}").read_bytes() == (tmp_path / f"b.{suffix}").read_bytes()


def test_role_options_reach_the_model(run):
    run("scan claims.csv --ignore fraud,age Make --categorical car_age --id place --save n.osk")
    schema = outskirts.load("n.osk").schema_
    assert [schema.roles[name] for name in ("fraud", "age", "make")] == ["ignored"] * 3
    assert (schema.roles["car_age"], schema.identifier) == ("category", "place")


def test_score_keeps_the_order_across_batches_and_equals_the_model(run, monkeypatch):
    monkeypatch.setattr("outskirts.io.lines.BLOCK_BYTES", 5000)
    assert run("score m.osk claims.csv -o scored.csv")[0] == 0
    scored = read_csv("scored.csv")
    expected = outskirts.load("m.osk").outlier_score(ROWS).tolist()
    assert [float(row["score"]) for row in scored] == expected
    assert [(int(row["row"]), row["policy"]) for row in scored] == [
        (number, row["policy"]) for number, row in enumerate(ROWS, 1)
    ]
    assert all(bool(row["reasons"]) == (row["outlier"] == "1") for row in scored)


def test_score_reads_a_file_from_another_country(run):
    def german(row):
        dates = {name: f"{row[name]:%d.%m.%Y}" for name in ("incident_date", "reported_date")}
        value = f"{row['car_value']:,.0f}".replace(",", ".")
        return row | dates | {"amount": row["amount"].replace(".", ","), "car_value": value}

    write_csv("de.csv", [dict(reversed(german(row).items())) for row in ROWS], delimiter=";")
    assert run("score m.osk de.csv")[1] == run("score m.osk claims.csv")[1]


def test_score_answers_each_json_line_before_the_next_arrives(scanned):
    model = outskirts.load(scanned / "m.osk")
    command = [*COMMAND, "score", scanned / "m.osk", "--line-by-line"]
    with children.running(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for row in ROWS[:3]:
            process.stdin.write(json.dumps(row, default=str).encode() + b"\n")
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["score"] == model.score_one(row).score
        process.stdin.close()
        assert process.wait(children.SECONDS) == 0


def test_a_header_alone_scores_to_a_header(run, tmp_path):
    (tmp_path / "none.csv").write_text(",".join(ROWS[0]))
    assert run("score m.osk none.csv")[:2] == (0, "row,policy,score,p_value,outlier,reasons\n")


def test_compare_lists_the_methods(run):
    status, out, _ = run("compare claims.csv --label fraud --methods SVDD,KernelLOF")
    assert status == 0
    assert len([line for line in out.splitlines() if line.count(" 0.") >= 2]) == 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("scan absent.csv -o old.csv", "absent.csv: No such file"),
        ("scan claims.csv --label frod -o old.csv", 'no column "frod"'),
        ("scan claims.csv --label region -o old.csv", '"North" ('),
        ("scan claims.csv --outlier yes -o old.csv", "--label"),
        ("scan claims.csv --method magic -o old.csv", 'no method "magic"'),
        ("scan claims.csv --false-alarms 5 -o old.csv", "1% or 0.01"),
        ("scan claims.csv --numeric make -o old.csv", "cannot be numeric"),
        ("scan claims.csv --encoding klingon -o old.csv", "no text encoding"),
        ("scan claims.csv -o ./claims.csv", "is an input"),
        ("scan claims.csv --save link.csv", "is an input"),
        ("scan claims.csv -o old.csv --report old.csv", "two outputs"),
        ("scan claims.csv -o old.csv --report absent/r.html", "does not exist"),
        ("scan claims.csv -o ranked.xlsx", "Use .csv"),
        ("score m.osk claims.csv -o m.osk", "is an input"),
        ("score m.osk old.csv -o claims.csv", 'no column "incident_date"'),
        ("score m.osk broken.csv -o old.csv", "Line 602"),
        ("score claims.csv m.osk -o old.csv", "model"),
        ("compare claims.csv", "--label"),
    ],
)
def test_a_mistake_gives_one_message_and_changes_no_file(run, tmp_path, monkeypatch, line, message):
    monkeypatch.setattr("outskirts.io.lines.BLOCK_BYTES", 5000)
    (tmp_path / "old.csv").write_text("a,b\n1,2\n")
    (tmp_path / "broken.csv").write_text((tmp_path / "claims.csv").read_text() + "1," * 30)
    os.link("claims.csv", "link.csv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, out, err = run(line)
    assert status != 0
    assert (out, err.count("\n")) == ("", 1)
    assert message in err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_cells_cannot_steer_the_terminal(run):
    odd = "\x1b[2J\x9b\u202e"
    write_csv(
        "odd.csv", [row | {"policy": odd + row["policy"], odd: row["amount"]} for row in ROWS]
    )
    _, out, err = run("scan odd.csv --label fraud")
    assert "?[2J??P-" in out
    assert (out + err).replace("\n", "").isprintable()


def test_a_missing_extra_names_the_install_command():
    code = "import sys; sys.modules['pyarrow'] = None; import outskirts.__main__"
    result = children.run([sys.executable, "-c", code, "scan", "claims.csv"], text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert 'pip install ".[cli]"' in result.stderr


def test_a_message_names_options_here_and_keywords_in_python(run, tmp_path):
    (tmp_path / "t.csv").write_text("day,a\n01/02/2024,1\n03/04/2024,2\n")
    assert "Pass --dates dmy or --dates mdy," in run("scan t.csv")[2]
    with pytest.raises(ValueError, match='Pass `dates="dmy"`'):
        outskirts.scan("t.csv")


def test_a_pipe_reads_as_its_file_does(run, tmp_path):
    rows = [*ROWS, ROWS[0] | {"make": "Citroën"}]
    data = write_csv(tmp_path / "t.csv", rows).read_text("utf-8").encode("cp1252")
    (tmp_path / "t.csv").write_bytes(data)
    piped = children.run([*COMMAND, "score", "m.osk"], input=data).stdout.decode()
    assert (piped, piped.count("\n")) == (run("score m.osk t.csv")[1], 602)


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar(scanned):
    screen, terminal = os.openpty()
    command = [*COMMAND, "scan", scanned / "claims.csv"]
    environment = os.environ | {"TERM": "xterm"}
    children.run(command, capture_output=False, stderr=terminal, env=environment, check=True)
    assert b"%" in os.read(screen, 1 << 16)
    os.close(screen)
    os.close(terminal)
