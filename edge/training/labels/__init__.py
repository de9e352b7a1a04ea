"""What the user says happens in their videos, from our CSV or another tool's export."""

from os import PathLike
from pathlib import Path

from edge.tables.problems import Problems
from edge.training.labels import sheet
from edge.training.labels.examples import IGNORE, Example, Labels, assemble

__all__ = ["IGNORE", "Example", "Labels", "read_labels"]


def read_labels(path: str | PathLike[str]) -> Labels:
    """Raises one EdgeError that lists every problem, among them missing and too short videos."""
    path, problems = Path(path), Problems()
    labels = assemble(sheet.marks(path, problems), problems)
    problems.raise_any()
    return labels
