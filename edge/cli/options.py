"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

LabelsFile = Annotated[
    Path,
    typer.Argument(
        metavar="LABELS", help="A labels CSV, another tool's export, or a folder of clips."
    ),
]
BoxesFile = Annotated[
    Path | None,
    typer.Option(metavar="CSV", help="Boxes for each frame, in place of the tracker's."),
]
RegionsFile = Annotated[
    Path | None, typer.Option(metavar="CSV", help="Fixed parts of the picture to watch, in pixels.")
]
