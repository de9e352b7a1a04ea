"""Drawing tracks over a picture."""

import zlib
from collections.abc import Iterable, Mapping

import cv2

from edge.frames import Image
from edge.geometry import Size, Track

# BGR, light enough to carry black text.
COLOURS = [
    (80, 220, 100),
    (255, 190, 80),
    (60, 170, 255),
    (230, 140, 255),
    (70, 235, 240),
    (230, 230, 100),
    (130, 130, 255),
]
DOUBTFUL = (170, 170, 170)
FONT = cv2.FONT_HERSHEY_SIMPLEX


def draw_tracks(
    image: Image, tracks: Iterable[Track], analysed: Size, captions: Mapping[str, str] | None = None
) -> None:
    """Draw on a BGR image of any size; the boxes are in a picture of the size `analysed`.

    A track is named by its caption, or else its id. It is thin while hidden, and grey and
    nameless until it is confirmed.
    """
    height, width = image.shape[:2]
    weight = max(1, round(min(width, height) / 360))
    for track in tracks:
        x, y, w, h = track.box.scaled(width / analysed.width, height / analysed.height).rounded()
        colour = colour_of(track.id) if track.confirmed else DOUBTFUL
        bold = track.confirmed and track.seen and track.kind == "object"
        cv2.rectangle(image, (x, y, w, h), colour, weight + bold)
        if track.confirmed:
            _draw_tag(image, (captions or {}).get(track.id, track.id), x, y, colour, weight)


def colour_of(track: str) -> tuple[int, int, int]:
    # Numbers in a row get different colours.
    index = ord(track[-1]) + zlib.crc32(track[:-1].encode()) if track else 0
    return COLOURS[index % len(COLOURS)]


def _draw_tag(
    image: Image, text: str, x: int, y: int, colour: tuple[int, int, int], weight: int
) -> None:
    scale = 0.4 * weight
    (w, h), below = cv2.getTextSize(text, FONT, scale, weight)
    x, y = max(0, min(x, image.shape[1] - w - 2)), max(y, h + below + 2)
    cv2.rectangle(image, (x, y - h - below - 2), (x + w + 2, y), colour, cv2.FILLED)
    cv2.putText(image, text, (x + 1, y - below), FONT, scale, (0, 0, 0), weight, cv2.LINE_AA)
