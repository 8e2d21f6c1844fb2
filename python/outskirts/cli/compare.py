"""`outskirts compare`."""

import argparse

from outskirts._base.files import check_outputs
from outskirts.cli.options import add_table_options, at_least, table_options
from outskirts.cli.terminal import progress_bar, say
from outskirts.findings import compare
from outskirts.findings.methods import METHODS


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--report", metavar="FILE", help="write an HTML report with the curves")
    add("--methods", nargs="+", metavar="NAME", help=f"default all: {', '.join(METHODS)}")
    add("--folds", type=at_least(2), default=3, metavar="N", help="default 3")
    add("--max-rows", type=at_least(4), default=10_000, metavar="N", help="default 10000")
    add_table_options(parser, needs_label=True)


def run(args: argparse.Namespace) -> None:
    if args.report == "-":
        raise ValueError("--report needs the name of a file.")
    check_outputs([args.report], [args.table])
    with progress_bar() as progress:
        comparison = compare(
            args.table,
            methods=args.methods and ",".join(args.methods).split(","),
            folds=args.folds,
            max_rows=args.max_rows,
            progress=progress,
            **table_options(args),
        )
    print(comparison.summary(), flush=True)
    if args.report:
        comparison.report(args.report)
        say(f"Wrote {args.report}.")
