"""`outskirts score`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator
from itertools import chain

import outskirts

from ..findings.methods import tell
from ..findings.outputs import check_outputs
from ..findings.scoring import Scorer, require_detector
from ..tables import Table
from ..tables.cells import counted
from ..tables.readers import Reader
from ..tables.writers import format_of, write_batches
from .options import (
    TABLE_HELP,
    Subparsers,
    add_file_options,
    add_jobs_option,
    add_scheduler_option,
    file_options,
    rate,
)
from .terminal import progress_bar, say


def add_parser(subparsers: Subparsers) -> argparse.ArgumentParser:
    about = "score new rows with a saved model"
    parser: argparse.ArgumentParser = subparsers.add_parser("score", help=about, description=about)
    add = parser.add_argument
    add("model", help="a file that scan --save wrote")
    add("table", nargs="?", default="-", help=f"{TABLE_HELP}, the default")
    add("-o", "--output", default="-", metavar="FILE", help="default standard output")
    add("--format", choices=["csv", "tsv", "jsonl"], help="for standard output; default as read")
    add("--false-alarms", type=rate, metavar="RATE", help="in place of the model's rate")
    add("--id", metavar="COLUMN", help="names the rows in the output")
    add("--no-reasons", action="store_true", help="faster, where many rows are outliers")
    add("--line-by-line", action="store_true", help="answer each JSON line as it arrives")
    add_jobs_option(parser)
    add_file_options(parser)
    add_scheduler_option(parser)
    return parser


def run(args: argparse.Namespace) -> None:
    model = outskirts.load(args.model)
    require_detector(model)
    model.set_params(n_jobs=args.jobs)
    if args.false_alarms is not None:
        model.set_params(false_alarm_rate=args.false_alarms)
    if args.scheduler is not None:
        from . import cluster

        return cluster.score(args, model)
    check_outputs([args.output], [args.model, args.table])
    format_of(args.output)
    if args.table == "-" and sys.stdin.isatty():
        raise ValueError("Name the table to score, or pipe it in.")
    notes: list[str] = []
    scorer = Scorer(
        model,
        notes,
        id=args.id,
        decimal=args.decimal,
        dates=args.dates,
        with_reasons=not args.no_reasons,
    )
    reader = Reader(
        args.table,
        file_options(args),
        notes,
        expected=scorer.schema.columns,
        line_by_line=args.line_by_line,
    )
    with progress_bar(args.output != "-" or not sys.stdout.isatty()) as progress:

        def tables() -> Iterator[Table]:
            for table in reader:
                tell(progress, f"Scoring row {scorer.n_rows + 1:,}", reader.fraction_read())
                yield table

        batches = scorer.batches(tables())
        first = next(batches)  # tells the input's format
        default = args.format or ("jsonl" if reader.format == "jsonl" else "csv")
        write_batches(args.output, chain([first], batches), default)
    for note in notes:
        say(f"Note: {note}")
    say(f"{counted(scorer.n_outliers, 'outlier')} in {counted(scorer.n_rows, 'row')}.")
