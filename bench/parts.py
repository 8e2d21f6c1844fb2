"""The command line of a benchmark whose parts take no arguments."""

import argparse
from collections.abc import Callable
from typing import Any


def chosen_parts(description: str, *parts: Callable[[], Any]) -> list[Callable[[], Any]]:
    """Those that the command line names, or else all."""
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(by_name)}; default all")
    names = parser.parse_args().parts
    if unknown := [name for name in names if name not in by_name]:
        parser.error(f"there is no part {unknown[0]}; choose from {', '.join(by_name)}")
    return [by_name[name] for name in names or by_name]
