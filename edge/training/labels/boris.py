"""BORIS's aggregated and tabular exports. Times run on through an observation's videos."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

from edge.errors import EdgeError
from edge.tables.cells import number
from edge.tables.problems import Problems
from edge.tables.table import Row, read_text
from edge.training.labels.examples import Mark
from edge.training.labels.videos import Videos

log = logging.getLogger(__name__)

LAYOUTS = [
    ("behavior", "start_s", "stop_s"),
    ("behavior", "time", "status"),
    ("behavior", "time", "behavior_type"),
]
TIMES = ("time", "start_s", "stop_s", "total_length", "time_offset_s")
POINT_SECONDS = 1.0
# Players and headers differ this much about a video's length.
SLACK_SECONDS = 1.0


def marks(path: Path, rows: list[Row], videos: Videos, problems: Problems) -> Iterator[Mark]:
    # Before version 8 the offset stands above the table.
    above = re.search(r'^"?Time offset \(s\)"?[,;\t]"?(-?\d+([.,]\d+)?)', read_text(path), re.M)
    observations: dict[str, list[Row]] = {}
    for row in rows:
        observations.setdefault(row.text("observation_id"), []).append(_with_points(row))
    for observation in observations.values():
        with problems.at(observation[0].place):
            first = observation[0]
            offset = number(
                first.text("time_offset_s") or (above[1] if above else "0").replace(",", ".")
            )
            playlist = _playlist(observation, offset, videos)
            yield from (Mark(first.place, video) for video in playlist)
            for mark in _events(observation, videos, problems):
                yield from _cut(mark, playlist)


def _with_points(row: Row) -> Row:
    """BORIS gives three decimals and never groups thousands, so 3,300 is 3.3."""
    times = {column: row.text(column).replace(",", ".") for column in TIMES if column in row.cells}
    return Row(row.cells | times, row.place, ".")


def _events(rows: list[Row], videos: Videos, problems: Problems) -> Iterator[Mark]:
    """In the observation's time."""
    begun: dict[tuple[str, str | None], Mark] = {}
    points = 0
    for row in rows:
        with problems.at(row.place):
            subject = row.text("subject").removeprefix("No focal subject") or None
            mark = Mark(row.place, videos.find(_media(row)), row.text("behavior"), subject=subject)
            kind, key = (
                (row.text("status") or row.text("behavior_type")).upper(),
                (mark.label, subject),
            )
            time = _time(row)
            if kind == "POINT":
                points += 1
                yield mark._replace(start=time - POINT_SECONDS / 2, end=time + POINT_SECONDS / 2)
            elif "stop_s" in row.cells:
                yield mark._replace(start=time, end=row.seconds("stop_s"))
            elif kind == "START" and key not in begun:
                begun[key] = mark._replace(start=time)
            elif kind == "STOP" and key in begun:
                yield begun.pop(key)._replace(end=time)
            else:
                raise EdgeError(f"{kind or 'this row'} does not pair with a START or STOP")
    for mark in begun.values():
        problems.add(mark.place, "START has no STOP")
    if points:
        message = "%s: %d point events have no length; each is taken as the second around it"
        log.warning(message, rows[0].place.rpartition(",")[0], points)


def _playlist(rows: list[Row], offset: float, videos: Videos) -> dict[Path, tuple[float, float]]:
    """When each video begins and ends."""
    # "player #1:a.mp4;b.mp4|player #2:c.mp4"
    source = re.match(r"player #\d+:([^|]+)", rows[0].text("source"), re.IGNORECASE)
    names = source[1].split(";") if source else map(_media, sorted(rows, key=_time))
    playlist, begins = {}, offset
    for video in dict.fromkeys(videos.find(name.strip()) for name in names):
        index = videos.index(video)
        ends = begins + index.times[-1] + 1 / index.video.rate
        playlist[video], begins = (begins, ends), ends
    if not source and rows[0].text("total_length"):
        total, found = rows[0].seconds("total_length"), begins - offset
        if abs(total - found) > SLACK_SECONDS * len(playlist):
            raise EdgeError(
                f"the observation lasts {total:.1f} s but the videos it names {found:.1f} s, so "
                "its times cannot be placed; export it with BORIS 8 or later, which names them all"
            )
    return playlist


def _cut(mark: Mark, playlist: dict[Path, tuple[float, float]]) -> Iterator[Mark]:
    """Into each video's own time. What lies outside them all is left for `assemble` to report."""
    during = [video for video, (a, b) in playlist.items() if mark.start < b and mark.end > a]
    for video in during or list(playlist)[-1:]:
        begins, ends = playlist[video]
        end = min(mark.end, ends) if during else mark.end
        yield mark._replace(
            video=video, start=mark.start - begins, end=end - begins, in_seconds=True
        )


def _time(row: Row) -> float:
    return row.seconds("start_s" if "start_s" in row.cells else "time")


def _media(row: Row) -> str:
    return row.text("media_file_name") or row.text("media_file_path") or row.text("media_file")
