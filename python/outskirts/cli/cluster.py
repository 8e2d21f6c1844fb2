"""`outskirts scan` and `outskirts score` with `--scheduler`."""

import argparse
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from outskirts import distributed
from outskirts._base.files import check_outputs
from outskirts._base.types import Progress
from outskirts._base.wording import counted
from outskirts._results import Group, Overview
from outskirts.cli.options import method_options, table_options
from outskirts.cli.terminal import progress_bar, say
from outskirts.distributed.cluster import connected
from outskirts.distributed.fitting import SAMPLE_ROWS
from outskirts.distributed.partitions import PartitionedTable
from outskirts.distributed.scoring import check_folder
from outskirts.findings.preparation import file_options
from outskirts.report.text import context_text, findings_text, headline


def scan(args: argparse.Namespace) -> None:
    if args.report or args.verdicts:
        option = "--report" if args.report else "--verdicts"
        raise ValueError(f"{option} needs the whole table on one machine. Leave out --scheduler.")
    if not (args.output or args.save):
        raise ValueError("With --scheduler, pass -o FOLDER for the scores, or --save FILE.")
    with _cluster(args, args.save) as progress:
        fitted = distributed.fit(
            args.table,
            sample_rows=args.sample_rows or SAMPLE_ROWS,
            progress=progress,
            **method_options(args),
            **table_options(args),
        )
        model = fitted.model
        has_flags = bool(args.label and model.uses_labels and model.schema_.histories)
        scored = args.output and _score(
            model, args, progress, label=args.label, with_labels=has_flags
        )
    if args.save:
        model.save(args.save)
    sample = counted(fitted.sample_rows, "row")
    found = f"Fitted on {sample}, and calibrated on {fitted.calibration_rows:,} more."
    found += f" {headline(model, scored.n_outliers, scored.n_rows)}" if scored else ""
    columns = model.schema_.roles_in_use, model.schema_.identifier, fitted.labels
    top = [Group(1, "", len(scored.top), scored.top[: args.top])] if scored and args.top else []
    overview = Overview(args.table, fitted.n_rows, *columns, found, top)
    print(findings_text(overview._replace(context=context_text(model.schema_))), flush=True)
    say(f"Wrote {', '.join(filter(None, [args.output, args.save]))}.")


def score(args: argparse.Namespace, model: Any) -> None:
    if args.save:
        raise ValueError("--save needs the whole history on one machine. Leave out --scheduler.")
    with _cluster(args) as progress:
        wishes = {"reasons": not args.no_reasons, "with_labels": args.with_labels}
        scored = _score(model, args, progress, **wishes)
    say(f"{counted(scored.n_outliers, 'outlier')} in {counted(scored.n_rows, 'row')}.")


def _score(model: Any, args: argparse.Namespace, progress: Progress | None, **more: Any) -> Any:
    reading = file_options(vars(args))._asdict() | {"decimal": args.decimal, "dates": args.dates}
    more |= {"id": args.id, "keep": args.keep, "progress": progress}
    return distributed.score(model, args.table, args.output, **reading, **more)


@contextmanager
def _cluster(args: argparse.Namespace, save: str | None = None) -> Iterator[Progress | None]:
    if "-" in (args.table, args.output):
        raise ValueError("With --scheduler, name the table's files, and a folder with -o.")
    files = PartitionedTable(args.table, file_options(vars(args))).files
    check_outputs([save], files)
    if args.output:
        folder = check_folder(args.output, args.table)
        if save and Path(save).resolve().is_relative_to(folder):
            raise ValueError(f"{save} is inside {args.output}, which is for the scores alone.")
    logging.disable(logging.ERROR)  # Dask logs tracebacks, but a failure gives one message
    try:
        with connected(args.scheduler), progress_bar() as progress:
            yield progress
    finally:
        logging.disable(logging.NOTSET)
