"""`outskirts scan`."""

import argparse
import sys
from importlib import import_module

from outskirts._base.files import check_outputs, descriptor_of
from outskirts.cli.options import (
    add_keep_option,
    add_method_options,
    add_scheduler_option,
    add_table_options,
    at_least,
    method_options,
    table_options,
)
from outskirts.cli.terminal import progress_bar, say
from outskirts.findings import scan
from outskirts.io.writers import format_of


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", help="every row, ranked: .csv, .tsv, .jsonl, .parquet, -")
    add("--report", metavar="FILE", help="write an HTML report")
    add("--save", metavar="FILE", help="write the model, for outskirts score")
    add_method_options(parser)
    add("--top", type=at_least(0), default=10, metavar="N", help="rows to print; default 10")
    about = "learn from a review's verdicts too; repeat it for further files"
    add("--verdicts", metavar="FILE", action="append", help=about)
    add_keep_option(parser)
    add_table_options(parser)
    add_scheduler_option(parser).add_argument(
        "--sample-rows", type=at_least(100), metavar="N", help="rows to fit on; default 200000"
    )


def run(args: argparse.Namespace) -> None:
    if "-" in (args.report, args.save):
        raise ValueError("--report and --save need the name of a file.")
    if args.scheduler is not None:
        from outskirts.cli import cluster

        return cluster.scan(args)
    if args.sample_rows:
        raise ValueError("--sample-rows is for a cluster. Name one with --scheduler.")
    check_outputs([args.output, args.report, args.save], [args.table, *(args.verdicts or [])])
    if args.output:
        format_of(args.output)
    if args.report:
        import_module("outskirts.report.html")  # a missing package shows now, not after the fit
    to_stdout = args.output == "-" or (args.output and descriptor_of(args.output) == 1)
    with progress_bar() as progress:
        found = scan(
            args.table,
            verdicts=args.verdicts,
            keep=args.keep,
            progress=progress,
            **method_options(args),
            **table_options(args),
        )
        found._work_ahead(writes=bool(args.output))
        summary = found.summary(args.top)
        # Of the three, this one takes long enough to be interrupted, so it goes first.
        if args.output and not to_stdout:
            found.write(args.output)
    if args.save:
        found.model.save(args.save)
    if args.report:
        found.report(args.report)
    if to_stdout:
        found.write(args.output)
    print(summary, file=sys.stderr if to_stdout else sys.stdout, flush=True)
    if written := [path for path in (args.output, args.report, args.save) if path and path != "-"]:
        say(f"Wrote {', '.join(written)}.")
