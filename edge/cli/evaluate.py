import sys
from pathlib import Path
from typing import Annotated

import typer

from edge.cli.options import BoxesFile, LabelsFile, RegionsFile
from edge.cli.outputs import check_output
from edge.errors import EdgeError


def evaluate(
    labels: LabelsFile,
    bundle: Annotated[
        Path | None, typer.Option(metavar="NAME.edge", help="The bundle to score.")
    ] = None,
    against: Annotated[
        Path | None,
        typer.Option(metavar="LABELS", help="Score a second label file, in place of a bundle."),
    ] = None,
    boxes: BoxesFile = None,
    regions: RegionsFile = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="REPORT.html", help="Also write a report with pictures."
        ),
    ] = None,
) -> None:
    """Score a bundle on labelled video, or compare two label files."""
    if bool(bundle) == bool(against):
        raise EdgeError("give --bundle to score a bundle, or --against to compare labels")
    if output and output.suffix.lower() not in (".html", ".htm"):
        raise EdgeError(f"{output}: a report's name ends in .html")
    if output:
        check_output(output, [])

    from edge.bundle import Bundle
    from edge.replay import Given
    from edge.training import evaluation
    from edge.training.labels import read_labels, regions_beside
    from edge.training.matching import as_text, table

    truth, loaded = read_labels(labels), Bundle.load(bundle) if bundle else None
    if loaded:
        regions = regions or (None if boxes or truth.boxes else regions_beside(labels, truth))
        given = Given.read(boxes, regions, None)
        result = evaluation.evaluate(
            truth, loaded, given._replace(boxes=given.boxes or truth.boxes)
        )
    elif against:
        result = evaluation.compare(truth, read_labels(against))
    for warning in result.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    print(as_text(table(result.found, result.truth, result.seconds)))
    if output:
        from edge.training.report import write_report

        write_report(output, f"{bundle or against} against {labels}", result, loaded)
