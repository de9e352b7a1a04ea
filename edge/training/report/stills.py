"""Frames of the evaluated videos, for the report."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np

from edge.detection.intervals import Candidate
from edge.frames import Image
from edge.geometry import Box, Size, Track
from edge.render.jpeg import jpeg
from edge.render.tracks import draw_tracks
from edge.training.matching import Interval
from edge.video.file import VideoFile
from edge.video.index import FrameIndex

STRIP_FRAMES, STRIP_HEIGHT = 5, 160


class Stills:
    def __init__(self) -> None:
        self._index = cache(lambda video: FrameIndex(VideoFile(video)))

    def frame(self, video: Path, number: int) -> Image:
        index = self._index(video)
        number = min(number, len(index) - 1)
        return next(each for each in index.captures_from(number) if each.number >= number).bgr()

    def strip(self, interval: Interval, candidate: Candidate | None) -> bytes:
        """A JPEG of frames from its start to its end."""
        images = []
        for number in np.linspace(interval.start, interval.end, STRIP_FRAMES).astype(int).tolist():
            full = self.frame(interval.video, number)
            size = Size(full.shape[1], full.shape[0])
            width = max(1, STRIP_HEIGHT * size.width // size.height)
            image = np.asarray(
                cv2.resize(full, (width, STRIP_HEIGHT), interpolation=cv2.INTER_AREA), np.uint8
            )
            if candidate:
                box = Box(*candidate.path[candidate.path[:, 0].searchsorted(number), 2:])
                draw_tracks(image, [Track(candidate.track, box)], size)
            images.append(image)
        return jpeg(np.hstack(images))
