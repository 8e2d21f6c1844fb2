"""From a raw table to ranked rows, reasons, suspect labels and reports."""

from outskirts._results import Episode, Group, Origin, Quality, Row, Suspects
from outskirts.findings.comparison import Comparison, compare
from outskirts.findings.results import Findings
from outskirts.findings.scanning import scan

__all__ = [
    "Comparison",
    "Episode",
    "Findings",
    "Group",
    "Origin",
    "Quality",
    "Row",
    "Suspects",
    "compare",
    "scan",
]
