"""Drawing events over the video they were found in."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from edge.detection.hmm import forward_backward
from edge.detection.intervals import Candidate
from edge.frames import Image
from edge.geometry import Box, Track
from edge.messages import Message, State
from edge.progress import progress
from edge.render.tracks import colour_of, draw_tracks
from edge.replay import Replay
from edge.video.writer import VideoWriter


class _Happening(NamedTuple):
    caption: str
    gamma: np.ndarray


def rendered(replay: Replay, path: Path) -> Iterator[Message]:
    """Gives the replay's messages, and then writes the video: an event is decided after its end."""
    tracks: dict[int, list[Track]] = {}
    states: dict[int, dict[str, str]] = defaultdict(dict)
    happenings: dict[int, dict[str, _Happening]] = defaultdict(dict)
    pipeline, size = replay.pipeline, replay.pipeline.vision.analysis.size_for(replay.file.size)
    decided = replay.keep_intervals()
    with VideoWriter(path, replay.file.rate) as writer:
        for capture, messages in replay.steps():
            if capture:
                tracks[capture.number] = [track for track in pipeline.tracks if track.confirmed]
            for message in messages:
                if isinstance(message, State):
                    states[message.frame][message.track] = f"{message.track}: {message.state}"
            yield from messages
        for candidate in decided:
            caption = f"{candidate.label.name} {candidate.score:.2f}"
            for frame, gamma in zip(candidate.path[:, 0], state_chances(candidate), strict=True):
                happenings[int(frame)][candidate.track] = _Happening(caption, gamma)
        analysed, standing = 0, dict[str, str]()
        for capture in progress(replay.file, "Drawing", replay.file.length):
            analysed = capture.number if capture.number in tracks else analysed
            standing |= states.get(analysed, {})
            image, now = capture.bgr(), happenings.get(analysed, {})
            captions = standing | {track: each.caption for track, each in now.items()}
            quiet = [
                track._replace(seen=False) for track in tracks[analysed] if track.id not in now
            ]
            active = [
                track._replace(kind="object", seen=True)
                for track in tracks[analysed]
                if track.id in now
            ]
            draw_tracks(image, quiet + active, size, captions)
            for track in active:
                box = track.box.scaled(image.shape[1] / size.width, image.shape[0] / size.height)
                _draw_histogram(image, box, now[track.id].gamma, colour_of(track.id))
            writer.write(image, capture.time)


def state_chances(candidate: Candidate) -> np.ndarray:
    """γ: for each step of the path, the chance of each state."""
    outputs, stay = candidate.outputs[:, candidate.branch], np.array(candidate.label.hmm.stay)
    copies = np.equal.outer(candidate.branch, np.unique(candidate.branch))
    return forward_backward(outputs, stay).gamma[candidate.seen] @ copies


def _draw_histogram(
    image: Image, box: Box, gamma: np.ndarray, colour: tuple[int, int, int]
) -> None:
    bar = max(5, image.shape[0] // 50)
    width, height = bar * len(gamma), 3 * bar
    # Beside the box: under it, it would cover the next drawer.
    left = round(min(box.x + box.w + 3, image.shape[1] - width))
    bottom = round(min(max(box.y, 0) + height, image.shape[0]))
    cv2.rectangle(image, (left, bottom - height, width, height), (30, 30, 30), cv2.FILLED)
    for state, chance in enumerate(gamma):
        tall = max(1, round(chance * height))
        cv2.rectangle(image, (left + state * bar, bottom - tall, bar - 1, tall), colour, cv2.FILLED)
