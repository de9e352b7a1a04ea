import sys
from pathlib import Path
from typing import Annotated

import typer

from edge.cli.options import BoxesFile, LabelsFile, RegionsFile
from edge.cli.outputs import check_output
from edge.errors import EdgeError


def train(
    labels: LabelsFile,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="NAME.edge", help="The bundle to write.")
    ],
    boxes: BoxesFile = None,
    regions: RegionsFile = None,
    pair: Annotated[
        list[str] | None,
        typer.Option(
            metavar="OPEN,CLOSE",
            help="Labels that undo each other. Found from the labels if not given.",
        ),
    ] = None,
    preset: Annotated[str, typer.Option(metavar="NAME", help="default, or paper.")] = "default",
) -> None:
    """Learn every label in a file, and write the bundle that detects them."""
    if output.suffix.lower() != ".edge":
        raise EdgeError(f"{output}: a bundle's name ends in .edge")
    check_output(output, [])
    pairs = [_pair(text) for text in pair or []]

    from edge.training.matching import OVERLAP, as_text, table
    from edge.training.recipe import recipe_named
    from edge.training.shell import command_line
    from edge.training.trainer import train_and_validate

    outcome = train_and_validate(labels, boxes, regions, pairs, recipe_named(preset))
    outcome.bundle.save(output)
    for line in outcome.advice:
        print(line, file=sys.stderr)
    print(f"Cross-validated, on frames held out from fitting, at an overlap of {OVERLAP}:")
    print(as_text(table(outcome.found, outcome.truth, outcome.seconds)))
    for first, second in outcome.bundle.manifest.pairs:
        print(f'Regions report their state: "{first}" or "{second}".')
    print(f"\nWrote {output}. Copy it over the bundle that the device's config names:")
    print(" ", command_line("scp", output.as_posix(), "DEVICE:/var/lib/edge/bundles/camera.edge"))


def _pair(text: str) -> tuple[str, str]:
    names = [name.strip() for name in text.split(",")]
    if len(names) != 2 or names[0] == names[1]:
        raise EdgeError(f"--pair {text}: give two labels and a comma, such as open,close")
    return names[0], names[1]
