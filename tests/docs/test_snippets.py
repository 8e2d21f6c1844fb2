"""Runs every page's Python blocks and `$` lines, and checks its links."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import children
import outskirts

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def snippets(page):
    return re.findall(
        r"^```(python|console)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL
    )


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


@each([page for page in PAGES if snippets(page)])
def test_the_snippets_run(page, tmp_path):
    script = ["import subprocess as _subprocess"]
    for language, text in snippets(page):
        if language == "python":
            script.append(text)
        else:
            commands = re.findall(r"^\$ (.*)", text.replace("\\\n", ""), re.MULTILINE)
            script += [
                f"_subprocess.run({command!r}, shell=True, check=True, timeout=240)"
                for command in commands
            ]
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    result = children.run(
        [sys.executable, "-c", "\n".join(script)],
        cwd=tmp_path,
        env=os.environ | {"PATH": path, "MPLBACKEND": "agg"},
        stdin=subprocess.DEVNULL,
        text=True,
    )
    assert result.returncode == 0, result.stderr


@each(PAGES)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text())
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_reference_names_everything_public():
    reference = (ROOT / "docs" / "api.md").read_text()
    modules = [outskirts, *(getattr(outskirts, name) for name in outskirts._SUBMODULES)]
    assert [n for module in modules for n in module.__all__ if f"`{n}" not in reference] == []
