import errno
import threading
from types import SimpleNamespace
from unittest.mock import Mock

import cv2
import pytest

from edge.device import disk
from edge.device.config import EvidenceSettings
from edge.device.daemon import Daemon
from edge.device.evidence.keeper import Keeper
from edge.device.evidence.store import Store
from edge.messages import Event, Motion
from edge.pipeline import Pipeline
from edge.video.file import VideoFile
from edge.video.sampling import Sampler
from edge.video.writer import VideoWriter
from tests import scenery
from tests.device.running import configured, logged

WALKER = scenery.Person([(12, -20, 100), (16, 180, 100)])


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "walk.mp4"
    with VideoWriter(path, 15) as writer:
        for time, image in scenery.film(26, WALKER):
            writer.write(image, time)
    return path


def run(video, folder, **evidence):
    config, messages = configured(folder, source=video, evidence=EvidenceSettings(**evidence)), []
    Daemon(config, messages.append).run()
    return next(message for message in messages if isinstance(message, Motion))


def pictures(folder):
    return sorted(path.suffix for path in folder.rglob("*") if path.suffix in (".jpg", ".mp4"))


@pytest.mark.parametrize(
    ("asked", "saved", "sent"),
    [
        ({}, [], False),
        ({"snapshots": True}, [".jpg"], False),
        ({"publish_snapshots": True}, [], True),
    ],
)
def test_saving_and_sending_are_separate_opt_ins(asked, saved, sent, video, tmp_path, monkeypatch):
    monkeypatch.setattr(Daemon, "publish_snapshot", publish := Mock())
    motion = run(video, tmp_path, **asked)
    assert (pictures(tmp_path), bool(motion.snapshot), publish.called) == (saved, bool(saved), sent)


def test_clip_plays_in_a_browser_and_shows_the_pipeline_the_same_motion(video, tmp_path, page):
    motion = run(video, tmp_path, clips=True)
    clip, pipeline = tmp_path / motion.clip, Pipeline()
    frames = Sampler(pipeline.vision.analysis).frames(VideoFile(clip))
    start, end = (message for frame in frames for message in pipeline.process(frame))
    assert 8 <= start.start_seconds <= 10.5
    assert end.end_seconds - end.start_seconds == pytest.approx(3.5, abs=1)
    page.goto(clip.as_uri())
    page.wait_for_function("document.querySelector('video').currentTime > 0")
    assert page.evaluate("document.querySelector('video').duration") == pytest.approx(19, abs=3)


def keeper_for(folder, source="clip.mp4", **evidence):
    config = configured(folder, source=source, evidence=EvidenceSettings(**evidence))
    daemon = Mock(config=config, pipeline=Pipeline(), outbox=SimpleNamespace())
    return Keeper(daemon), daemon


def event(start, end, decided, label="wave"):
    return Event(
        frame=round(15 * decided),
        seconds=decided,
        time="2030-01-02T03:04:05.678Z",
        start_frame=round(15 * start),
        end_frame=round(15 * end),
        start_seconds=start,
        end_seconds=end,
        zones=[],
        label=label,
        score=0.9,
        track="1",
        boxes=[(round(15 * start), 10, 10, 20, 20)],
    )


def show(keeper, frames, *events):
    for frame in frames:
        keeper.see(None, frame, [each for each in events if each.frame == frame.number])


def test_snapshot_shows_the_subject_who_has_since_left(tmp_path):
    keeper, _ = keeper_for(tmp_path, snapshots=True)
    wave = event(1, 2, 3.4, label="../<b>=#")
    standing = scenery.during(1, 2, scenery.Person([(0, 80, 100)]))
    show(keeper, scenery.frames(4, standing), wave)
    keeper.close()
    (path,) = (tmp_path / "evidence").iterdir()
    assert path == tmp_path / wave.snapshot
    _, green, red = cv2.imread(path)[70, 80].astype(int)
    assert red > green + 60


def test_close_events_share_a_clip_and_a_flushed_one_still_gets_its_own(tmp_path):
    keeper, _ = keeper_for(tmp_path, clips=True, lead_seconds=2)
    first, second, last = event(4, 5, 6), event(6, 7, 8), event(16, 17, 17.9)
    show(keeper, scenery.frames(18), first, second)
    keeper.see(None, None, [last])
    keeper.close()
    assert first.clip == second.clip != last.clip
    lengths = [VideoFile(tmp_path / each.clip).seconds for each in (first, last)]
    assert lengths == pytest.approx([9, 4], abs=0.3)


