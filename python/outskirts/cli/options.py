"""Options that several subcommands share."""

import argparse
from collections.abc import Callable
from typing import Any

from outskirts.findings.error_bars import with_errors
from outskirts.findings.methods import DEFAULT_METHOD, METHODS
from outskirts.findings.preparation import TableOptions

_MANY: dict[str, Any] = {"action": "extend", "nargs": "+"}
RATE_HELP = "the share of normal rows that raise an alarm; default 1%%"
TABLE_HELP = "CSV, JSON, Parquet, Excel, ARFF or SQLite, also compressed; - for standard input"


def rate(text: str) -> float:
    """1% or 0.01."""
    try:
        value = float(text.removesuffix("%").replace(",", ".")) / (100 if "%" in text else 1)
    except ValueError:
        value = 0.0
    if not 0 < value < 1:
        raise argparse.ArgumentTypeError(f"write a rate between 0 and 1, as 1% or 0.01, not {text}")
    return value


def at_least(lowest: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.isdecimal() or not lowest <= int(text) < 2**31:
            raise argparse.ArgumentTypeError(f"write a whole number from {lowest} up, not {text}")
        return int(text)

    return whole_number


def add_file_options(parser: argparse.ArgumentParser, sheets: bool = True) -> None:
    add = parser.add_argument_group("reading the file (each is inferred unless given)").add_argument
    add("--separator", metavar="CHAR", help='one character, "tab" or "space"')
    add("--header", action=argparse.BooleanOptionalAction, help="whether the columns have names")
    add("--encoding", metavar="NAME", help="such as cp1250 or shift_jis")
    if sheets:
        add("--sheet", metavar="NAME", help="or an SQLite table; by default the largest")
    add("--decimal", choices=[".", ","], metavar="MARK", help='the decimal mark, "." or ","')
    add("--dates", choices=["dmy", "mdy"], help="the order in a date such as 01/02/2024")


def add_table_options(parser: argparse.ArgumentParser, needs_label: bool = False) -> None:
    """The table to learn from, its labels, and the roles of its columns."""
    parser.add_argument("table", help=TABLE_HELP)
    add = parser.add_argument_group("labels").add_argument
    add("--label", metavar="COLUMN", required=needs_label, help="flags known outliers")
    add("--outlier", metavar="VALUE", help="means outlier; default 1, true or yes", **_MANY)
    add("--normal", metavar="VALUE", help="means normal; default 0, false or no", **_MANY)
    add("--label-delay", metavar="SPAN", help="from a row to its verdict, as 7d or 36h")
    add = parser.add_argument_group("context (inferred unless given)").add_argument
    add("--entity", metavar="COLUMN", help="names cards, shops, machines", **_MANY)
    add("--no-entity", dest="entity", action="store_const", const=[], help="there is none")
    add("--time", metavar="COLUMN", help="says when each row came")
    add("--no-time", dest="time", action="store_const", const=False, help="keep no history")
    add_column_options(parser)


def add_method_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--method", default=DEFAULT_METHOD, metavar="NAME", help=f"one of {', '.join(METHODS)}")
    add("--errors", metavar="PATTERN", help="names error columns: 'sig_{}' pairs x with sig_x")
    add("--false-alarms", type=rate, metavar="RATE", help=RATE_HELP)


def method_options(args: argparse.Namespace) -> dict[str, Any]:
    return {"method": with_errors(args.method, args.errors), "false_alarm_rate": args.false_alarms}


def add_keep_option(parser: argparse.ArgumentParser) -> None:
    about = "copy into the results, beside the entities and the time"
    parser.add_argument("--keep", metavar="COLUMN", help=about, **_MANY)


def add_with_labels_option(parser: argparse.ArgumentParser) -> None:
    about = "the history also takes the label column; a verdict counts after the label delay"
    parser.add_argument("--with-labels", action="store_true", help=about)


def add_column_options(parser: argparse.ArgumentParser, sheets: bool = True) -> None:
    """The roles of the columns, how to read them, the seed and the threads."""
    add = parser.add_argument_group("column roles (inferred unless given)").add_argument
    add("--id", metavar="COLUMN", help="names the rows in the output")
    add("--ignore", metavar="COLUMN", help="leave out", **_MANY)
    add("--categorical", metavar="COLUMN", help="take as categories", **_MANY)
    add("--numeric", metavar="COLUMN", help="take as numbers", **_MANY)
    add("--missing", metavar="VALUE", help="stands for a blank, such as -999", **_MANY)
    add_file_options(parser, sheets)
    parser.add_argument("--seed", type=at_least(0), default=0, metavar="N", help="default 0")
    add_jobs_option(parser)


def add_jobs_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jobs", type=at_least(1), metavar="N", help="threads; default all cores")


def add_scheduler_option(parser: argparse.ArgumentParser) -> Any:
    group = parser.add_argument_group("on a Dask cluster (the table may be a folder; -o is one)")
    group.add_argument("--scheduler", metavar="ADDRESS", help="as tcp://HOST:PORT")
    return group


def table_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords of `scan` and `compare` for what `add_table_options` added."""
    options = {name: getattr(args, name) for name in TableOptions.__annotations__}
    return options | {"label": args.label, "random_state": args.seed, "n_jobs": args.jobs}
