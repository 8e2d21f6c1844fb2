"""`Findings`: what a scan found."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from outskirts._audit import Certainty, SuspectLabels, audited, suspects_of
from outskirts._base.files import check_outputs
from outskirts._base.native import NO_ROWS, UNWEIGHTED
from outskirts._base.rules import NONE, check, one_of, whole
from outskirts._base.threads import meanwhile
from outskirts._base.types import Floats, Integers, Mask, PathLike, Progress
from outskirts._episodes import Stretches
from outskirts._reasons import Explanation, explain_rows
from outskirts._results import Cloud, Episode, Group, Origin, Overview, Quality, Row, Suspects
from outskirts.findings.columns import Output, Remarks
from outskirts.findings.evidence import evidence_against
from outskirts.findings.origin import origin_of
from outskirts.findings.preparation import Prepared
from outskirts.findings.quality import quality_of
from outskirts.findings.unseen import Unseen, forward, held_out
from outskirts.findings.worklist import Worklist
from outskirts.io.cells import release_unused, texts_of
from outskirts.io.to_frames import FRAME_KINDS, as_frame
from outskirts.pipeline import Answers
from outskirts.report.notebook import notebook_table
from outskirts.report.text import context_text, findings_text, headline
from outskirts.tables.training import dependence_of

# Reasons are costly, so ordinary rows get none, apart from the top of the ranking.
_ALWAYS_EXPLAINED = 100
_MOST_GROUPED = 10_000
_BATCH_ROWS = 20_000
# How many rows a report shows: of the highest scores, and of each kind of suspect label.
_REPORT_ROWS = 25, 15


class Findings:
    """The result of `scan`. Arrays are in the table's row order.

    Parameters
    ----------
    prepared, model, progress, options, inputs
        `scan` passes the table, the fitted detector, its own callback and options, and the further
        files that it read.

    Attributes
    ----------
    model : detector
        Fitted, and ready for raw rows and frames.
    scores, p_values : ndarray
        Each row, judged by a model that did not learn from it.
    threshold : float
        Scores above this raise an alarm.
    is_outlier : ndarray of bool
        The rows that do.
    probabilities : ndarray or None
        Of being an outlier, given the label too; None if the table has no labels, unless the
        method is `Detector`.
    ranking : ndarray of int
        Row positions from 0, the highest score first.
    roles : dict
        Each column's role.
    notes : list of str
        What was guessed or left out, and what looks wrong with the table.

    Examples
    --------
    >>> import outskirts
    >>> found = outskirts.scan({"amount": [10.5, 11.5, 12.5, 13.5] * 50 + [900]})
    >>> found.roles, int(found.ranking[0])
    ({'amount': 'number'}, 200)
    >>> found.write("ranked.csv")
    """

    def __init__(
        self,
        prepared: Prepared,
        model: Any,
        progress: Progress | None,
        options: Mapping[str, Any],
        inputs: Sequence[PathLike],
    ) -> None:
        self.model, self._fitted = model, model._snapshot()
        self.title, self.notes, self.labels = prepared.title, prepared.notes, prepared.labels
        self._table, self._schema, self._progress = prepared.table, prepared.schema, progress
        self.roles = self._schema.roles
        self.threshold = float(model.threshold_)
        answers = model._pipeline.answers(model.held_out_scores_, model._rate(), model._run())
        self.scores: Floats = answers.scores
        self.p_values: Floats = answers.p_values
        self.is_outlier: Mask = answers.alarms
        self.probabilities, self._certainty, self._unseen = _audit(model, prepared)
        self.ranking = np.argsort(-self.scores, kind="stable")
        flagged = np.zeros(len(self.scores), bool) if self.labels is None else self.labels.y == -1
        self._cloud = Cloud(prepared.rows, self._schema.names, self._schema.categorical, flagged)
        self._prepared, self._options = prepared, options
        self._inputs = [prepared.source.path, *map(os.path.abspath, inputs)]
        self._explanations: dict[int, Explanation] = {}

    def outliers(self, top: int | None = None) -> list[Row]:
        """The rows above the threshold, highest score first; or the `top` highest in any case."""
        check({"top": whole(0) | NONE}, top=top)
        return self._rows(self.ranking[: self.is_outlier.sum() if top is None else top])

    def to_check(self, top: int = 25) -> list[Group]:
        """The `top` rows to act on: high scores that nobody has checked, some of each kind."""
        check({"top": whole(0)}, top=top)
        return self._worklist.groups(top, self._rows)

    def suspect_labels(self, top: int | None = None) -> Suspects:
        """Flagged rows that look normal, and other rows that look like outliers."""
        check({"top": whole(0) | NONE}, top=top)
        wrong, missed, *rates = found = self._suspect_positions
        rows = self._doubted_rows(wrong[:top]), self._rows(missed[:top])
        return Suspects(*rows, *rates)._qualified_like(found)

    def episodes(self, top: int | None = None) -> list[Episode]:
        """In a series, each machine's stretches of alarms, the highest score first; else none."""
        check({"top": whole(0) | NONE}, top=top)
        if self._stretches is None:
            return []
        return self._stretches.episodes(
            self.scores, lambda rows: [why.text for why in self._explain(rows)], top
        )

    @cached_property
    def origin(self) -> Origin:
        """The version, the seed, the options and the input's checksum."""
        return origin_of(self._prepared, self._fitted, self._options)

    @cached_property
    def _worklist(self) -> Worklist:
        unchecked = self.ranking[~self._prepared.is_checked[self.ranking]]
        rows = unchecked[
            : np.clip(self.is_outlier[unchecked].sum(), _ALWAYS_EXPLAINED, _MOST_GROUPED)
        ]
        typical = self._fitted._pipeline.detector.usual_values[1]
        return Worklist.of(rows, self.is_outlier, self._explain(rows), self._schema, typical)

    @cached_property
    def _stretches(self) -> Stretches | None:
        if self._schema.series is None:
            return None
        return Stretches.of(self._prepared.encoded, self._table, self.is_outlier)

    @cached_property
    def quality(self) -> Quality | None:
        """How well the flags are found, out of sample and forward in time; None without flags."""
        return self._quality(None)

    def _work_ahead(self, writes: bool) -> None:
        """Wording the reasons keeps one core busy, so the quality is judged meanwhile."""

        def judge(progress: Progress) -> None:
            self.quality = self._quality(progress)

        if self._prepared.times is not None and self._fitted._run()[0] != 1:
            with meanwhile(judge):
                _ = self._output if writes else self._worklist

    def _quality(self, progress: Progress | None) -> Quality | None:
        flagged, unseen = self._cloud.flagged, self._unseen
        if unseen is None or self._certainty is None or flagged.all() or not flagged.any():
            return None
        release_unused(len(flagged))
        later = forward(self._fitted, self._prepared, unseen.y, progress)
        evidence = self._certainty.evidence_per_flag
        return quality_of(later or unseen, evidence, self._schema.time if later else None)

    @cached_property
    def _suspect_positions(self) -> SuspectLabels:
        """`suspect_labels` with row positions from 0, and without the cost of reasons."""
        if self.labels is None or self.probabilities is None or self._certainty is None:
            raise ValueError("There are no labels to suspect. Pass `label=` to scan.")
        flagged = np.flatnonzero(self._cloud.flagged)
        return suspects_of(self.probabilities, self.scores, flagged, self._certainty)

    def relevances(self) -> dict[str, float]:
        """Each column's share in telling outliers from the rest, the largest first."""
        if self._cloud.flagged.any() and hasattr(self._fitted, "relevances_"):
            weights = np.asarray(self._fitted.relevances_)
        else:
            weights = np.zeros(len(self._schema.names))
            top = self.ranking[: np.clip(self.is_outlier.sum(), 10, _ALWAYS_EXPLAINED)]
            for explanation in self._explain(top):
                total = sum(reason.effect for reason in explanation.reasons)
                for reason in explanation.reasons:
                    weights[reason.column] += reason.effect / total
        shares = weights / (weights.sum() or 1)
        names = self._schema.names
        return {names[at]: float(shares[at]) for at in np.argsort(-shares, kind="stable")}

    def write(self, path: PathLike) -> None:
        """Write every row, ranked, as .csv, .tsv, .jsonl or .parquet; "-" is standard output."""
        from outskirts.io.writers import write_batches

        check_outputs([path], self._inputs)
        output = self._output  # before any file is opened
        release_unused(len(self.ranking))
        starts = range(0, len(self.ranking), _BATCH_ROWS)
        parts = (self.ranking[at : at + _BATCH_ROWS] for at in starts)
        write_batches(
            path, parts, "csv", self._fitted._run()[0], lambda rows: output.columns(rows, True)
        )

    def to_frame(self, kind: str | None = None) -> Any:
        """The columns of `write`, in the table's row order and with a pandas frame's own index.

        `kind` is "pandas", "polars" or "arrow": by default the table's, or else pandas.
        """
        check({"kind": one_of(*FRAME_KINDS) | NONE}, kind=kind)
        source = self._prepared.source
        columns = self._output.columns(np.arange(len(self.scores)), False)
        return as_frame(columns, kind or source.kind, source.index)

    def report(self, path: PathLike) -> None:
        """Write one HTML page that needs no other file and no network."""
        from outskirts.report.html import findings_page, write_page

        check_outputs([path], self._inputs)
        write_page(path, findings_page(self._overview(*_REPORT_ROWS), self, self.origin))

    def summary(self, top: int = 10) -> str:
        """What the command line prints, with the `top` highest scores."""
        return findings_text(self._overview(top, (top + 1) // 2))

    def __repr__(self) -> str:
        return f"<Findings: {self.is_outlier.sum():,} outliers in {len(self.scores):,} rows>"

    def _repr_html_(self) -> str:
        return notebook_table(self._overview(10, None))

    def _overview(self, top: int, top_suspects: int | None) -> Overview:
        n_rows, labels = len(self.scores), self.labels and self.labels.description
        found = headline(self._fitted, int(self.is_outlier.sum()), n_rows)
        columns = self._schema.roles_in_use, self._schema.identifier
        overview = Overview(self.title, n_rows, *columns, labels, found, self.to_check(top))
        overview = overview._replace(context=context_text(self._schema))
        if (is_checked := self._prepared.is_checked).any():
            overview = overview._replace(n_unchecked=int((self.is_outlier & ~is_checked).sum()))
        if self._stretches is not None:
            episodes = self.episodes((top + 1) // 2)
            overview = overview._replace(episodes=episodes, n_episodes=self._stretches.n_episodes)
        if self.labels is None or top_suspects is None:
            return overview
        wrong, missed, *_ = self._suspect_positions
        suspects = self.suspect_labels(top_suspects)
        counts = len(wrong), len(missed)
        return overview._replace(suspects=suspects, suspect_counts=counts, quality=self.quality)

    def _explain(self, positions: Integers) -> list[Explanation]:
        known, model = self._explanations, self._fitted
        new = np.array([row for row in positions.tolist() if row not in known], np.int64)
        run = model._run()[0], self._progress
        found = explain_rows(model._pipeline, self._prepared.encoded, self._table, new, run)
        known.update(zip(new.tolist(), found, strict=True))
        return [known[row] for row in positions.tolist()]

    def _rows(self, positions: Integers) -> list[Row]:
        def texts(name: str) -> list[str]:
            return texts_of(self._table.columns[name].take(positions))

        identifier, reasons = self._schema.identifier, self._explain(positions)
        ids = [None] * len(positions) if identifier is None else texts(identifier)
        cells = {name: texts(name) for name in self._prepared.carried}
        return [
            Row(
                row=row + 1,
                id=ids[at],
                score=float(self.scores[row]),
                p_value=float(self.p_values[row]),
                outlier=bool(self.is_outlier[row]),
                label=self.labels.texts[self.labels.codes[row]] if self.labels else None,
                probability=None if self.probabilities is None else float(self.probabilities[row]),
                reasons=reasons[at].text,
            )._with(
                cells={name: own[at] for name, own in cells.items()},
                verdict=self._prepared.verdicts.get(row),
            )
            for at, row in enumerate(positions.tolist())
        ]

    def _doubted_rows(self, flagged: Integers) -> list[Row]:
        rows = zip(self._rows(flagged), self._evidence(flagged), strict=True)
        return [row._with(evidence=text) for row, text in rows]

    def _evidence(self, flagged: Integers) -> list[str]:
        if self.probabilities is None or not len(flagged):
            return []
        is_flagged = self._cloud.flagged
        return evidence_against(
            flagged, self._prepared, is_flagged, self.probabilities, self.scores
        )

    @cached_property
    def _output(self) -> Output:
        top = self.ranking[: max(int(self.is_outlier.sum()), _ALWAYS_EXPLAINED)]
        explained = np.union1d(top, self._worklist.rows)
        wrong = NO_ROWS if self.labels is None else self._suspect_positions.wrong_flags
        return Output(
            self._prepared,
            Answers(self.scores, self.p_values, self.is_outlier),
            self.probabilities,
            reasons=Remarks(explained, [why.text for why in self._explain(explained)]),
            evidence=Remarks(wrong, self._evidence(wrong)),
            episodes=None if self._stretches is None else self._stretches.numbers(),
            groups=self._worklist.numbers(len(self.scores)),
        )


def _audit(model: Any, prepared: Prepared) -> tuple[Floats | None, Certainty | None, Unseen | None]:
    """Each row's probability, how far those hold, and the scores that they come from."""
    if prepared.labels is None:
        return getattr(model, "outlier_proba_", None), None, None
    y, run = prepared.labels.y, model._run()
    if hasattr(model, "outlier_proba_"):
        scores = model.outlier_scores_
        return model.outlier_proba_, model._certainty, Unseen(y, scores, scores > model.threshold_)
    flagged, cleared = np.flatnonzero(y == -1), np.flatnonzero(y == 1)
    groups = dependence_of(prepared.encoded, NO_ROWS, flagged, run).groups
    unseen = held_out(model, prepared, y, groups)
    found = audited(unseen.scores, flagged, cleared, UNWEIGHTED, groups, run)
    return found.probabilities, found.certainty, unseen
