"""Deciding how the training videos are watched, and refusing what cannot be trained on."""

import logging
import math
import statistics
from collections import Counter
from difflib import get_close_matches
from pathlib import Path

from edge.errors import EdgeError
from edge.geometry import Size
from edge.manifest import MOST_LABELS, MOST_REGIONS
from edge.settings.analysis import Analysis
from edge.settings.vision import Vision
from edge.tables.boxes import Boxes
from edge.tables.problems import Problems
from edge.tables.regions import Regions
from edge.tracking.given import as_fractions
from edge.training.labels import Example, Labels
from edge.training.recipe import Recipe
from edge.training.watching import Viewing
from edge.video.file import VideoFile

log = logging.getLogger(__name__)

FEWEST_EXAMPLES, ENOUGH_EXAMPLES = 3, 10
LONGEST_SECONDS = 150
MOST_PIXELS = 640 * 480


def plan(
    labels: Labels, boxes: Boxes | None, regions: Regions | None, recipe: Recipe, problems: Problems
) -> dict[Path, Viewing]:
    """Raises the `problems` that reading the labels found, together with its own."""
    files = {video: VideoFile(video) for video in labels.videos}
    sizes = {video: file.size for video, file in files.items()}
    areas = {video: regions.for_video(video) if regions else {} for video in files}
    given = {video: boxes.for_video(video) for video in files} if boxes else {}
    for video, named in areas.items():
        if len(named) > MOST_REGIONS:
            raise EdgeError(f"{video}: has {len(named)} regions; a bundle takes {MOST_REGIONS}")
    shared = regions.shared if regions else {}
    if shared and len({sizes[video] for video in files if areas[video] == shared}) > 1:
        log.warning("Videos of different sizes share regions in pixels; give those a video column.")
    ids = {
        video: {track for frame in each.values() for track in frame}
        for video, each in given.items()
    }
    for example in labels.examples:
        with problems.at(example.place):
            _check(
                example, files[example.video], {*areas[example.video], *ids.get(example.video, ())}
            )
    _check_spelling(labels.examples, problems)
    problems.raise_any()
    vision = Vision(_analysis(list(files.values()), list(sizes.values())), recipe.segmenter)
    # Empty boxes spare the tracker where every example is on a region.
    only_regions = all(example.track in areas[example.video] for example in labels.examples)
    return {
        video: Viewing(
            vision,
            recipe.features,
            recipe.variations,
            as_fractions(areas[video], sizes[video], video),
            {} if only_regions else given.get(video),
        )
        for video in files
    }


def require_examples(
    examples: list[Example], names: list[str], source: Path, having: str = ""
) -> None:
    if not 1 <= len(names) <= MOST_LABELS:
        raise EdgeError(f"{source}: holds {len(names)} labels; a bundle takes 1 to {MOST_LABELS}")
    counts = Counter(example.label for example in examples)
    if lines := [
        f'{source}: "{name}" has {counts[name]} of the {FEWEST_EXAMPLES} examples{having} '
        f"it needs; record {FEWEST_EXAMPLES - counts[name]} more, "
        f"or {ENOUGH_EXAMPLES - counts[name]} for a good detector"
        for name in names
        if counts[name] < FEWEST_EXAMPLES
    ]:
        raise EdgeError("\n".join(lines))


def _check(example: Example, file: VideoFile, tracks: set[str]) -> None:
    if example.track is not None and not tracks:
        raise EdgeError(f"names the track {example.track}, but no --regions or --boxes are given")
    if example.track is not None and example.track not in tracks:
        cause = f"no region or given box of {file.path.name} is named {example.track}"
        raise EdgeError(cause + _suggestion(example.track, tracks))
    if (example.end_frame - example.start_frame) / file.rate > LONGEST_SECONDS:
        raise EdgeError(
            f"an event lasts at most {LONGEST_SECONDS} s; label its start and end apart"
        )


def _check_spelling(examples: list[Example], problems: Problems) -> None:
    counts = Counter(example.label for example in examples)
    usual = {name for name, count in counts.items() if count >= FEWEST_EXAMPLES}
    for example in examples:
        if counts[example.label] == 1 and (hint := _suggestion(example.label, usual)):
            problems.add(example.place, f'is the only example of "{example.label}"{hint}')


def _suggestion(name: str, known: set[str]) -> str:
    return "".join(f'; did you mean "{close}"?' for close in get_close_matches(name, known, n=1))


def _analysis(files: list[VideoFile], sizes: list[Size]) -> Analysis:
    """A rate that takes every nth frame of most of the videos, and the smallest video's size.

    That is halved until it is small enough: any other scaling takes several times as long.
    """
    rate = statistics.median_low(file.rate for file in files)
    width, height = min(sizes, key=math.prod)
    while width * height > MOST_PIXELS:
        width, height = max(2, width // 2), max(2, height // 2)
    rate /= max(1, round(rate / Analysis().rate))
    return Analysis(round(max(rate, 0.1), 3), width, height)
