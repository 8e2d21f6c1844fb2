import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_folder():
    if "OUTSKIRTS_DATA" not in os.environ:
        pytest.skip("OUTSKIRTS_DATA is not set")
    return Path(os.environ["OUTSKIRTS_DATA"])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def ax():
    from matplotlib.figure import Figure

    return Figure().add_subplot()


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    with api.sync_playwright() as playwright:
        installed = filter(None, map(shutil.which, ["chromium", "google-chrome"]))
        path = next(installed, None) or shutil.which(playwright.chromium.executable_path)
        if path is None:
            pytest.skip("Chromium is not installed")
        yield playwright.chromium.launch(executable_path=path)
