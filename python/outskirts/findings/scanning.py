"""`scan`: one call from a raw table to findings."""

import warnings
from typing import Any, Unpack

from outskirts._base.types import Progress
from outskirts._base.wording import warn_of
from outskirts.findings.error_bars import with_errors
from outskirts.findings.methods import DEFAULT_METHOD, make_detector
from outskirts.findings.preparation import TableOptions, prepare
from outskirts.findings.results import Findings
from outskirts.tables.encoder import Encoded


def scan(
    data: object,
    label: str | int | None = None,
    *,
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
    data : a path, a pandas, Polars or Arrow frame, a dict of columns or a list of dicts.
    label : the column that flags known outliers. Blank cells are unlabelled.
    method : a detector's name, or a detector whose settings are copied.
    errors : a pattern such as "sig_{}", which makes column sig_x the error bars of column x. The
        method is then `DensityOutliers`.
    false_alarm_rate : the share of normal rows to flag. By default 1%, or a given detector's.
    random_state : fixed by default, so that a rerun gives the same answer.
    n_jobs, progress : as for the detectors.
    outlier, normal : the label value, or values, with that meaning. Not needed for 0/1,
        true/false and yes/no.
    id, ignore, categorical, numeric : column names, to override the inferred roles.
    missing : further values that stand for a blank, such as -999.
    decimal, dates : "." or ","; "dmy" or "mdy". Inferred from the cells by default.
    separator, header, encoding, sheet : for files. Inferred by default.
    """
    model = make_detector(
        with_errors(method, errors),
        false_alarm_rate=false_alarm_rate,
        random_state=random_state,
        n_jobs=n_jobs,
        progress=progress,
    )
    prepared = prepare(data, label, options, model._run(), getattr(model, "errors", None))
    warn_of(prepared.notes)  # before the long work starts
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        model.fit(
            Encoded(prepared.rows, prepared.schema),
            None if prepared.labels is None else prepared.labels.y,
        )
        model.progress = None  # the model outlives this call's progress bar
        found = Findings(prepared, model, progress)
    notes = [str(warning.message) for warning in caught]
    if prepared.labels is not None and not model.uses_labels:
        notes.append(f"{type(model).__name__} does not learn from labels; they are only shown.")
    found.notes += dict.fromkeys(notes)
    warn_of(dict.fromkeys(notes))
    return found
