"""`outskirts score`."""

import argparse
import sys
from collections.abc import Iterator
from itertools import chain

from outskirts._base.files import check_outputs
from outskirts._base.native import tell
from outskirts._base.wording import counted
from outskirts._storage.models import load
from outskirts.cli import options
from outskirts.cli.terminal import progress_bar, say
from outskirts.findings.alarm_watch import AlarmWatch
from outskirts.findings.carrying import as_they_came, by_their_times
from outskirts.findings.preparation import file_options
from outskirts.findings.scoring import Scorer, require_detector, require_labelled_history, schema_of
from outskirts.io.reader import Reader
from outskirts.io.reading import Reading
from outskirts.io.table import Table
from outskirts.io.writers import format_of, write_batches


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", help="a file that scan --save wrote")
    add("table", nargs="?", default="-", help=f"{options.TABLE_HELP}, the default")
    add("-o", "--output", default="-", metavar="FILE", help="default standard output")
    add("--format", choices=["csv", "tsv", "jsonl"], help="for standard output; default as read")
    add("--false-alarms", type=options.rate, metavar="RATE", help="in place of the model's rate")
    add("--id", metavar="COLUMN", help="names the rows in the output")
    add("--no-reasons", action="store_true", help="faster, where many rows are outliers")
    add("--line-by-line", action="store_true", help="answer each line as it arrives")
    add("--save", metavar="FILE", help="write the model, with these rows in its history")
    options.add_keep_option(parser)
    options.add_with_labels_option(parser)
    options.add_jobs_option(parser)
    options.add_file_options(parser)
    options.add_scheduler_option(parser)


def run(args: argparse.Namespace) -> None:
    model = load(args.model)
    require_detector(model)
    require_labelled_history(model, args.with_labels)
    settings = model.get_params()
    model.set_params(n_jobs=args.jobs)
    if args.false_alarms is not None:
        model.set_params(false_alarm_rate=args.false_alarms)
    if args.scheduler is not None:
        from outskirts.cli import cluster

        return cluster.score(args, model)
    check_outputs([args.output], [args.model, args.table])
    if args.save == "-":
        raise ValueError("--save needs the name of a file.")
    check_outputs([args.output, args.save], [args.table])  # the model may replace itself
    format_of(args.output)
    if args.table == "-" and sys.stdin.isatty():
        raise ValueError("Name the table to score, or pipe it in.")
    notes: list[str] = []
    watch = AlarmWatch([], repeats=args.line_by_line)
    scorer = Scorer(schema_of(model), notes, vars(args), not args.no_reasons, watch=watch)
    scorer.with_labels, scorer.run = args.with_labels, model._run()
    scorer.threads = 1 if args.line_by_line else scorer.run[0]
    reading = Reading(file_options(vars(args)), notes, scorer.schema.expected, args.line_by_line)
    reader = Reader(args.table, reading)
    carried = as_they_came if args.line_by_line else by_their_times
    with progress_bar(args.output != "-" or not sys.stdout.isatty()) as progress:

        def tables() -> Iterator[Table]:
            for table in reader:
                tell(progress, f"Scoring row {scorer.n_rows + 1:,}", reader.fraction_read())
                yield table
                while args.line_by_line and watch.notes:  # its end may never come
                    say(f"Note: {watch.notes.pop()}")

        batches = scorer.batches(model, carried(tables(), scorer))
        first = next(batches)  # tells the input's format
        default = args.format or ("jsonl" if reading.format == "jsonl" else "csv")
        write_batches(args.output, chain([first], batches), default)
    if args.save:
        model.set_params(**settings).save(args.save)
    for note in notes + watch.notes:
        say(f"Note: {note}")
    say(f"{counted(scorer.n_alarms, 'outlier')} in {counted(scorer.n_rows, 'row')}.")
