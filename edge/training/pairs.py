"""Finding the labels that undo each other, and how each region looks after either."""

from collections import defaultdict
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from edge.detection.states import gradients_by_cell
from edge.manifest import Look
from edge.training.placing import Placed
from edge.training.take import Take

Pair = tuple[str, str]

LEAST_TURNS = 0.8
"""The share of a pair's events that must be followed by the other label."""
LEAST_CONTRAST = 60.0
"""How far apart a telling cell's two looks are, at least, in the units of the features."""
LEAST_CELLS = 3
SAMPLES = 31


class _Rest(NamedTuple):
    """A stretch between a region's events."""

    side: int
    night: bool
    cells: np.ndarray


def learn_looks(placed: list[Placed], named: list[Pair], ignored: dict) -> list[Look]:
    """Each region gets one pair: a named one, or else the one whose looks differ most."""
    by_region: dict[str, list[Placed]] = defaultdict(list)
    for each in sorted(placed, key=lambda each: (each.take.video, each.moments.start)):
        if each.kind == "region":
            by_region[each.take.track_ids[each.track]].append(each)
    pairs = named or _taking_turns(list(by_region.values()))
    looks = []
    for region, events in sorted(by_region.items()):
        choices = [_looks(region, pair, _rests(events, pair, ignored)) for pair in pairs]
        looks += max(choices, key=lambda choice: sum(map(_contrast, choice)), default=[])
    return looks


def _taking_turns(regions: list[list[Placed]]) -> list[Pair]:
    labels = sorted({each.example.label for events in regions for each in events})
    pairs = []
    for pair in combinations(labels, 2):
        turns = [
            first.example.label != second.example.label
            for events in regions
            for first, second in pairwise(each for each in events if each.example.label in pair)
            if first.take is second.take
        ]
        if len(turns) >= 2 and np.mean(turns) >= LEAST_TURNS:
            pairs.append(pair)
    return pairs


def _rests(events: list[Placed], pair: Pair, ignored: dict) -> list[_Rest]:
    rests = []
    for take in {id(each.take): each.take for each in events}.values():
        own = [each for each in events if each.take is take and each.example.label in pair]
        unknown = [take.moments_within(*stretch) for stretch in ignored[take.video]]
        for earlier, later in pairwise([None, *own, None]) if own else []:
            start = earlier.moments.stop if earlier else 0
            stop = later.moments.start if later else len(take.moments)
            # Anything may have happened in ignored time, so a rest reaches no further.
            if earlier:
                end = min([stop] + [gap.start for gap in unknown if gap.stop > start])
                rests += _rest(
                    take, earlier.track, range(start, end), pair.index(earlier.example.label)
                )
            elif later:
                begin = max([start] + [gap.stop for gap in unknown if gap.start < stop])
                rests += _rest(
                    take, later.track, range(begin, stop), 1 - pair.index(later.example.label)
                )
    return rests


def _rest(take: Take, track: int, moments: range, side: int) -> list[_Rest]:
    sightings = take.sightings[take.sightings_in(moments)]
    rows = sightings["row"][sightings["track"] == track]
    if len(rows) < SAMPLES // 2:
        return []
    rows = rows[np.linspace(0, len(rows) - 1, SAMPLES).astype(int)]
    # The median looks past someone who is in front for part of the time.
    return [
        _Rest(
            side, take.is_night(moments), np.median(gradients_by_cell(take.features(rows)), axis=0)
        )
    ]


def _looks(region: str, pair: Pair, rests: list[_Rest]) -> list[Look]:
    looks = []
    for night in (False, True):
        sides = [[r.cells for r in rests if (r.side, r.night) == (side, night)] for side in (0, 1)]
        if not all(sides):
            continue
        typical = np.array([np.median(side, axis=0) for side in sides])
        # A cell tells if it does so in nearly every rest; one that follows a neighbour does not.
        margins = [
            np.linalg.norm(cells - typical[1 - side], axis=1)
            - np.linalg.norm(cells - typical[side], axis=1)
            for side in (0, 1)
            for cells in sides[side]
        ]
        margin = np.quantile(margins, 0.2, axis=0)
        telling = np.flatnonzero(margin > max(LEAST_CONTRAST, 0.3 * margin.max()))
        if len(telling) >= LEAST_CELLS:
            weights = (margin[telling] / margin[telling].sum()).astype(float).round(4).tolist()
            first, second = (side[telling].round().astype(np.uint8).tobytes() for side in typical)
            looks.append(Look(region, pair, telling.tolist(), weights, (first, second)))
    return looks


def _contrast(look: Look) -> float:
    first, second = (np.frombuffer(side, np.uint8).astype(float) for side in look.gradients)
    return float(np.linalg.norm(first - second))
