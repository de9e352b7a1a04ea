"""For scripts/test-arm. `prepare FOLDER` runs on this machine, and `check FOLDER` on aarch64."""

import pickle
import platform
import re
import sys
from pathlib import Path

import msgspec
import numpy as np

from edge.bundle import Bundle
from edge.demo.scene import Scene
from edge.messages import Event
from edge.pipeline import Pipeline
from edge.video.file import VideoFile
from edge.video.sampling import Sampler
from tests.kernels import loaded_kernels

BUNDLE = Path(__file__).parents[2] / "models" / "demo.edge"
# The kernels that visit every pixel of every frame, and of every track.
HOT = {"segmentation.sweep._sweep", "detection.cells.describe_gradients"}
SCORE_TOLERANCE, FRAME_TOLERANCE = 0.01, 1


def replay(video):
    pipeline, masks, messages = Pipeline(Bundle.load(BUNDLE)), [], []
    for frame in Sampler(pipeline.vision.analysis).frames(VideoFile(video)):
        messages += pipeline.process(frame)
        masks.append(pipeline.mask > 0)
    return np.array(masks), messages + pipeline.flush()


def prepare(folder):
    Scene(99, waves=2, falls=2, drawers=2, strolls=1, size=(640, 360)).write(folder / "scene.mp4")
    (folder / "answer.pickle").write_bytes(pickle.dumps(replay(folder / "scene.mp4")))


def are_alike(one, other):
    """Features are floats, whose rounding can tip the choice between two nearly equal intervals."""
    if not (isinstance(one, Event) and isinstance(other, Event)):
        exact = [msgspec.structs.replace(each, id="") for each in (one, other)]
        return exact[0] == exact[1]
    ends = ("frame", "start_frame", "end_frame")
    return (
        (one.label, one.track) == (other.label, other.track)
        and abs(one.score - other.score) <= SCORE_TOLERANCE
        and all(abs(getattr(one, end) - getattr(other, end)) <= FRAME_TOLERANCE for end in ends)
    )


def neon_instructions():
    """For each kernel that has run, how many of its instructions work on whole vectors."""
    return {
        name: len(re.findall(r"^\s+\w+\s.*\bv\d+\.(16b|8h|4s|2d)", assembly, re.MULTILINE))
        for name, kernel in loaded_kernels().items()
        for assembly in kernel.inspect_asm().values()
    }


def check(folder):
    assert platform.machine() == "aarch64"
    their_masks, theirs = pickle.loads((folder / "answer.pickle").read_bytes())
    masks, ours = replay(folder / "scene.mp4")
    neon, differing = neon_instructions(), np.count_nonzero(masks != their_masks)
    for name, count in sorted(neon.items()):
        print(f"{count:6} NEON instructions in {name}")
    print(f"{differing} of {masks.size} mask pixels differ; {masks.sum()} are objects")
    for place, messages in (("aarch64", ours), ("the host", theirs)):
        events = [each for each in messages if isinstance(each, Event)]
        print(f"{place}:", [(e.label, e.start_frame, e.end_frame, e.score) for e in events])
    assert all(neon[name] > 50 for name in HOT), "a hot loop is not vectorised"
    assert masks.any() and not differing, "the masks differ"
    assert events and len(ours) == len(theirs), "there are no events, or not as many"
    assert all(map(are_alike, ours, theirs)), "the messages differ"


if __name__ == "__main__":
    {"prepare": prepare, "check": check}[sys.argv[1]](Path(sys.argv[2]))
