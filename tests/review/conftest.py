import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def frame():
    """The last rows are copies, but for their IDs."""
    random = np.random.default_rng(0)
    columns = {
        "amount": random.lognormal(3, 1, 300).round(2),
        "ratio": random.normal(size=300),
        "items": random.integers(1, 9, 300),
        "shop": random.choice(["Café Nord", "a, b", "NA", "x"], 300),
        "day": np.datetime64("2024-01-01") + random.integers(0, 60, 300),
        "abroad": random.random(300) < 0.2,
    }
    table = pd.DataFrame(columns).iloc[[*range(297), 296, 296, 296]].reset_index(drop=True)
    table.insert(0, "claim_id", [f"00{7 * n + 3}" for n in range(300)])
    return table


@pytest.fixture
def folder(tmp_path, monkeypatch, frame):
    monkeypatch.chdir(tmp_path)
    frame.to_csv("claims.csv", index=False)
    return tmp_path
