"""`outskirts scan`."""

from __future__ import annotations

import argparse
import sys

from ..detectors import METHODS
from ..findings import scan
from ..findings.error_bars import with_errors
from ..findings.methods import DEFAULT_METHOD
from ..findings.outputs import check_outputs
from ..tables.writers import format_of
from .options import (
    Subparsers,
    add_scheduler_option,
    add_table_options,
    at_least,
    rate,
    table_options,
)
from .terminal import progress_bar, say


def add_parser(subparsers: Subparsers) -> argparse.ArgumentParser:
    about = "rank a table's rows, with reasons, and find its suspect labels"
    parser: argparse.ArgumentParser = subparsers.add_parser("scan", help=about, description=about)
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", help="every row, ranked: .csv, .tsv, .jsonl, .parquet, -")
    add("--report", metavar="FILE", help="write an HTML report")
    add("--save", metavar="FILE", help="write the model, for outskirts score")
    add("--method", default=DEFAULT_METHOD, metavar="NAME", help=f"one of {', '.join(METHODS)}")
    add("--errors", metavar="PATTERN", help="names error columns: 'sig_{}' pairs x with sig_x")
    add("--false-alarms", type=rate, metavar="RATE", help="normal rows to flag; default 1%%")
    add("--top", type=at_least(0), default=10, metavar="N", help="rows to print; default 10")
    add_table_options(parser)
    add_scheduler_option(parser).add_argument(
        "--sample-rows", type=at_least(100), metavar="N", help="rows to fit on; default 200000"
    )
    return parser


def run(args: argparse.Namespace) -> None:
    if "-" in (args.report, args.save):
        raise ValueError("--report and --save need the name of a file.")
    args.method = with_errors(args.method, args.errors)
    if args.scheduler is not None:
        from . import cluster

        return cluster.scan(args)
    if args.sample_rows:
        raise ValueError("--sample-rows is for a cluster. Name one with --scheduler.")
    check_outputs([args.output, args.report, args.save], [args.table])
    if args.output:
        format_of(args.output)
    if args.report:
        from ..findings import report  # fails now, not after the fit, if a package is missing
    with progress_bar() as progress:
        found = scan(
            args.table,
            method=args.method,
            false_alarm_rate=args.false_alarms,
            progress=progress,
            **table_options(args),
        )
        summary = found.summary(args.top)
        page = report.findings_page(found) if args.report else ""
        # Of the three, this one takes long enough to be interrupted, so it goes first.
        if args.output not in (None, "-"):
            found.write(args.output)
    if args.save:
        found.model.save(args.save)
    if args.report:
        report.write_page(args.report, page)
    if args.output == "-":
        found.write("-")
    print(summary, file=sys.stderr if args.output == "-" else sys.stdout, flush=True)
    if written := [path for path in (args.output, args.report, args.save) if path and path != "-"]:
        say(f"Wrote {', '.join(written)}.")
