"""Each folder holds a bundle of one released format, a video, and the messages it must give.

Never change a folder's files: users have bundles like them.
"""

import json
from pathlib import Path

import msgspec
import pytest

import edge
from edge.manifest import FORMAT


def gist(messages):
    events = [m for m in messages if m["type"] == "event"]
    names = [m["label"] for m in events] + [
        (m["track"], m["state"]) for m in messages if "state" in m
    ]
    return (
        names,
        [m[end] for m in events for end in ("start_frame", "end_frame")],
        [m["score"] for m in events],
    )


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_released_bundle_gives_its_events(version):
    folder = Path(__file__).with_name(str(version))
    found = msgspec.to_builtins(list(edge.detect(folder / "video.mp4", folder / "bundle.edge")))
    lines = (folder / "messages.jsonl").read_text().splitlines()
    (names, frames, scores), expected = gist(found), gist(list(map(json.loads, lines)))
    assert names == expected[0]
    assert frames == pytest.approx(expected[1], abs=2)
    assert scores == pytest.approx(expected[2], abs=0.05)
