import time
from datetime import datetime

import pytest

from edge.video.writer import VideoWriter
from tests.scenery import Person, film
from tests.servers import Broker, SmallDisk, Subscriber
from tests.video.live.rigs import HttpRig


@pytest.fixture
def broker(tmp_path):
    with Broker(tmp_path) as running:
        yield running


@pytest.fixture
def subscriber(broker):
    with Subscriber(broker) as listening:
        yield listening


@pytest.fixture
def small_disk(tmp_path):
    with SmallDisk(tmp_path / "disk") as disk:
        yield disk


@pytest.fixture
def state(tmp_path):
    return tmp_path / "state"


@pytest.fixture
def set_clock(monkeypatch):
    """Sets the wall clock, as NTP or a missing battery would. It runs on from there."""

    def jump(to):
        offset = datetime.fromisoformat(f"{to}+00:00").timestamp() - time.monotonic()
        monkeypatch.setattr(time, "time", lambda: time.monotonic() + offset)

    return jump


@pytest.fixture(scope="session")
def walks(tmp_path_factory):
    """A video in which someone crosses the room twice."""
    path = tmp_path_factory.mktemp("walks") / "walks.mp4"
    walker = Person([(2, -20, 100), (5, 180, 100), (10, 180, 100), (13, -20, 100)])
    with VideoWriter(path, 15) as video:
        for seconds, image in film(18, walker):
            video.write(image, seconds)
    return path


@pytest.fixture
def camera():
    """A network camera that looks at a still scene."""
    rig = HttpRig()
    rig.plug()
    yield rig
    rig.close()
