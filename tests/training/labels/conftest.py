import shutil

import numpy as np
import pytest

from edge.training.labels import read_labels
from edge.video.writer import VideoWriter


@pytest.fixture(scope="session")
def ten_seconds(tmp_path_factory):
    """100 frames of 200x100."""
    path = tmp_path_factory.mktemp("video") / "video.mp4"
    with VideoWriter(path, 10) as writer:
        for frame in range(100):
            writer.write(np.zeros((100, 200), np.uint8), frame / 10)
    return path


@pytest.fixture
def read(tmp_path, ten_seconds):
    """Reads a label file that lies beside the named videos."""

    def read(text, name="labels.csv", videos=("a.mp4",)):
        for video in videos:
            (tmp_path / video).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ten_seconds, tmp_path / video)
        if name:
            (tmp_path / name).write_text(text, encoding="utf-8")
        return read_labels(tmp_path / name)

    return read
