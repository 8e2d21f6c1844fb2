"""On worker processes that listen on the loopback address only."""

import os
import socket

import numpy as np
import pytest

import outskirts
from claims import claims, write_csv
from outskirts.cli import main
from outskirts.findings.methods import METHODS
from records import payments, readings

dask = pytest.importorskip("distributed")
pd = pytest.importorskip("pandas")

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def client():
    with (
        dask.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        dask.Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def frame():
    """Sorted by label, so that partitions differ and most have no flag."""
    rows = pd.DataFrame([row for row, _ in claims(6000)]).astype(str)
    return rows.sort_values("fraud", kind="stable", ignore_index=True)


@pytest.fixture(scope="module")
def folder(frame, tmp_path_factory):
    folder = tmp_path_factory.mktemp("claims")
    for number in range(12):
        frame[500 * number : 500 * (number + 1)].to_parquet(folder / f"part.{number}.parquet")
    frame[:0].to_parquet(folder / "part.12.parquet")
    (folder / "_SUCCESS").touch()
    return folder


@pytest.fixture(scope="module")
def fitted(client, folder):
    return outskirts.distributed.fit(folder, "fraud", sample_rows=1000)


def assert_as_on_one_machine(output, model, frame):
    written = pd.read_parquet(output)
    assert written["row"].tolist() == list(range(1, len(frame) + 1))
    assert written["policy"].tolist() == frame["policy"].tolist()
    np.testing.assert_array_equal(written["score"], model.outlier_score(frame))
    np.testing.assert_array_equal(written["p_value"], model.p_value(frame))
    np.testing.assert_array_equal(written["outlier"], model.predict(frame) == -1)
    return written


def test_the_sample_is_bounded_and_keeps_the_rare_flags(fitted, frame):
    flags = (frame["fraud"] == "yes").sum()
    assert (fitted.n_rows, fitted.sample_rows) == (6000, 1000)
    assert len(fitted.model.outlier_scores_) == 1000
    # Every row outside the sample is unflagged, and calibrates.
    assert fitted.calibration_rows == 5000
    assert f'"yes" = outlier ({flags} rows)' in fitted.labels


def test_the_model_does_not_depend_on_how_the_table_is_divided(client, fitted, frame, tmp_path):
    import dask.dataframe as dd

    frame.to_csv(tmp_path / "whole.csv", index=False)
    for data in (dd.from_pandas(frame, npartitions=5), tmp_path / "*.csv"):
        model = outskirts.distributed.fit(data, "fraud", sample_rows=1000).model
        np.testing.assert_array_equal(model.p_value(frame), fitted.model.p_value(frame))


def test_the_threshold_holds_a_rate_too_fine_for_the_sample(client, tmp_path, monkeypatch):
    monkeypatch.setattr("outskirts.distributed.partitions.PARTITION_ROWS", 10_000)
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(160_000, 2)), columns=["a", "b"])
    X[:60_000].sort_values("a").to_parquet(tmp_path / "x.parquet", row_group_size=5000)
    settings = {"method": "svdd", "sample_rows": 200, "false_alarm_rate": 0.002}
    model = outskirts.distributed.fit(tmp_path / "x.parquet", **settings).model
    for rate in (0.002, 0.05):
        assert np.mean(model.p_value(X[60_000:]) <= rate) == pytest.approx(rate, rel=0.3)
    model.save(tmp_path / "x.osk")
    assert (tmp_path / "x.osk").stat().st_size < 100_000
    assert outskirts.load(tmp_path / "x.osk").threshold_ == model.threshold_


def test_the_commands_fit_and_score(client, folder, frame, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    on_cluster = ["--scheduler", client.scheduler.address]
    line = "--label fraud --outlier yes --sample-rows 500 -o scanned --save m.osk"
    assert main(["scan", str(folder), *line.split(), *on_cluster]) == 0
    assert main(["score", "m.osk", str(folder), "-o", "scored", *on_cluster]) == 0
    model = outskirts.load("m.osk")
    assert_as_on_one_machine("scored", model, frame)
    written = assert_as_on_one_machine("scanned", model, frame)
    assert written["label"].fillna("").tolist() == frame["fraud"].tolist()
    top, out = written.loc[written["score"].idxmax()], capsys.readouterr().out
    assert out.split("Highest scores\n")[1].splitlines()[1].split()[1] == top["policy"]
    assert f"finds {written['outlier'].sum():,} outliers" in out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("scan in --label frod -o out", 'a.csv: There is no column "frod"'),
        ("scan in/a.csv --label region -o out", "Cannot tell which values"),
        ("scan in -o out", 'differ in the columns "make"'),
        ("scan absent -o out", "no file at"),
        ("scan in -o in/out", "inside the input"),
        ("scan in --save in/a.csv", "is an input"),
        ("scan in -o m.osk", "exists already"),
        ("scan in -o out --report r.html", "--report"),
        ("scan in", "-o FOLDER"),
        ("score m.osk in", "a folder with -o"),
        ("score m.osk in -o out", 'b.csv: There is no column "make"'),
    ],
)
def test_a_mistake_gives_one_message_and_no_output(
    client, fitted, frame, tmp_path, monkeypatch, capsys, line, message
):
    monkeypatch.chdir(tmp_path)
    os.mkdir("in")
    write_csv("in/a.csv", frame[:50].to_dict("records"))
    if "frod" not in line:
        write_csv("in/b.csv", frame[:50].drop(columns="make").to_dict("records"))
    fitted.model.save("m.osk")
    before = set(tmp_path.rglob("*"))
    assert main([*line.split(), "--scheduler", client.scheduler.address]) == 1
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert message in err
    assert set(tmp_path.rglob("*")) == before


