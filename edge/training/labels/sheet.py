"""Our own CSV."""

import logging

from edge.errors import EdgeError
from edge.tables.table import Row
from edge.training.labels.examples import Mark
from edge.training.labels.videos import Videos

log = logging.getLogger(__name__)

FILE_NAME = "labels.csv"
LAYOUTS = [
    ("video", "label", "start_frame", "end_frame"),
    ("video", "label", "start", "end"),
    ("video", "label", "start_seconds", "end_seconds"),
    ("video", "label", "start_s", "end_s"),
    ("video", "label", "start_time", "end_time"),
]


def mark(row: Row, videos: Videos) -> Mark:
    video, label = videos.find(row.text("video")), row.text("label")
    named = Mark(row.place, video, subject=row.text("subject") or None)
    spans = [(start, end) for _, _, start, end in LAYOUTS if row.text(start) or row.text(end)]
    if not label:
        if spans and row.text(spans[0][0]) not in ("0", "-1"):
            log.warning("%s: has a start and end but no label, so it marks no event", row.place)
        return named
    if not spans:
        raise EdgeError("has a label, but no start and end")
    in_seconds = spans[0][0] != "start_frame"
    start, end = map(row.seconds if in_seconds else row.count, spans[0])
    point = (row.number("x"), row.number("y")) if row.text("x") or row.text("y") else None
    track = row.track() or None
    return Mark(row.place, video, label, start, end, in_seconds, track, point, named.subject)
