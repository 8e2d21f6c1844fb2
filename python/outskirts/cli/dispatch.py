"""Parses the command line, runs the subcommand, and turns a failure into one message."""

import argparse
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import outskirts
from outskirts.cli.terminal import say

_COMMANDS = {
    "scan": "rank a table's rows, with reasons, and find its suspect labels",
    "review": "check the rows most worth a look, on a local page or in a spreadsheet",
    "score": "score new rows with a saved model",
    "stream": "judge CSV or JSON Lines on standard input row by row, and keep learning",
    "compare": "cross-validate the detectors on a table's labels",
}
_OBJECTS_PER_COLLECTION = 200_000


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        say(f"{self.prog}: {message} (see {self.prog} --help)")
        self.exit(2)


def main(argv: Sequence[str] | None = None) -> int:
    """Returns 0 on success, 1 for bad input, 2 for bad usage and 130 after Ctrl-C."""
    if argv is None:  # the process is ours, and makes many objects but next to no cycles
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
    for output in (sys.stdout, sys.stderr):
        if isinstance(output, io.TextIOWrapper):
            output.reconfigure(errors="backslashreplace")  # a terminal may lack a cell's letters
    try:
        args = _parser().parse_args((sys.argv[1:] if argv is None else argv) or ["--help"])
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda message, *_, **__: say(f"Note: {message}")
            args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain once more at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        say("outskirts: interrupted.")
        return 130
    except (ValueError, OSError, ImportError, MemoryError) as error:
        say(f"outskirts: {_describe(error)}")
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="outskirts", description="Find the outliers in a table.")
    parser.add_argument("--version", action="version", version=outskirts.__version__)
    subparsers = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for name, about in _COMMANDS.items():
        command = import_module(f"outskirts.cli.{name}")  # here, a missing package is one message
        command.add_options(own := subparsers.add_parser(name, help=about, description=about))
        own.set_defaults(run=command.run)
    return parser


def _describe(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "Out of memory. Scan a sample of the rows with --save, then score them all."
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return str(error)
