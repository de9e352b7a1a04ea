import time
from contextlib import ExitStack, closing
from unittest.mock import Mock

import pytest

from edge.settings.camera import CameraSettings
from edge.video.live import connection, feed, freeze


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(connection, "STALL_SECONDS", 0.7)
    monkeypatch.setattr(freeze, "FROZEN_SECONDS", 0.6)
    monkeypatch.setattr(feed, "RETRY_SECONDS", (0.05,))


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def build(stack, tmp_path, monkeypatch):
    return lambda kind: stack.enter_context(closing(kind(tmp_path, monkeypatch)))


class Viewer:
    """Reads a feed as the daemon would, and holds it to its promise of order."""

    def __init__(self, feed, opened):
        self.feed, self.seen, self._opened = feed, [], opened

    @property
    def connections(self):
        return self._opened.call_count

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not (result := condition()):
            assert time.monotonic() < deadline, f"gave up; the fault is: {self.feed.fault}"
            if capture := self.feed.read(0.02):
                if self.seen:
                    assert capture.number > self.seen[-1].number
                    assert capture.time > self.seen[-1].time
                self.seen.append(capture)
        return result

    def frames(self, count=3):
        wanted = len(self.seen) + count
        self.until(lambda: len(self.seen) >= wanted and not self.feed.fault)
        return self.seen[-count:]

    def fault(self, words):
        return self.until(lambda: words in (fault := self.feed.fault or "") and fault)


@pytest.fixture
def watch(stack, monkeypatch):
    def start(source, **options):
        settings = CameraSettings(name="hall", source=str(source), **options)
        opened = Mock(wraps=feed.CONNECT.get(settings.kind))
        monkeypatch.setitem(feed.CONNECT, settings.kind, opened)
        return Viewer(stack.enter_context(closing(feed.Feed(settings))), opened)

    return start
