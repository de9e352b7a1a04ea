"""An evaluation as one HTML file, with its pictures inside."""

import base64
from pathlib import Path

import jinja2

from edge.bundle import Bundle
from edge.training.evaluation import Evaluation
from edge.training.matching import OVERLAP, match, table
from edge.training.report import curves
from edge.training.report.filters import state_pictures
from edge.training.report.stills import Stills

MOST_MISTAKES = 1000
"""Of each sort that are pictured."""


def write_report(path: Path, title: str, result: Evaluation, bundle: Bundle | None) -> None:
    matches, stills = match(result.found, result.truth), Stills()
    hit = set(matches.values())
    misses = [each for at, each in enumerate(result.truth) if at not in hit]
    false_alarms = [each for at, each in enumerate(result.found) if at not in matches]
    right = {result.found[at]: result.details[result.found[at]] for at in matches} if bundle else {}
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__name__, "."), autoescape=True)
    templates.filters["base64"] = lambda data: base64.b64encode(data).decode()
    page = templates.get_template("report.html").render(
        title=title,
        overlap=OVERLAP,
        warnings=result.warnings,
        table=table(result.found, result.truth, result.seconds),
        curves=curves.draw(result, scored=bundle is not None),
        states=state_pictures(bundle, right, stills) if bundle else {},
        mistakes={"Missed": misses, "False alarms": false_alarms},
        most=MOST_MISTAKES,
        strip=lambda interval: stills.strip(interval, result.details.get(interval)),
    )
    path.write_text(page, encoding="utf-8")
