"""Running the device's pipeline over a training video, and keeping what it sees."""

from pathlib import Path
from typing import BinaryIO, NamedTuple

import cv2
import numpy as np

from edge.detection.features import Layout, window_of
from edge.detection.observer import Observer
from edge.frames import Frame, Image, Picture
from edge.geometry import Box, Size, Track
from edge.manifest import Kind
from edge.pipeline import Pipeline
from edge.progress import progress
from edge.settings.detector import FeatureSettings
from edge.settings.site import Site
from edge.settings.vision import Vision
from edge.tracking.given import GivenBoxes
from edge.training.take import MOMENT, SIGHTING, Take
from edge.video.file import VideoFile
from edge.video.sampling import Sampler

# Standard deviations of a varied window's place and size, as shares of its side.
SHIFT, ZOOM = 0.035, 0.06
# Ranges of a darkened view's contrast, and of its noise in grey levels.
CONTRAST, NOISE = (0.3, 0.9), (0.5, 4.0)
STILL_SAMPLES = {0, *np.geomspace(2, 2**20, 50).astype(int).tolist()}
"""After so many frames a still track is described again, so that rest has examples too."""


class Viewing(NamedTuple):
    """All that a take depends on, beside its video."""

    vision: Vision
    features: FeatureSettings
    variations: bool
    regions: dict[str, Box]
    """In fractions of the frame."""
    boxes: GivenBoxes | None


def watch(video: Path, viewing: Viewing, features_file: Path, *, show_progress: bool) -> Take:
    source = VideoFile(video)
    captures = (
        progress(source, f"Watching {video.name}", source.length) if show_progress else source
    )
    pipeline = Pipeline(
        None, Site(regions=viewing.regions), vision=viewing.vision, boxes=viewing.boxes
    )
    with features_file.open("wb") as file:
        recorder = _Recorder(viewing, file)
        for frame in Sampler(viewing.vision.analysis).frames(captures):
            resumes = not pipeline.follows_on(frame)
            pipeline.process(frame)
            tracks = pipeline.tracks if pipeline.view == "steady" else []
            recorder.record(frame, tracks, pipeline.mask, resumes)
    return recorder.take(video, features_file)


class _Recorder:
    def __init__(self, viewing: Viewing, file: BinaryIO) -> None:
        self._viewing, self._file = viewing, file
        self._random = np.random.default_rng(0)
        self._moments: list[tuple] = []
        self._sightings = bytearray()
        self._tracks: dict[tuple[str, Kind], int] = {}
        self._latest_row: dict[int, int] = {}
        self._still_for: dict[int, int] = {}
        self._rows, self._size = 0, Size(0, 0)
        self._noise = np.empty((0, 0), np.float32)
        self._start_observing()

    def record(self, frame: Frame, tracks: list[Track], mask: Image | None, resumes: bool) -> None:
        if resumes:
            self._start_observing()
        moment = self._observer.advance(frame, tracks, mask)
        if self._viewing.variations:
            self._dark_observer.advance(self._darkened(frame), tracks, mask)
        sightings = []
        for track in tracks:
            index = self._tracks.setdefault((track.id, track.kind), len(self._tracks))
            still = 0 if self._observer.has_changed(track) else self._still_for[index] + 1
            self._still_for[index] = still
            if still in STILL_SAMPLES:
                self._file.write(np.stack(self._views(track)).tobytes())
                self._latest_row[index] = self._rows
                self._rows += 1
            box, row = frame.to_source(track.box), self._latest_row[index]
            sightings.append((len(self._moments), index, box, track.confirmed, row))
        self._sightings += np.array(sightings, SIGHTING).tobytes()
        self._moments.append((*moment, resumes, _colourfulness(frame.picture)))
        self._size = frame.source_size

    def take(self, video: Path, features_file: Path) -> Take:
        moments, sightings = (
            np.array(self._moments, MOMENT),
            np.frombuffer(self._sightings, SIGHTING),
        )
        ids, kinds = [name for name, _ in self._tracks], [kind for _, kind in self._tracks]
        views = 3 if self._viewing.variations else 1
        shape = self._rows, views, *Layout(self._viewing.features).shape
        return Take(video, self._size, moments, sightings, ids, kinds, features_file, shape)

    def _start_observing(self) -> None:
        settings = self._viewing.features, self._viewing.vision.analysis.rate
        self._observer, self._dark_observer = Observer(*settings), Observer(*settings)

    def _views(self, track: Track) -> list[np.ndarray]:
        views = [self._observer.describe(track)]
        if self._viewing.variations:
            views += [
                each.describe(track, self._varied(window_of(track)))
                for each in (self._observer, self._dark_observer)
            ]
        return views

    def _varied(self, window: Box) -> Box:
        across, down, zoom = self._random.normal(0, (SHIFT, SHIFT, ZOOM)).tolist()
        (x, y), width, height = window.centre, window.w * (1 + zoom), window.h * (1 + zoom)
        return Box(x + (across - 0.5) * width, y + (down - 0.5) * height, width, height)

    def _darkened(self, frame: Frame) -> Frame:
        luma = frame.picture.y
        height, width = luma.shape
        if self._noise.shape != (2 * height, 2 * width):
            self._noise = self._random.normal(0, 16, (2 * height, 2 * width)).astype(np.int8)
        top, left = self._random.integers((height, width))
        noise = self._noise[top : top + height, left : left + width]
        # Both drift slowly and out of step, since a jump in contrast would look like motion.
        contrast = np.interp(np.sin(frame.time / 3), (-1, 1), CONTRAST)
        strength = np.interp(np.sin(frame.time / 1.3), (-1, 1), NOISE) / 16
        dark = cv2.addWeighted(luma, float(contrast), noise, float(strength), 16, dtype=cv2.CV_8U)
        return frame._replace(picture=frame.picture._replace(y=np.asarray(dark, np.uint8)))


def _colourfulness(picture: Picture) -> float:
    return float(sum(cv2.meanStdDev(plane)[1].item() for plane in (picture.u, picture.v)))
