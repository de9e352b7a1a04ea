"""Tracks as MOTChallenge rows, in which frames and pixels count from 1."""

from collections import deque
from collections.abc import Iterable, Iterator

from edge.frames import Frame
from edge.geometry import Track

# Rows wait this long to learn whether a young track is confirmed, or a hidden one found again.
HINDSIGHT_SECONDS = 4.0


def mot_rows(tracked: Iterable[tuple[Frame, list[Track]]]) -> Iterator[str]:
    """Each confirmed track, with its youth and its gaps. A bridged gap has confidence 0."""
    waiting: deque[tuple[float, int, Track]] = deque()
    last_sure: dict[str, int] = {}

    def release() -> Iterator[str]:
        _, number, track = waiting.popleft()
        if last_sure.get(track.id, -1) >= number:
            x, y, w, h = track.box
            box = f"{x + 1:.1f},{y + 1:.1f},{w:.1f},{h:.1f}"
            yield f"{number + 1},{track.id},{box},{track.seen:d},-1,-1,-1"

    for frame, tracks in tracked:
        for track in tracks:
            in_source = track._replace(box=frame.to_source(track.box))
            waiting.append((frame.time, frame.number, in_source))
            if track.confirmed and track.seen:
                last_sure[track.id] = frame.number
        while waiting and abs(frame.time - waiting[0][0]) > HINDSIGHT_SECONDS:
            yield from release()
    while waiting:
        yield from release()
