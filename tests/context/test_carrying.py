"""`score` and `stream` with a model that has a history."""

import io

import numpy as np
import pandas as pd
import pytest

import children
import outskirts
from outskirts.cli import main
from outskirts.io.table import Table


@pytest.fixture
def saved(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.save("model.osk")
    return model


@pytest.fixture
def small_batches(monkeypatch):
    """The reader yields 400 rows at a time."""
    from outskirts.io.reader import Reader

    whole = Reader.__iter__

    def pieces(reader):
        for table in whole(reader):
            for start in range(0, table.n_rows, 400):
                yield Table.take(table, range(start, min(start + 400, table.n_rows)))

    monkeypatch.setattr(Reader, "__iter__", pieces)


def scores_in(source):
    return pd.read_csv(source, converters={"score": float}).score.to_numpy()


def stream(rows, *options):
    command = [*children.COMMAND, "stream", *options]
    result = children.run(command, input=rows.to_csv(index=False), text=True)
    assert result.returncode == 0, result.stderr
    return scores_in(io.StringIO(result.stdout))


@pytest.mark.usefixtures("small_batches")
@pytest.mark.parametrize("order", ["by time", "newest first", "by card"])
@pytest.mark.parametrize("with_labels", [False, True])
def test_score_carries_the_history_through_a_file(saved, later, order, with_labels):
    rows = {"by time": later, "newest first": later[::-1], "by card": later.sort_values("card")}
    rows[order].to_csv("later.csv", index=False)
    options = ["--with-labels"] * with_labels
    assert not main(["score", "model.osk", "later.csv", "-o", "out.csv", *options])
    model = saved.observe_labels(rows[order]) if with_labels else saved
    np.testing.assert_allclose(scores_in("out.csv"), model.outlier_score(rows[order]), rtol=1e-5)


def test_score_can_save_the_history_in_place(saved, later):
    later[:1500].to_csv("first.csv", index=False)
    options = ["-o", "out.csv", "--false-alarms", "5%", "--save", "model.osk"]
    assert not main(["score", "model.osk", "first.csv", *options])
    again = outskirts.load("model.osk")
    assert again.false_alarm_rate == 0.01
    np.testing.assert_array_equal(
        again.outlier_score(later[1500:]), saved.outlier_score(later)[1500:]
    )


def test_a_stream_takes_the_model_and_resumes(saved, later):
    rows = later[:900]
    first = stream(rows[:500], "--model", "model.osk", "--checkpoint", "kept.osk", "--with-labels")
    second = stream(rows[500:], "--checkpoint", "kept.osk", "--with-labels")
    expected = saved.observe_labels(rows).outlier_score(rows)
    np.testing.assert_allclose(np.r_[first, second], expected, rtol=1e-5)


def test_a_streams_row_never_sees_one_that_came_after_it(saved, later):
    rows, expected = later[:200].sample(frac=1, random_state=0), []
    for row in rows.to_dict("records"):
        expected.append(saved.score_one(row).score)
        saved.observe(row)
    np.testing.assert_allclose(stream(rows, "--model", "model.osk"), expected, rtol=1e-5)
    command = [*children.COMMAND, "score", "model.osk", "--line-by-line"]
    output = children.run(command, input=rows.to_csv(index=False), text=True).stdout
    np.testing.assert_allclose(scores_in(io.StringIO(output)), expected, rtol=1e-5)


def test_scan_takes_the_options(table, tmp_path, capsys):
    table[:2000].to_csv(path := str(tmp_path / "t.csv"), index=False)
    assert not main(["scan", path, "--label", "fraud", "--entity", "card", "--time", "paid"])
    assert "Entities: card\n" in capsys.readouterr().out
    assert not main(["scan", path, "--no-entity", "--no-time", "--save", path + ".osk"])
    assert "History" not in capsys.readouterr().out
    assert main(["scan", path, "--label-delay", "soon"])
    assert "as in --label-delay 7d" in capsys.readouterr().err
    assert main(["score", path + ".osk", path, "--with-labels"])
    assert "--with-labels is for a model" in capsys.readouterr().err
