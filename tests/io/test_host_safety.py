"""Reading leaves the process free to end, and needs no thread."""

import _thread
import io
import os
import signal
import sys
import threading
import time
from types import SimpleNamespace

import pyarrow as pa
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet as pq
import pytest

import children
import outskirts
from outskirts.io.reader import Reader
from outskirts.io.reading import Reading

# One of Arrow's threads that asks for the GIL while Python shuts down aborts the process. It asks
# whenever it reads from a Python file, or lets go of memory that Python owns.


@pytest.mark.parametrize(
    ("module", "parser", "content"),
    [(pa.csv, "open_csv", "a,b\n" + "1,x\n" * 300), (pa.json, "read_json", '{"a": 1}\n' * 300)],
    ids=["csv", "jsonl"],
)
def test_arrows_parsers_get_memory_of_their_own(read, monkeypatch, module, parser, content):
    given, parse = [], getattr(module, parser)
    monkeypatch.setattr(
        module, parser, lambda data, *rest: given.append(data) or parse(data, *rest)
    )
    assert read(content).n_rows == 300
    size = sum(data.size for data in given)
    assert size > 0
    wanted, deadline = pa.total_allocated_bytes() - size, time.monotonic() + 30
    given.clear()
    while pa.total_allocated_bytes() > wanted:  # Arrow's thread may be the last to let go
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_parquet_is_read_by_the_calling_thread_alone(tmp_path, monkeypatch):
    readers = set()

    class Watched(io.BufferedReader):
        def read(self, *size):
            readers.add(threading.get_ident())
            return super().read(*size)

    pq.write_table(pa.table(dict.fromkeys("abcd", range(1000))), tmp_path / "t.parquet")
    with Watched(io.FileIO(tmp_path / "t.parquet")) as file:
        monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=file))
        assert sum(batch.n_rows for batch in Reader("-", Reading())) == 1000
    assert readers == {threading.get_ident()}


@pytest.mark.skipif(os.name != "posix", reason="needs select on pipes")
@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize("sent", [b"", b"a,b\n" + b"1,2\n" * 200, b"PAR1\x15", b"\x1f\x8b"])
def test_a_ctrl_c_that_wakes_no_system_call_ends_the_wait_for_a_pipe(monkeypatch, live, sent):
    """So it is with one that comes just before the read, or goes to another thread."""
    source, sink = os.pipe()
    os.write(sink, sent)
    gave_up = threading.Event()
    giving_up = threading.Timer(30, lambda: (gave_up.set(), os.close(sink)))
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    with open(source, "rb") as pipe:
        monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=pipe))
        giving_up.start()
        threading.Timer(0.3, _thread.interrupt_main).start()
        with pytest.raises(KeyboardInterrupt):
            list(Reader("-", Reading(live=live)))
    signal.signal(signal.SIGINT, earlier)
    giving_up.cancel()
    assert not gave_up.is_set()
    os.close(sink)


def many_blocks(path):
    rows = (f'{row},{row % 97 / 8},"a\nb{row % 3}"\n' for row in range(3000))
    path.write_text("id,x,kind\n" + "".join(rows))
    return path


def test_threads_change_no_row_and_no_order(tmp_path, monkeypatch):
    monkeypatch.setattr("outskirts.io.lines.BLOCK_BYTES", 1000)

    def written(n_jobs):
        found = outskirts.scan(many_blocks(tmp_path / "t.csv"), n_jobs=n_jobs)
        found.write(tmp_path / "o.csv")
        return (tmp_path / "o.csv").read_text()

    alone = written(1)
    assert written(4) == alone

    def refuse(_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    assert written(4) == alone


def test_a_thread_scans_after_the_main_thread_has_ended(tmp_path):
    script = """if True:
        import sys, threading, pandas, outskirts  # Arrow needs pandas, which cannot load late
        def scan():
            threading.main_thread().join()
            outskirts.scan(sys.argv[1], n_jobs=2).write("-")
        threading.Thread(target=scan).start()
    """
    done = children.run([sys.executable, "-c", script, many_blocks(tmp_path / "t.csv")], text=True)
    assert done.stdout.startswith("row,id,score"), done.stderr
