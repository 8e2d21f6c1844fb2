import json
import os
import re
import shutil
import sys

import numpy as np
import pytest

import children
import outskirts
from estimators import STREAMING, each, labelled_rows
from outskirts._storage.values import encode_fields
from storage.samples import KINDS, NAMES, STORED, answers, sample, store

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def reloaded(model, folder):
    model.save(folder / "model.osk")
    return outskirts.load(folder / "model.osk")


@pytest.mark.parametrize("name", NAMES)
def test_a_loaded_model_has_the_same_scores_parameters_and_attributes(name, tmp_path):
    model, rows = sample(name)
    loaded = reloaded(model, tmp_path)
    assert repr(loaded) == repr(model)
    np.testing.assert_equal(answers(loaded, rows), answers(model, rows))
    public = [a for a in dir(model) if a[0] != "_" and a[-1] == "_" and hasattr(model, a)]
    assert public
    for attribute in public:
        got, expected = getattr(loaded, attribute), getattr(model, attribute)
        if attribute == "schema_":
            got, expected = (encode_fields({"schema": schema}, []) for schema in (got, expected))
        np.testing.assert_equal(got, expected, err_msg=attribute)
    loaded.save(tmp_path / "again.osk")
    assert (tmp_path / "again.osk").stat().st_size == (tmp_path / "model.osk").stat().st_size


@each(STREAMING)
def test_a_loaded_model_goes_on_learning_as_the_original_does(kind, tmp_path):
    first, second, third = np.split(labelled_rows(360)[0], 3)
    model = kind().partial_fit(first).partial_fit(second)
    loaded = reloaded(model, tmp_path)
    assert answers(loaded.partial_fit(third), first) == answers(model.partial_fit(third), first)


def test_the_docs_say_what_each_estimator_reveals():
    page = (STORED.parents[2] / "docs" / "saved-models.md").read_text()
    assert [name for name in KINDS if f"`{name}`" not in page] == []


def test_a_tables_file_holds_no_cell_of_an_unused_column(tmp_path):
    sample("table")[0].save(tmp_path / "model.osk")
    data = (tmp_path / "model.osk").read_bytes()
    assert b"Saab" in data
    assert not re.search(rb"P-\d{6}|Outside", data)


def test_parameters_of_any_sort_are_saved(tmp_path):
    pd = pytest.importorskip("pandas")
    X, y = labelled_rows()
    frame = pd.DataFrame(X.round(), columns=list("abcd"))
    generator = np.random.default_rng(0)
    for model in [
        outskirts.SoftSVDD(likelihood=pd.Series(y > 0) * 0.9, nu=np.float32(0.25)),
        outskirts.CBOD(categorical=frame.columns[:2], random_state=generator),
        outskirts.CBOD(categorical=range(2), progress=lambda stage, done: None),
    ]:
        loaded = reloaded(model.fit(frame, y), tmp_path)
        assert answers(loaded, frame[list("dcba")]) == answers(model, frame)


def test_loading_and_scoring_need_numpy_alone(tmp_path):
    for name in NAMES:
        store(name, tmp_path)
    code = """if True:
        import json, pathlib, sys

        class OnlyNumPy:
            def find_spec(name, *_):
                if name.split(".")[0] not in {"numpy", "outskirts", *sys.stdlib_module_names}:
                    raise ModuleNotFoundError(name, name=name)

        sys.meta_path.insert(0, OnlyNumPy)
        import outskirts

        for path in pathlib.Path(sys.argv[1]).glob("*.osk"):
            model = outskirts.load(path)
            stored = json.loads(path.with_suffix(".json").read_text())
            if hasattr(model, "score_one"):
                batch, scores = model.outlier_score(stored["rows"]).tolist(), []
                for row in stored["rows"]:
                    scores.append(model.score_one(row).score)
                    model.observe(row)
                assert scores == batch, path
                assert scores == stored["answers"]["output"], path
            print(path.stem)
    """
    output = children.run([sys.executable, "-c", code, tmp_path], text=True, check=True).stdout
    assert sorted(output.split()) == sorted(NAMES)


