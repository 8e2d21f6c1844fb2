"""Includes and imports run one way."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[2]
CORE_LAYERS = [
    {"base"},
    {"simd"},
    {"pairwise"},
    {"neighbors"},
    {"cluster", "solver", "forest"},
    {"likelihood", "features"},
    {"detectors"},
    {"uncertain"},
]
PACKAGE_LEVELS = {
    "tables": 1,
    "findings": 3,
    "plot": 3,
    "streams": 4,
    "distributed": 4,
    "cli": 5,
    "__main__": 5,
}


def test_a_core_folder_includes_only_folders_above_it():
    level = {folder: i for i, layer in enumerate(CORE_LAYERS) for folder in layer}
    core = ROOT / "cpp" / "outskirts"
    for file in core.rglob("*.[ch]pp"):
        own = file.relative_to(core).parts[0]
        for folder in re.findall(r'#include "outskirts/(\w+)/', file.read_text()):
            assert folder == own or level[folder] < level[own], f"{file} includes {folder}"


def level_of(module):
    return PACKAGE_LEVELS.get(module, 0 if module.startswith("_") else 2)


def imports_on_loading(file, parts):
    for node in ast.parse(file.read_text()).body:
        if isinstance(node, ast.ImportFrom):
            base = (
                [*parts[: -node.level], *filter(None, [node.module])]
                if node.level
                else [node.module]
            )
            yield from (".".join([*base, alias.name]) for alias in node.names)


def test_a_module_imports_only_layers_above_it_and_in_no_cycle():
    python, graph = ROOT / "python", {}
    for file in python.rglob("*.py"):
        parts = file.relative_to(python).with_suffix("").parts
        names = [name for name in imports_on_loading(file, parts) if name.startswith("outskirts.")]
        for name in names:
            assert level_of(name.split(".")[1]) <= level_of(parts[1]), f"{file}: {name}"
        graph[".".join(parts)] = {*names, *(name.rpartition(".")[0] for name in names)}
    TopologicalSorter(graph).prepare()