def test_evidence_stays_under_its_quota_by_losing_the_oldest(tmp_path):
    (tmp_path / "evidence").mkdir()
    (tmp_path / "evidence/labels.csv").write_text("video,label")
    keeper, _ = keeper_for(tmp_path, snapshots=True, clips=True, lead_seconds=0, max_megabytes=1)
    events = [event(second - 1, second, second) for second in range(2, 40, 5)]
    for frame in scenery.frames(40, noise=12):
        show(keeper, [frame], *events)
    keeper.close()
    assert sum(path.stat().st_size for path in (tmp_path / "evidence").iterdir()) <= 1e6
    assert not (tmp_path / events[0].clip).exists()
    assert VideoFile(tmp_path / events[-1].clip).length
    assert (tmp_path / "evidence/labels.csv").exists()


def test_log_takes_room_from_the_oldest_whatever_the_clock_said(tmp_path):
    for year in (2030, 1970):
        (tmp_path / f"{Store(tmp_path, 1e6).name(f'{year}-01-01T00:00:00', 'fall')}.mp4").touch()
    store = Store(tmp_path, 1e6)
    assert store.make_room()
    assert [path.name for path in tmp_path.iterdir()] == ["0000002-19700101T000000Z-fall.mp4"]
    assert [store.make_room(), store.make_room()] == [True, False]


def test_snapshot_that_a_power_cut_left_half_written_is_removed(tmp_path):
    (tmp_path / ".partial-0000001-20300102T030405Z-fall.jpg").touch()
    (tmp_path / "labels.csv").touch()
    Store(tmp_path, 1e6)
    assert [path.name for path in tmp_path.iterdir()] == ["labels.csv"]


def test_on_a_full_disk_clips_are_lost_before_messages(video, small_disk):
    old = small_disk.path / "evidence/0000001-20300102T030405Z-fall.mp4"
    old.parent.mkdir()
    old.write_bytes(bytes(100_000))
    small_disk.fill()
    motion = run(video, small_disk.path, clips=True)
    assert logged(small_disk.path, id=motion.id) and not old.exists()
    assert logged(small_disk.path, part="evidence", ok=False)


def test_stuck_disk_does_not_hold_up_a_camera(tmp_path, monkeypatch):
    freed = threading.Event()
    monkeypatch.setattr(disk, "replace", lambda *_: freed.wait())
    keeper, daemon = keeper_for(tmp_path, "picamera", snapshots=True, clips=True)
    events = [event(0, 0, number / 15) for number in range(90)]
    show(keeper, scenery.frames(6), *events)
    freed.set()
    keeper.close()
    assert events[0].snapshot and not events[-1].snapshot
    assert any("too slow" in call.args[2] for call in daemon.report.call_args_list)


def test_full_disk_is_reported_and_so_is_its_recovery(tmp_path, monkeypatch):
    full = OSError(errno.ENOSPC, "No space left on device")
    monkeypatch.setattr(disk, "replace", Mock(side_effect=[full, None]))
    keeper, daemon = keeper_for(tmp_path, snapshots=True)
    show(keeper, scenery.frames(2), event(0, 0, 0), event(1, 1, 1))
    keeper.close()
    failed, mended = (call.args for call in daemon.report.call_args_list)
    assert not failed[1] and "No space left" in failed[2] and mended[1]


def test_clip_that_cannot_be_written_does_not_spoil_the_next(tmp_path):
    keeper, daemon = keeper_for(tmp_path, clips=True, lead_seconds=0)
    (tmp_path / "evidence").mkdir()
    (tmp_path / "evidence/0000001-20300102T030405Z-wave.mp4").symlink_to("/dev/full")
    later = event(8, 9, 9)
    show(keeper, scenery.frames(10), event(2, 3, 3), later)
    keeper.close()
    assert any("No space left" in call.args[2] for call in daemon.report.call_args_list)
    assert len(list(VideoFile(tmp_path / later.clip))) == 30
