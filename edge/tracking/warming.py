"""Loads every kernel with the first frame, or the camera would stall when two people first meet."""

import functools

import numpy as np

from edge.frames import Frame, Picture
from edge.geometry import Box
from edge.tracking.appearance import look_of
from edge.tracking.blobs import find_blobs
from edge.tracking.division import divide
from edge.tracking.subject import Sighting, Subject


@functools.cache
def warm_up() -> None:
    mask, chroma = np.full((8, 8), 255, np.uint8), np.zeros((4, 4), np.uint8)
    picture = Picture(mask, chroma, chroma)
    frame = Frame(0, 0.0, picture, picture.size)
    [blob] = find_blobs(mask, 1, 1)
    subject = Subject("", Sighting(blob.box, blob.area), look_of(picture, mask, blob.box), frame)
    divide(blob, [subject], picture)
    subject.movement.watch(Box(0, 0, 1, 1), blob.box, mask, frame)
