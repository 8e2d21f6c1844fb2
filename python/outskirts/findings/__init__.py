"""From a raw table to ranked rows, reasons, suspect labels and reports."""

from .comparison import Comparison, compare
from .results import Findings, Row, Suspects
from .scanning import scan

__all__ = ["Comparison", "Findings", "Row", "Suspects", "compare", "scan"]
