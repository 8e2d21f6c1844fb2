import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def run_script():
    """Runs a script from tests/host/scripts in a new interpreter, which must end in silence."""

    def run(name, *arguments):
        path = os.pathsep.join([str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH", "")])
        result = subprocess.run(
            [sys.executable, "-m", f"host.scripts.{name}", *map(str, arguments)],
            env=os.environ | {"PYTHONPATH": path.rstrip(os.pathsep), "OPENBLAS_NUM_THREADS": "1"},
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert (result.returncode, result.stderr) == (0, ""), result.stdout
        return result.stdout

    return run
