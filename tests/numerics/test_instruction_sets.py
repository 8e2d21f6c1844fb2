"""The other tests in this folder, once more on each instruction set that the CPU supports."""

import os
import sys
from pathlib import Path

import pytest

import children
import outskirts

INFO = outskirts.build_info()


def run_with(simd, *arguments):
    command, environment = [sys.executable, *arguments], os.environ | {"OUTSKIRTS_SIMD": simd}
    return children.run(command, env=environment, text=True)


@pytest.mark.parametrize("simd", [name for name in INFO["simd_supported"] if name != INFO["simd"]])
def test_the_numeric_tests_pass(simd):
    used = run_with(simd, "-c", "import outskirts; print(outskirts.build_info()['simd'])")
    assert used.stdout.strip() == simd
    here = Path(__file__)
    folders = [here.parent, here.parents[1] / "detectors", here.parents[1] / "cluster"]
    result = run_with(simd, "-m", "pytest", "-qx", *folders, "--ignore", here)
    assert result.returncode == 0, result.stdout


def test_an_unknown_instruction_set_is_an_error_that_lists_the_known_ones():
    result = run_with("avx9", "-c", "import outskirts; outskirts.build_info()")
    assert "ValueError" in result.stderr
    assert "baseline" in result.stderr
