import threading
import time
from contextlib import suppress
from unittest.mock import Mock
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect

from edge.demo.scene import Scene
from edge.device.config import StatusSettings
from edge.device.status import view
from edge.video.live.feed import Feed
from tests import scenery
from tests.device.running import DEMO_BUNDLE, configured, in_thread
from tests.servers import free_port

TOKEN = "0123456789abcdef"


@pytest.fixture
def played(monkeypatch):
    """A file stands at its first frame until this is set, and at its last for ever."""
    played, read, shown = threading.Event(), Feed.read, []

    def paused(feed, timeout):
        with suppress(EOFError):
            if played.wait(timeout) or not shown:
                shown[:] = filter(None, [read(feed, timeout)])
                return shown[0] if shown else None
            # Later each time, or it would not be analysed.
            return shown[0]._replace(time=time.monotonic())
        return time.sleep(timeout)

    monkeypatch.setattr(Feed, "read", paused)
    monkeypatch.setattr(view, "WATCHED_SECONDS", 600)
    return played


@pytest.fixture
def port():
    return free_port()


def test_page_shows_the_picture_zones_scores_and_events(page, port, state, tmp_path, played):
    video = Scene(7, falls=2).write(tmp_path / "room.mp4").video
    config = configured(
        state,
        name="<img src=x>",
        source=video,
        bundle=DEMO_BUNDLE,
        zones={"<b>rug</b>": [(0, 0.3), (1, 0.3), (1, 1), (0, 1)]},
        min_scores={"wave": 1.0},
        status=StatusSettings(port=port, token=TOKEN),
    )
    with in_thread(config):
        page.goto(f"http://127.0.0.1:{port}/?token={TOKEN}")
        expect(page.locator("#picture")).to_be_visible()
        played.set()
        expect(page.locator("h1")).to_have_text("<img src=x>")
        expect(page.locator("#names")).to_have_text("<b>rug</b>")
        expect(page.locator("#recent")).to_contain_text("fall")
        cards = page.locator("#labels li")
        expect(cards.filter(has_text="fall")).to_contain_text("reached the threshold")
        expect(cards.filter(has_text="wave")).to_contain_text("under the threshold")
        assert page.evaluate("document.getElementById('picture').naturalWidth") >= 640
        page.get_by_label("Zones").uncheck()
        expect(page.locator("#outlines polygon")).to_have_count(0)
    expect(page.get_by_role("alert")).to_contain_text("The daemon does not answer")


def test_page_shows_a_live_camera_and_then_why_it_has_gone(page, port, state, camera):
    with in_thread(configured(state, source=camera.source, status=StatusSettings(port=port))):
        page.goto(f"http://127.0.0.1:{port}/")
        expect(page.locator("#picture")).to_be_visible()
        expect(page.locator("#no-bundle")).to_be_visible()
        camera.unplug()
        expect(page.get_by_role("alert")).to_contain_text("nothing listens")
        assert "admin" not in page.content()


@pytest.mark.parametrize("path", ["now.json", "picture.jpg"])
def test_nothing_is_shown_without_the_token_or_under_another_name(path, port, state, camera):
    address, bearer = f"http://127.0.0.1:{port}/{path}", {"Authorization": f"Bearer {TOKEN}"}
    status = StatusSettings(port=port, token=TOKEN)
    with in_thread(configured(state, source=camera.source, status=status)):
        urlopen(Request(address, headers=bearer)).close()
        for headers in ({}, bearer | {"Host": "other.example"}):
            with pytest.raises(HTTPError, match="403"):
                urlopen(Request(address, headers=headers))


def test_page_on_the_network_needs_a_token():
    with pytest.raises(ValueError, match="needs a token"):
        StatusSettings(host="0.0.0.0")


def test_frame_loop_does_nothing_for_the_page_while_nobody_looks(monkeypatch):
    unwatched, frame = view.View(), next(scenery.frames(1))
    pipeline = Mock(detector=None, tracks=[])
    unwatched.update(frame, None)
    unwatched.watch()
    unwatched.update(frame, pipeline)
    assert unwatched.moment
    monkeypatch.setattr(view, "WATCHED_SECONDS", -1)
    unwatched.watch()
    unwatched.update(frame, None)
    assert unwatched.moment is None
