"""Includes and imports run one way."""

import ast
import re
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CORE_LAYERS = [
    {"simd"},
    {"base"},
    {"cells", "validation", "context"},
    {"pairwise", "tables", "labels"},
    {"neighbors"},
    {"cluster", "solver", "forest"},
    {"likelihood", "features"},
    {"detectors"},
    {"uncertain", "ensemble", "migrations"},
    {"review"},
]
PACKAGE_LAYERS = [
    {"_core"},
    {"_base"},
    {"_storage", "io", "model_selection"},
    {"_audit"},
    {"tables", "_results"},
    {"pipeline", "cluster", "features", "index", "likelihood"},
    {"_drift", "_reasons", "_episodes", "verdicts"},
    {"detectors", "core"},
    {"uncertain"},
    {"plot"},
    {"report"},
    {"findings"},
    {"streams", "distributed", "review"},
    {"__init__"},
    {"cli"},
    {"__main__"},
]


def levels(layers):
    return {name: level for level, layer in enumerate(layers) for name in layer}


def test_a_core_folder_includes_only_folders_above_it():
    level, core = levels(CORE_LAYERS), ROOT / "cpp" / "outskirts"
    for file in core.rglob("*.[ch]pp"):
        own = file.relative_to(core).parts[0]
        for folder in re.findall(r'#include "outskirts/(\w+)/', file.read_text()):
            assert folder == own or level[folder] < level[own], f"{file} includes {folder}"


def names_imported(source):
    """Wherever the import stands: at the top, in a function, or under TYPE_CHECKING."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "Imports are absolute."
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Call) and ast.unparse(node.func) == "import_module":
            yield from (arg.value for arg in node.args if isinstance(arg, ast.Constant))


def import_graph(package):
    """For each module, as a path such as "io/reader", those that it imports."""

    def module_of(parts):
        if parts[:1] == ["_core"]:
            return "_core"
        path = package.joinpath(*parts)
        if parts and path.with_suffix(".py").exists():
            return "/".join(parts)
        return "/".join([*parts, "__init__"]) if path.is_dir() else module_of(parts[:-1])

    return {
        file.relative_to(package).with_suffix("").as_posix(): {
            module_of(name.split(".")[1:])
            for name in names_imported(file.read_text())
            if name.split(".")[0] == "outskirts"
        }
        for file in package.rglob("*.py")
    }


def test_a_module_imports_only_layers_above_it_and_in_no_cycle():
    level, graph = levels(PACKAGE_LAYERS), import_graph(ROOT / "python" / "outskirts")
    for module, imported in graph.items():
        own = module.split("/")[0]
        for other in (name.split("/")[0] for name in imported):
            assert other == own or level[other] < level[own], f"{module} imports {other}"
    TopologicalSorter(graph).prepare()


@pytest.mark.parametrize("start", ["def f():", "if TYPE_CHECKING:"])
def test_a_hidden_cycle_would_be_caught(tmp_path, start):
    (tmp_path / "a.py").write_text("from outskirts.b import g")
    (tmp_path / "b.py").write_text(f"{start}\n    from outskirts import a")
    with pytest.raises(CycleError):
        TopologicalSorter(import_graph(tmp_path)).prepare()
