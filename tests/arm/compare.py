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
SCORE_TOLERANCE = 0.01


def replay(video):
    pipeline, masks, messages = Pipeline(Bundle.load(BUNDLE)), [], []
    for frame in Sampler(pipeline.vision.analysis).frames(VideoFile(video)):
        messages += pipeline.process(frame)
        masks.append(pipeline.mask > 0)
    return np.array(masks), messages + pipeline.flush()


def prepare(folder):
    Scene(99, waves=2, falls=2, drawers=2, strolls=1, size=(640, 360)).write(folder / "scene.mp4")
    (folder / "answer.pickle").write_bytes(pickle.dumps(replay(folder / "scene.mp4")))


def without_score(message):
    return msgspec.to_builtins(message) | {"id": None, "score": None}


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
    scores, their_scores = (
        [m.score for m in run if isinstance(m, Event)] for run in (ours, theirs)
    )
    print(f"{len(ours)} messages; scores on aarch64: {scores}\n{'on the host:':>31} {their_scores}")
    assert all(neon[name] > 50 for name in HOT), "a hot loop is not vectorised"
    assert masks.any() and not differing, "the masks differ"
    assert list(map(without_score, ours)) == list(map(without_score, theirs)), "the messages differ"
    assert scores and np.allclose(scores, their_scores, rtol=0, atol=SCORE_TOLERANCE)


if __name__ == "__main__":
    {"prepare": prepare, "check": check}[sys.argv[1]](Path(sys.argv[2]))
