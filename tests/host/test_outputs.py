"""Writing a file harms nothing else."""

import gzip
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import children
import outskirts

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and signals")


@pytest.fixture
def found(tmp_path, monkeypatch, rng):
    monkeypatch.chdir(tmp_path)
    np.savetxt("t.csv", rng.normal(size=(300, 2)), delimiter=",", header="a,b", comments="")
    found = outskirts.scan("t.csv")
    found.model.save("m.osk")
    return found


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1"])
@pytest.mark.parametrize("command", [["score", "m.osk"], ["scan"]])
def test_standard_output_by_name_is_appended_to(found, tmp_path, name, command):
    (tmp_path / "all.csv").write_text("earlier\n")
    with open("all.csv", "a") as output:
        line = [*children.COMMAND, *command, "t.csv", "-o", name]
        children.run(line, capture_output=False, stdout=output, check=True)
    lines = (tmp_path / "all.csv").read_text().splitlines()
    assert (lines[0], lines[1][:4], len(lines)) == ("earlier", "row,", 302)


def test_a_model_opens_from_a_pipe(found, tmp_path):
    line = [*children.COMMAND, "score", "/dev/stdin", "t.csv"]
    assert children.run(line, input=(tmp_path / "m.osk").read_bytes()).stdout.count(b"\n") == 301


@pytest.mark.skipif(
    os.name != "posix" or os.geteuid() != 0, reason="only root can give a file away"
)
@pytest.mark.parametrize("may_give", [True, False])
def test_a_saved_file_keeps_its_owner(found, monkeypatch, may_give):
    def refuse(*_):
        raise PermissionError

    os.chown("m.osk", 12345, 54321)
    if not may_give:
        monkeypatch.setattr(os, "chown", refuse)
    found.model.set_params(false_alarm_rate=0.2).save("m.osk")
    assert (os.stat("m.osk").st_uid, os.stat("m.osk").st_gid) == (12345, 54321)
    assert (outskirts.load("m.osk").false_alarm_rate, len(os.listdir())) == (0.2, 2)


def test_a_compressed_file_stores_its_own_name(found, tmp_path):
    found.write("ranked.csv.gz")
    data = (tmp_path / "ranked.csv.gz").read_bytes()
    assert (data[10:21], gzip.decompress(data)[:4]) == (b"ranked.csv\0", b"row,")


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT"])
def test_a_signal_leaves_no_draft(found, name):
    line = [*children.COMMAND, "score", "m.osk", "--line-by-line", "-o", "out.csv"]
    with children.running(line, stdin=subprocess.PIPE) as process:
        process.stdin.write(b"a,b\n1,2\n")
        process.stdin.flush()
        while len(os.listdir()) == 2 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(number := getattr(signal, name))
        assert process.wait(children.SECONDS) == (130 if name == "SIGINT" else -number)
    assert sorted(os.listdir()) == ["m.osk", "t.csv"]


def test_reading_loses_no_signal(tmp_path):
    script = """
import os, signal, threading
from outskirts.io.reader import Reader
from outskirts.io.reading import FileOptions, Reading

open("small.csv", "w").write("a,b\\n1,2\\n")
handled, counts = threading.Semaphore(0), []
signal.signal(signal.SIGINT, lambda *_: handled.release())

def send():
    while len(counts) < 300 and all(counts):
        os.kill(os.getpid(), signal.SIGINT)
        counts.append(handled.acquire(timeout=20))

(sender := threading.Thread(target=send)).start()
while sender.is_alive():
    list(Reader("small.csv", Reading(FileOptions(), [])))
print(sum(counts))
"""
    assert children.run([sys.executable, "-c", script], text=True, cwd=tmp_path).stdout == "300\n"


def test_saving_leaves_the_hosts_signal_handlers_as_they_were(found):
    hangup = signal.getsignal(signal.SIGHUP)
    earlier = signal.signal(signal.SIGTERM, own := lambda *_: None)
    try:
        found.model.save("m.osk")
        assert (signal.getsignal(signal.SIGTERM), signal.getsignal(signal.SIGHUP)) == (own, hangup)
    finally:
        signal.signal(signal.SIGTERM, earlier)
