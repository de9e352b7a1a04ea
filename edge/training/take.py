"""One video as the trainer keeps it: its tracks in memory, their features on disk."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from edge.geometry import Size
from edge.manifest import Kind

Indices = NDArray[np.intp]

MOMENT = np.dtype(
    [("number", "i8"), ("time", "f8"), ("steps", "i4"), ("resumes", "?"), ("colour", "f4")]
)
"""An analysed frame. `resumes` marks the first after a break that ends all tracks."""
SIGHTING = np.dtype(
    [("moment", "i4"), ("track", "i4"), ("box", "f4", 4), ("confirmed", "?"), ("row", "i4")]
)
"""A track in a frame, in order of time. While a track is still, its sightings share a row."""
# Rows read at a time, which bounds the memory that a long video takes.
CHUNK_BYTES = 2**24
GREY_LEVELS = 2.0


@dataclass(frozen=True)
class Take:
    video: Path
    size: Size
    moments: np.ndarray
    sightings: np.ndarray
    track_ids: list[str]
    track_kinds: list[Kind]
    features_file: Path
    shape: tuple[int, ...]
    """Rows × views × levels × length. View 0 is what the device sees."""

    def features(self, rows: Indices, views: Indices | int = 0) -> NDArray[np.uint8]:
        if not len(rows):
            return np.empty((0, *self.shape[2:]), np.uint8)
        # Mapped anew each time: hundreds of clips would run out of open files.
        return np.asarray(
            np.memmap(self.features_file, np.uint8, "r", shape=self.shape)[rows, views]
        )

    def chunks(self, rows: Indices) -> Iterator[Indices]:
        size = CHUNK_BYTES // int(np.prod(self.shape[1:]))
        return (rows[first : first + size] for first in range(0, len(rows), size))

    def moments_within(self, first_frame: int, last_frame: int) -> range:
        """At least one, however short the stretch."""
        first, last = np.searchsorted(self.moments["number"], [first_frame, last_frame + 1])
        first = min(first, len(self.moments) - 1)
        return range(first, max(last, first + 1))

    def sightings_in(self, moments: range) -> Indices:
        return np.arange(*np.searchsorted(self.sighted_at, [moments.start, moments.stop]))

    @cached_property
    def sighted_at(self) -> NDArray[np.int64]:
        return self.sightings["moment"].astype(np.int64)

    def is_night(self, moments: range) -> bool:
        """Whether the picture is grey, as a camera's is under infrared."""
        return bool(np.median(self.moments["colour"][moments.start : moments.stop]) < GREY_LEVELS)

    def of_kind(self, kind: str) -> NDArray[np.bool_]:
        """Which sightings are of tracks of this kind that were confirmed at some time."""
        tracks = np.zeros(len(self.track_ids), bool)
        tracks[self.sightings["track"][self.sightings["confirmed"]]] = True
        return (tracks & (np.array(self.track_kinds, str) == kind))[self.sightings["track"]]
