from pathlib import Path
from typing import Annotated

import typer


def demo(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="Gets the videos and bundle.")
    ] = Path("edge-demo"),
    examples: Annotated[int, typer.Option(min=3, max=100, help="Of each label.")] = 10,
    seed: Annotated[int, typer.Option(min=0, help="Another seed films other takes.")] = 0,
) -> None:
    """Generate a scene, train on it, and run the daemon on a second video. Needs no camera."""
    from edge.demo.walkthrough import walk_through

    walk_through(output, examples, seed)
