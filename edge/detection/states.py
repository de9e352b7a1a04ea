"""Where a region stands between the events that change it."""

import numpy as np

from edge.detection.features import Features
from edge.geometry import Box, Size
from edge.manifest import Look
from edge.settings.detector import GRID, ORIENTATIONS

UNKNOWN = "unknown"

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
        self._shown: list[str] = []
        """The states that a fair part of the region shows."""
        self._verdict: str | None = None
        self._since = 0.0
        self._hidden = False

    def see(self, features: Features, time: float) -> None:
        cells = gradients_by_cell(features)
        readings = [(template.votes(cells), template.pair) for template in self._templates]
        votes, pair = max(readings, key=lambda reading: sum(reading[0]))
        self._shown = [state for state, share in zip(pair, votes, strict=True) if share > TOO_MANY]
        verdict = self._shown[0] if len(self._shown) == 1 and max(votes) >= ENOUGH else UNKNOWN
        if verdict != self._verdict:
            self._verdict, self._since = verdict, time

    def update(self, time: float, region: Box, objects: list[Box], size: Size) -> str | None:
        """The new state, if it has changed."""
        self._hidden = any(_stands_before(each, region, size) for each in objects)
        if self._verdict == UNKNOWN and self._state and self._may_be(self._state):
            self._since = time
        patience = DOUBT_SECONDS if self._verdict == UNKNOWN else SURE_SECONDS
        return self._become(self._verdict) if time - self._since >= patience else None

    def after_event(self, label: str) -> str | None:
        """An event is believed unless the picture speaks against it."""
        paired = any(label in each.pair for each in self._templates)
        believed = self._verdict == label or (paired and self._may_be(label))
        return self._become(label) if believed else None

    def lose_view(self) -> str | None:
        self._verdict = None
        return self._become(UNKNOWN)

    def _may_be(self, state: str) -> bool:
        return self._hidden and self._shown in ([], [state])

    def _become(self, state: str | None) -> str | None:
        self._speaks |= state != UNKNOWN
        if state == self._state or not self._speaks:
            return None
        self._state = state
        return state


def _stands_before(box: Box, region: Box, size: Size) -> bool:
    """The door or drawer is an object too, but one that stays within its region."""
    shared = box.shared_area(region)
    cut_off = min(box.x, box.y, size.width - box.x - box.w, size.height - box.y - box.h) < 1
    return shared > 0.1 * region.area and (cut_off or shared < 0.7 * box.area)
