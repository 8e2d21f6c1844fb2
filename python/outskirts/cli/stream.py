"""`outskirts stream`."""

import argparse
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain
from typing import cast

from outskirts._base.files import check_outputs
from outskirts._base.wording import counted
from outskirts.cli.options import (
    RATE_HELP,
    add_column_options,
    add_keep_option,
    add_with_labels_option,
    at_least,
    rate,
)
from outskirts.cli.terminal import say
from outskirts.findings.methods import METHODS, make_detector, method_name
from outskirts.findings.preparation import TableOptions, file_options
from outskirts.findings.scoring import require_labelled_history
from outskirts.io.reading import Reading
from outskirts.io.writers import Batch, write_batches
from outskirts.streams.checkpoint import Checkpoint, Keeper
from outskirts.streams.monitor import Monitor

_METHODS = [name for name, kind in METHODS.items() if hasattr(kind, "partial_fit")]
_DEFAULT_METHOD = "gaussian-mixture"


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--method", metavar="NAME", help=f"one of {', '.join(_METHODS)}; default {_DEFAULT_METHOD}")
    add("--checkpoint", metavar="FILE", help="keep the model here, and resume if it exists")
    add("--model", metavar="FILE", help="start from a saved model, in place of the warm-up")
    add("--replay", action="store_true", help="the input starts over: pass the answered lines")
    add("--false-alarms", type=rate, metavar="RATE", help=RATE_HELP)
    for name, least, default, meaning in [
        ("--warm-up", 2, 500, "rows to fit on before the first answer"),
        ("--learn-every", 1, 100, "rows between updates of the model"),
        ("--checkpoint-every", 1, 1000, "rows between checkpoints"),
    ]:
        about = f"{meaning}; default {default}"
        add(name, type=at_least(least), default=default, metavar="N", help=about)
    add("--format", choices=["csv", "tsv", "jsonl"], help="of the answers; default as read")
    add("--no-reasons", action="store_true", help="faster, where many rows are outliers")
    add_keep_option(parser)
    add_with_labels_option(parser)
    add_column_options(parser, sheets=False)


def run(args: argparse.Namespace) -> None:
    if args.checkpoint in ("-", ""):
        raise ValueError("--checkpoint needs the name of a file.")
    if args.replay and not args.checkpoint:
        raise ValueError("--replay passes the lines that a checkpoint has seen. Add --checkpoint.")
    check_outputs([args.checkpoint], ["-", args.model])
    if sys.stdin.isatty():
        raise ValueError("Pipe the rows in, as in: outskirts stream < rows.csv")
    reading = Reading(file_options(vars(args)), live=True)
    options = {name: vars(args).get(name) for name in TableOptions.__annotations__}
    keeper = Keeper(args.checkpoint, args.checkpoint_every)
    pace = args.warm_up, args.learn_every
    wishes = not args.no_reasons, args.with_labels, args.keep
    monitor = Monitor(reading, keeper, cast(TableOptions, options), say, *pace, *wishes)
    with _stopping_on_sigterm(), closing(keeper):
        batches = _answers(monitor, args)
        if (first := next(batches, None)) is not None:  # tells the input's format
            write_batches("-", chain([first], batches), args.format or reading.format)
    monitor.finish()
    n_rows, n_alarms = (getattr(monitor.scorer, count, 0) for count in ("n_rows", "n_alarms"))
    if monitor.n_skipped and not n_rows:
        raise ValueError("No line could be read.")
    skipped = f"; skipped {counted(monitor.n_skipped, 'line')}" if monitor.n_skipped else ""
    say(f"{counted(n_alarms, 'outlier')} in {counted(n_rows, 'row')}{skipped}.")


def _answers(monitor: Monitor, args: argparse.Namespace) -> Iterator[Batch]:
    method = method_name(args.method or _DEFAULT_METHOD)
    if method not in _METHODS:
        raise ValueError(f"{method} cannot learn from a stream. Use {', '.join(_METHODS)}.")
    settings = {"false_alarm_rate": args.false_alarms, "n_jobs": args.jobs}
    resumes = args.checkpoint and os.path.exists(args.checkpoint)
    if not resumes and args.model is None:
        require_labelled_history(None, args.with_labels)
        say(f"Learning from the first {args.warm_up:,} rows before the first answer.")
        return monitor.start(make_detector(method, random_state=args.seed, **settings))

    path = args.checkpoint if resumes else args.model
    state = Checkpoint.load(path)
    require_labelled_history(state.model, args.with_labels)
    held = method_name(type(state.model).__name__)
    if args.method and held != method:
        raise ValueError(f"{path} holds {held}, not {method}. Drop --method, or name another file.")
    if args.false_alarms is None:
        del settings["false_alarm_rate"]
    state.model.set_params(**settings)
    if resumes:
        say(f"Resuming after row {state.row:,} from {path}.")
    else:
        state = Checkpoint.start(state.model)
    return monitor.resume(state, state.line if args.replay else 0)


@contextmanager
def _stopping_on_sigterm() -> Iterator[None]:
    """A service manager's request to stop unwinds the stack, as Ctrl-C does."""
    earlier = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)
