"""Where a region stands between the events that change it."""

import numpy as np

from edge.detection.features import Features
from edge.geometry import Track
from edge.manifest import Look
from edge.settings.detector import GRID, ORIENTATIONS

UNKNOWN = "unknown"
_MIXED, _HIDDEN = object(), object()

NEAR = 0.65
"""A cell shows a state when it is this near to it, as a share of the way to the other state."""
ENOUGH, TOO_MANY = 0.5, 0.2
"""The shares of the telling cells that must show a state, and that may show the other."""
SURE_SECONDS, DOUBT_SECONDS = 0.8, 3.0


def gradients_by_cell(features: np.ndarray) -> np.ndarray:
    """... × cells × orientations, from the pyramid's middle level."""
    middle = features[..., features.shape[-2] // 2, : ORIENTATIONS * GRID**2]
    return middle.reshape(*middle.shape[:-1], ORIENTATIONS, -1).swapaxes(-1, -2).astype(np.float32)


class _Template:
    def __init__(self, look: Look) -> None:
        self.pair, self._cells, self._weights = (
            look.pair,
            np.array(look.cells),
            np.array(look.weights),
        )
        sides = [np.frombuffer(side, np.uint8).reshape(-1, ORIENTATIONS) for side in look.gradients]
        self._sides = np.array(sides, np.float32)
        self._reach = NEAR * np.linalg.norm(self._sides[0] - self._sides[1], axis=1)

    def votes(self, cells: np.ndarray) -> list[float]:
        distances = np.linalg.norm(cells[self._cells] - self._sides, axis=2)
        return (
            ((distances < self._reach) & (distances < distances[::-1])) @ self._weights
        ).tolist()


class RegionState:
    """A region that the trainer did not see change borrows the others' looks."""

    def __init__(self, name: str, looks: list[Look]) -> None:
        own = [look for look in looks if look.region == name]
        self._templates = [_Template(look) for look in own or looks]
        self._speaks = bool(own)
        self._state: str | None = None
        self._verdict: object = None
        self._since = 0.0

    def see(self, features: Features, time: float) -> None:
        cells = gradients_by_cell(features)
        readings = [(template.votes(cells), template.pair) for template in self._templates]
        votes, pair = max(readings, key=lambda reading: sum(reading[0]))
        verdict: object = _HIDDEN
        if min(votes) > TOO_MANY:
            verdict = _MIXED
        elif max(votes) >= ENOUGH:
            verdict = pair[votes[1] > votes[0]]
        # Doubt is one stretch, whichever its cause.
        if self._verdict is None or (
            verdict != self._verdict and str in (type(verdict), type(self._verdict))
        ):
            self._since = time
        self._verdict = verdict

    def update(self, time: float, region: Track, objects: list[Track]) -> str | None:
        """The new state, if it has changed."""
        if isinstance(self._verdict, str):
            return self._become(self._verdict) if time - self._since >= SURE_SECONDS else None
        if self._state and any(_stands_before(each, region) for each in objects):
            self._since = time
        return self._become(UNKNOWN) if time - self._since >= DOUBT_SECONDS else None

    def after_event(self, label: str, time: float) -> str | None:
        if isinstance(self._verdict, str) or not any(
            label in each.pair for each in self._templates
        ):
            return self._become(label) if self._verdict == label else None
        self._since = time
        return self._become(label)

    def lose_view(self) -> str | None:
        self._verdict = None
        return self._become(UNKNOWN)

    def _become(self, state: str) -> str | None:
        self._speaks |= state != UNKNOWN
        if state == self._state or not self._speaks:
            return None
        self._state = state
        return state


def _stands_before(track: Track, region: Track) -> bool:
    """The door or drawer is an object too, but one that stays within its region."""
    shared = track.box.shared_area(region.box)
    return shared > 0.1 * region.box.area and shared < 0.7 * track.box.area
