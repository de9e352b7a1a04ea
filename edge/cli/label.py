import contextlib
import time
import webbrowser
from pathlib import Path
from typing import Annotated

import typer


def label(
    folder: Annotated[Path, typer.Argument(help="Holds the videos; labels.csv is saved in it.")],
    bundle: Annotated[
        Path | None, typer.Option(help="Propose this bundle's events, to accept or reject.")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Mark events in videos, on a page in your browser."""
    from edge.bundle import Bundle
    from edge.training.labelling.app import serving

    with serving(folder, Bundle.load(bundle) if bundle else None, port) as address:
        typer.echo(address)
        typer.echo("Every change is saved at once. Press Ctrl+C here when you are done.", err=True)
        with contextlib.suppress(KeyboardInterrupt):
            if browser:
                webbrowser.open(address)
            # On Windows, Ctrl+C ends a sleep but not a wait on a lock.
            while True:
                time.sleep(3600)
