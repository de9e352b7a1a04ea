"""The polygons of a site: where nothing counts, and which zones a box is in."""

from collections.abc import Iterable

import cv2
import numpy as np

from edge.frames import Frame, Image
from edge.geometry import Box, Size
from edge.messages import Event, Message
from edge.settings.site import Site


class Zones:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._outlines = {name: np.array(zone, np.float32) for name, zone in site.zones.items()}
        self._watched: Image = np.empty((0, 0), np.uint8)

    def without_ignored(self, mask: Image) -> Image:
        if not self._site.ignore:
            return mask
        if self._watched.shape != mask.shape:
            self._watched = np.full_like(mask, 255)
            # One at a time: drawn together, polygons cancel where they overlap.
            for polygon in self._site.ignore:
                corners = np.rint(np.multiply(polygon, mask.shape[::-1])).astype(np.int32)
                cv2.fillPoly(self._watched, [corners], (0,))
        return mask & self._watched

    def visited(self, boxes: Iterable[Box], size: Size) -> list[str]:
        """The zones in which any of the boxes stands, by the middle of its lower edge."""
        feet = [
            (min(max(box.centre[0] / size.width, 0), 1), min((box.y + box.h) / size.height, 1))
            for box in boxes
        ]
        return [
            name
            for name, outline in self._outlines.items()
            if any(cv2.pointPolygonTest(outline, foot, False) >= 0 for foot in feet)
        ]

    def admitted(self, messages: Iterable[Message], frame: Frame) -> list[Message]:
        """Fills in each event's zones, and drops it if its label is limited to others."""
        size = frame.source_size
        return [each for each in messages if not isinstance(each, Event) or self._admit(each, size)]

    def _admit(self, event: Event, size: Size) -> bool:
        event.zones = self.visited((Box(*row[1:]) for row in event.boxes), size)
        wanted = self._site.label_zones.get(event.label)
        return wanted is None or any(zone in wanted for zone in event.zones)
