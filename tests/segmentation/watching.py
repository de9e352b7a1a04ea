"""Playing generated scenes to a segmenter, and measuring its masks."""

from typing import NamedTuple

import cv2
import numpy as np

from edge import Segmenter
from edge.frames import Image
from edge.settings.segmenter import SegmenterSettings
from tests import scenery


class Seen(NamedTuple):
    time: float
    mask: Image
    view: str


def watch(seconds, *effects, settings=None, hold=lambda time: None, convert=np.asarray, **film):
    segmenter = Segmenter(settings or SegmenterSettings())
    return [
        Seen(time, segmenter.apply(convert(image), time, hold(time)), segmenter.view)
        for time, image in scenery.film(seconds, *effects, **film)
    ]


def between(start, end, seen):
    chosen = [each for each in seen if start <= each.time < end]
    assert chosen
    return chosen


def found(person, seen):
    """The least share of the person that any mask covers."""
    truths = ((each.mask, person.mask(each.time, each.mask.shape[::-1]) > 0) for each in seen)
    return min(np.mean(mask[truth] > 0) for mask, truth in truths)


def stray(seen, person=None):
    """For each mask, the share of the picture that it marks away from the person."""

    def share(time, mask, _view):
        if person:
            mask = mask & ~cv2.dilate(person.mask(time, mask.shape[::-1]), np.ones((9, 9)))
        return np.mean(mask > 0)

    return np.array([share(*each) for each in seen])


def walker(start, **looks):
    """Enters on the left, is in full view from 0.7 s after `start` to 3.3 s, and leaves."""
    return scenery.Person([(start, -15, 100), (start + 4, 175, 100)], **looks)