@pytest.mark.parametrize("name", sorted({*NAMES, *(path.stem for path in STORED.glob("*.osk"))}))
def test_a_stored_file_opens_and_gives_its_stored_answers(name):
    assert (STORED / f"{name}.osk").exists(), "Run: PYTHONPATH=tests python -m storage.samples"
    stored = json.loads((STORED / f"{name}.json").read_text())
    found = answers(outskirts.load(STORED / f"{name}.osk"), stored["rows"])
    for key, expected in stored["answers"].items():
        # Instruction sets round differently.
        np.testing.assert_allclose(found[key], expected, rtol=1e-8, atol=1e-10, err_msg=key)


def test_a_stored_checkpoint_resumes_with_its_stored_answers(tmp_path):
    resumed = json.loads((STORED / "checkpoint.json").read_text())["resumed"]
    path = shutil.copy(STORED / "checkpoint.osk", tmp_path)
    line = [*children.COMMAND, "stream", "--learn-every=50", "--no-reasons", "--checkpoint", path]
    output = children.run(line, input=resumed["input"], text=True, check=True).stdout
    found, expected = (
        np.loadtxt(text.splitlines(), delimiter=",", skiprows=1)
        for text in (output, resumed["output"])
    )
    np.testing.assert_allclose(found, expected, rtol=1e-5)


@pytest.mark.parametrize("step", ["fsync", "replace"])
@pytest.mark.parametrize("failure", [OSError, KeyboardInterrupt])
def test_a_failed_save_leaves_the_old_file_and_no_other(tmp_path, monkeypatch, step, failure):
    def fail(*_):
        raise failure

    path = tmp_path / "model.osk"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, step, fail)
    with pytest.raises(failure):
        sample("SVDD")[0].save(path)
    assert [(p, p.read_bytes()) for p in tmp_path.iterdir()] == [(path, b"old")]


@pytest.mark.skipif(os.name != "posix", reason="needs links and file modes")
def test_saving_over_a_file_keeps_its_link_and_permissions(tmp_path):
    target, link = tmp_path / "v1.osk", tmp_path / "current.osk"
    target.touch(0o600)
    link.symlink_to(target)
    sample("SVDD")[0].save(link)
    assert link.is_symlink()
    assert target.stat().st_mode & 0o777 == 0o600
    assert isinstance(outskirts.load(target), outskirts.SVDD)


def test_what_cannot_be_saved_says_why(tmp_path, monkeypatch):
    class Mine(outskirts.SVDD):
        pass

    path, model = tmp_path / "model.osk", sample("SVDD")[0]
    with pytest.raises(ValueError, match="not fitted"):
        outskirts.SVDD().save(path)
    with pytest.raises(TypeError, match="subclass"):
        Mine().fit(labelled_rows()[0]).save(path)
    with pytest.raises(ValueError, match="nu must be"):
        outskirts.SVDD().fit(labelled_rows()[0]).set_params(nu=7).save(path)
    with pytest.raises(FileNotFoundError, match=r"absent.model\.osk"):
        model.save(tmp_path / "absent" / "model.osk")
    monkeypatch.setattr("outskirts._storage.container.MOST_BYTES", 100)
    with pytest.raises(ValueError, match="over the limit"):
        model.save(path)
    assert not list(tmp_path.iterdir())


def test_a_note_that_the_user_put_on_a_model_does_not_spoil_its_file(tmp_path):
    model = outskirts.SVDD().fit(labelled_rows()[0])
    model.owner = object()
    assert reloaded(model, tmp_path).radius_ == model.radius_


def test_a_version_1_detector_keeps_its_members_and_can_be_saved_again(tmp_path):
    stored = json.loads((STORED / "Detector.json").read_text())
    model = reloaded(outskirts.load(STORED / "Detector.osk"), tmp_path)
    parts = model.member_scores(stored["rows"])
    assert {"small_trees", "svdd", "novelty_lift"} < parts.keys()
    np.testing.assert_allclose(sum(parts.values()), model.outlier_score(stored["rows"]))
    np.testing.assert_allclose(model.p_value(stored["rows"]), stored["answers"]["p_values"])