def test_kept_columns_go_last(client, fitted, folder, frame, tmp_path):
    outskirts.distributed.score(fitted.model, folder, tmp_path, keep="make")
    written = pd.read_parquet(tmp_path)
    assert (written.columns[-1], written["make"].tolist()) == ("make", frame["make"].tolist())


def test_the_output_folder_is_filled_and_not_replaced(client, fitted, folder, tmp_path):
    (tmp_path / "out").mkdir(0o700)
    before = os.stat(tmp_path / "out")
    outskirts.distributed.score(fitted.model, folder, tmp_path / "out")
    after = os.stat(tmp_path / "out")
    assert (after.st_ino, after.st_mode, len(os.listdir(tmp_path / "out"))) == (
        before.st_ino,
        before.st_mode,
        13,
    )


def test_an_address_without_a_scheduler_gives_a_message(folder, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("outskirts.distributed.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        assert main(["scan", str(folder), "-o", str(tmp_path / "o"), "--scheduler", address]) == 1
    assert f"No Dask scheduler answers at {address}" in capsys.readouterr().err


def test_a_worker_killed_while_it_writes_loses_and_doubles_no_row(
    client, fitted, folder, frame, tmp_path
):
    marker = tmp_path / "killed"

    def arm():
        """The first worker to have written the rows of partition 6 dies before it closes them."""
        import psutil
        import pyarrow.parquet

        write = pyarrow.parquet.ParquetWriter.write_table

        def write_and_die(writer, table):
            write(writer, table)
            if 3001 in table["row"].to_pylist() and not marker.exists():
                marker.write_text(str(os.getpid()))
                psutil.Process().kill()

        pyarrow.parquet.ParquetWriter.write_table = write_and_die

    client.run(arm)
    workers = client.run(os.getpid).values()
    scored = outskirts.distributed.score(fitted.model, folder, tmp_path / "out")

    assert int(marker.read_text()) in workers
    written = assert_as_on_one_machine(tmp_path / "out", fitted.model, frame)
    assert (scored.n_rows, scored.n_outliers) == (6000, written["outlier"].sum())
    assert len(os.listdir(tmp_path / "out")) == 13
    assert sorted(os.listdir(tmp_path)) == ["killed", "out"]


@pytest.mark.parametrize("method", METHODS)
def test_each_method_gives_the_verdicts_of_one_machine(client, method, rng, tmp_path):
    table = pd.DataFrame(rng.normal(size=(600, 3)), columns=list("abc"))
    table.loc[:9, "a"] = np.arange(6, 26, 2)
    table.to_parquet(path := tmp_path / "rows.parquet")
    model = outskirts.distributed.fit(path, method=method).model
    outskirts.distributed.score(model, path, tmp_path / "out")
    written, found = pd.read_parquet(tmp_path / "out"), outskirts.scan(path, method=method)
    np.testing.assert_array_equal(written["outlier"], found.is_outlier)


def in_parts(rows, folder):
    folder.mkdir()
    for number, part in enumerate(np.array_split(np.arange(len(rows)), 5)):
        rows.iloc[part].to_parquet(folder / f"{number}.parquet")
    rows[:0].to_parquet(folder / "2.5.parquet")
    return folder


@pytest.mark.usefixtures("client")
@pytest.mark.parametrize("kind", ["payments", "labelled payments", "one machine", "machines"])
def test_a_history_gives_the_scores_of_one_machine(kind, tmp_path):
    table = payments(9000)[0] if "payments" in kind else readings(1 if "one" in kind else 3, walk=1)
    cut, with_labels = len(table) * 2 // 3, "labelled" in kind
    model = outskirts.scan(table[:cut], "fraud" if "payments" in kind else None).model
    later = table[cut:].sample(frac=1, random_state=0)
    later.iloc[3, -1 if kind == "machines" else 2] = None
    folder = in_parts(later, tmp_path / "in")
    outskirts.distributed.score(model, folder, tmp_path / "out", with_labels=with_labels)
    expected = (model.observe_labels(later) if with_labels else model).outlier_score(later)
    np.testing.assert_array_equal(pd.read_parquet(tmp_path / "out").score, expected)


@pytest.mark.usefixtures("client")
def test_a_table_that_fits_in_the_sample_is_scanned_as_on_one_machine(tmp_path):
    table = payments(9000)[0]
    parts = pytest.importorskip("dask.dataframe").from_pandas(table, npartitions=4)
    outskirts.distributed.score(outskirts.distributed.fit(parts, "fraud").model, parts, tmp_path)
    expected = outskirts.scan(table, "fraud").scores
    np.testing.assert_array_equal(pd.read_parquet(tmp_path).score, expected)


@pytest.mark.usefixtures("client")
def test_a_sample_has_its_history_from_the_whole_table(tmp_path):
    table, kinds = payments(30_000)
    folder = in_parts(table[:24_000], tmp_path / "in")
    model = outskirts.distributed.fit(folder, "fraud", sample_rows=6000).model
    alarms = model.observe_labels(table[24_000:]).predict(table[24_000:]) == -1
    assert alarms[kinds[24_000:] == ""].mean() < 0.04 and alarms[kinds[24_000:] != ""].mean() > 0.5


@pytest.mark.usefixtures("client")
def test_a_long_series_is_fitted_on_its_latest_rows(tmp_path):
    table = readings(walk=0.5, days=60)
    fitted = outskirts.distributed.fit(in_parts(table[:7500], tmp_path / "in"), sample_rows=2000)
    assert fitted.model.schema_.context.series.gap == 1800
    assert (fitted.model.predict(table[7500:]) == -1).mean() < 0.05
