"""Long tables are read in blocks, on threads, and lose their text early. None of that may show."""

import numpy as np
import polars as pl
import pytest

import outskirts

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
N_ROWS = 110_000


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    rng = np.random.default_rng(0)
    amounts = rng.normal(50, 5, N_ROWS).round(2).astype(str).astype(object)
    amounts[[70_000, 100_000]] = "oops", "900.5"
    regions = rng.choice(["North", "South"], N_ROWS).astype(object)
    regions[100_000] = "Isles"
    table = {
        "claim": [f"C{row}" for row in range(N_ROWS)],
        "amount": amounts.tolist(),
        "region": regions.tolist(),
        "garage": [f"garage {number}" for number in rng.integers(0, 300, N_ROWS)],
    }
    pl.DataFrame(table).write_csv(path := tmp_path_factory.mktemp("large") / "claims.csv")
    return path


def test_any_thread_count_writes_the_same_file_with_the_tables_own_words(path, tmp_path):
    written = []
    for threads in (1, 3):
        found = outskirts.scan(path, n_jobs=threads)
        found.write(tmp_path / "ranked.csv")
        written.append((tmp_path / "ranked.csv").read_bytes())
    assert written[0] == written[1]
    top = found.outliers(1)[0]
    assert found.roles["claim"] == "identifier"
    assert found.model.schema_.context is not None
    assert top.id == "C100000"
    assert "amount = 900.5" in top.reasons
    assert any("oops" in note for note in found.notes)
