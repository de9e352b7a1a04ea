"""Progress bars on long work, shown only to a terminal."""

import sys
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def progress(items: Iterable[Item], doing: str, total: float | None = None) -> Iterable[Item]:
    if not sys.stderr.isatty():
        return items
    return _with_bar(items, doing, total)


def _with_bar(items: Iterable[Item], doing: str, total: float | None) -> Iterable[Item]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    # Results bound for a pipe must not be drawn into the bar's stream.
    console, to_screen = Console(stderr=True), sys.stdout.isatty()
    with Progress(console=console, transient=True, redirect_stdout=to_screen) as bar:
        yield from bar.track(items, total, description=escape(doing))
