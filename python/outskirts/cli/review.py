"""`outskirts review`."""

import argparse
from contextlib import ExitStack, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from outskirts._base.files import check_outputs, descriptor_of
from outskirts._base.wording import counted
from outskirts.cli import options
from outskirts.cli.terminal import progress_bar, say
from outskirts.io.writers import format_of
from outskirts.review.loop import Review
from outskirts.review.queues import QUEUES, UNCHECKED

_SHEET_ROWS = 50


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--verdicts", metavar="FILE", help="each is added here; default TABLE.verdicts.csv")
    about = "unchecked rows (the default), labels in doubt, or a random sample"
    add("--queue", choices=QUEUES, default=UNCHECKED, help=about)
    add("--save", metavar="FILE", help="the model; on the page, by default TABLE.review.osk")
    add("--report", metavar="FILE", help="the report; on the page, by default TABLE.review.html")
    add("--port", type=options.at_least(0), default=0, metavar="N", help="default any free one")
    options.add_method_options(parser)
    add = parser.add_argument_group("in a spreadsheet, in place of the page").add_argument
    about = f"write so many rows, with an empty verdict column; default {_SHEET_ROWS}"
    add("--next", type=options.at_least(1), metavar="N", help=about)
    add("-o", "--output", metavar="FILE", help="for those rows; any verdicts in it are taken first")
    add("--take", metavar="FILE", action="append", help="add a filled-in file's verdicts")
    options.add_keep_option(parser)
    options.add_table_options(parser)


def run(args: argparse.Namespace) -> None:
    if "-" in (args.verdicts, args.report, args.save):
        raise ValueError("--verdicts, --report and --save need the name of a file.")
    if not args.verdicts and (args.table == "-" or descriptor_of(args.table) is not None):
        raise ValueError("A piped table has no name. Name a file for the verdicts with --verdicts.")
    args.output = args.output or ("-" if args.next else None)
    has_page = not (args.output or args.take)
    args.verdicts = args.verdicts or _beside(args.table, "verdicts.csv")
    if has_page:
        named = args.verdicts if args.table == "-" else args.table
        args.save = args.save or _beside(named, "review.osk")
        args.report = args.report or _beside(named, "review.html")
    check_outputs([args.verdicts, args.output, args.save, args.report], [args.table])
    check_outputs([args.save, args.report], args.take or [])
    if args.output:
        format_of(args.output)
    if args.report:
        import_module("outskirts.report.html")  # a missing package shows now, not after the fit
    (_on_a_page if has_page else _in_files)(args)


def _on_a_page(args: argparse.Namespace) -> None:
    from outskirts.review.page import Page
    from outskirts.review.server import listening, serve

    def announce(address: str) -> None:
        say(f"Verdicts go to {args.verdicts}. Open this address, and stop with Ctrl-C:")
        print(address, flush=True)

    with ExitStack() as stack:
        listener, review = stack.enter_context(listening(args.port)), _opened(args)
        with suppress(KeyboardInterrupt):
            serve(Page(review, args.save, args.report), args.queue, listener, announce)
    _sum_up(review)


def _in_files(args: argparse.Namespace) -> None:
    review = _opened(args)
    n_before = len(review._log.history)
    for path in args.take or []:
        review.take(path)
    count = args.output and review.write(args.output, args.next or _SHEET_ROWS, args.queue)
    n_taken = sum(bool(entry.verdict) for _, entry in review._log.history[n_before:])
    if n_taken or args.take:
        say(f"Added {counted(n_taken, 'new verdict')} to {args.verdicts}.")
    if args.output not in (None, "-"):
        say(
            f"Wrote {counted(count, 'row')} to {args.output}. Fill in its verdict column with "
            "outlier, normal or skip, and run this again."
        )
    if args.save or args.report:
        found = review.findings()
        for path, write in [(args.save, found.model.save), (args.report, found.report)]:
            if path:
                write(path)
                say(f"Wrote {path}.")
    _sum_up(review)


def _opened(args: argparse.Namespace) -> Review:
    given: dict[str, Any] = options.table_options(args) | options.method_options(args)
    with progress_bar() as progress:
        return Review(
            args.table, verdicts=args.verdicts, keep=args.keep, progress=progress, **given
        )


def _sum_up(review: Review) -> None:
    say(f"{review._tally()} so far. Expect about {review.expected_finds():.0f} in the next 20.")
    if (bound := review.bound()).n_sampled:
        say(str(bound))


def _beside(table: str, ending: str) -> str:
    """payments.csv gives payments.verdicts.csv."""
    return str(Path(table).with_name(f"{Path(table).stem}.{ending}"))
