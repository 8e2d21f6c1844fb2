"""`scan`: one call from a raw table to findings."""

import warnings
from pathlib import Path
from typing import Any, Unpack

from outskirts._base.types import Progress
from outskirts._base.wording import warn_of
from outskirts.findings.error_bars import with_errors
from outskirts.findings.methods import DEFAULT_METHOD, make_detector
from outskirts.findings.preparation import Names, TableOptions, Verdicts, paths_in, prepare
from outskirts.findings.results import Findings


def scan(
    data: object,
    label: str | int | None = None,
    *,
    verdicts: Verdicts = None,
    keep: Names = None,
    method: Any = DEFAULT_METHOD,
    errors: str | None = None,
    false_alarm_rate: float | None = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[TableOptions],
) -> Findings:
    """Find the outliers in a table, and the labels that are probably wrong.

    Parameters
    ----------
    data : path or table
        A file; a pandas, Polars or Arrow frame; a dict of columns; or a list of dicts.
    label : str or int, optional
        The column that flags known outliers. Blank cells are unlabelled.
    verdicts : path or list of paths, optional
        The verdict files of a `Review`. A verdict overrules its row's label.
    keep : str or list of str, optional
        Columns to copy into the results, beside the entities and the time.
    method : str or detector, default='detector'
        A detector's name, or a detector whose settings are copied.
    errors : str, optional
        A pattern such as "sig_{}", which makes column sig_x the error bars of column x. The method
        is then `DensityOutliers`.
    false_alarm_rate : float, optional
        The share of normal rows that raise an alarm. By default 1%, or a given detector's.
    random_state : int or None, default=0
        Fixed by default, so that a rerun gives the same answer.
    n_jobs, progress
        As in `Detector`.
    **options
        Those below. Each is inferred unless it is given.
    outlier, normal : value or list of values
        The label values with that meaning. Not needed for 0/1, true/false and yes/no.
    id, ignore, categorical, numeric : str or list of str
        The columns that have that role.
    entity : str or list of str
        The columns that name cards, shops, machines and the like; `[]` for none.
    time : str or False
        The column that says when each row came; False for none, and so for no history.
    label_delay : str or timedelta
        How long after its row a verdict is known, as "7d" or "36h". By default seven days, or a
        tenth of the table's span if that is shorter.
    missing : value or list of values
        Further values that stand for a blank, such as -999.
    decimal, dates : str
        "." or ","; "dmy" or "mdy".
    separator, header, encoding, sheet
        How to read a file. `sheet` also names a table of a database.

    Returns
    -------
    Findings

    Examples
    --------
    >>> import outskirts
    >>> table = {"amount": [10.5, 11.5, 12.5, 13.5] * 50 + [900], "shop": ["a", "b", "c"] * 67}
    >>> outskirts.scan(table).outliers(top=1)[0].reasons
    'amount = 900 (usually 10.5 to 13.5)'
    """
    settings = {"false_alarm_rate": false_alarm_rate, "random_state": random_state}
    model = make_detector(with_errors(method, errors), **settings, n_jobs=n_jobs, progress=progress)
    prepared = prepare(data, label, options, model._run(), model, keep=keep, verdicts=verdicts)
    files = paths_in(verdicts)
    given = {
        "label": label,
        **options,
        "keep": keep,
        "verdicts": [Path(f).name for f in files] or None,
    }
    warn_of(prepared.notes)  # before the long work starts
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        prepared.fit(model)
        found = Findings(prepared, model, progress, given, files)
    notes = [str(warning.message) for warning in caught]
    if prepared.labels is not None and not model.uses_labels:
        notes.append(f"{type(model).__name__} does not learn from labels; it only audits them.")
    found.notes += dict.fromkeys(notes)
    warn_of(dict.fromkeys(notes))
    return found
