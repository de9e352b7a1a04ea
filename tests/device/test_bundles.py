import dataclasses
import shutil

import msgspec
import pytest

import edge
from edge.bundle import Bundle
from edge.demo.scene import Scene
from edge.device import bundles
from edge.device.daemon import Daemon
from edge.errors import EdgeError
from edge.settings.analysis import Analysis
from tests.device.running import DEMO_BUNDLE, configured, in_thread, logged, retrained
from tests.servers import wait_for


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr(bundles, "POLL_SECONDS", 0.02)


@pytest.fixture
def target(tmp_path):
    return shutil.copyfile(DEMO_BUNDLE, tmp_path / "hall.edge")


@pytest.fixture(scope="module")
def visit(tmp_path_factory):
    return Scene(7, waves=1, drawers=1).write(tmp_path_factory.mktemp("visit") / "v.mp4").video


def test_daemon_gives_the_events_of_a_replay(state, visit, target):
    Daemon(configured(state, source=visit, bundle=target)).run()
    replayed = [msgspec.to_builtins(message) for message in edge.detect(visit, target)]
    events = [message for message in replayed if message["type"] == "event"]
    same = ("frame", "label", "score", "track", "start_frame", "end_frame")
    assert events and [[each[key] for key in same] for each in events] == [
        [each[key] for key in same] for each in logged(state, type="event")
    ]
    assert {each["bundle"] for each in logged(state)} == {Bundle.load(target).id}


def test_config_replaces_least_scores_and_regions(state, visit, target):
    manifest = Bundle.load(target).manifest
    regions = {"desk": next(iter(manifest.regions.values()))}
    config = configured(state, source=visit, bundle=target, min_scores={"wave": 1}, regions=regions)
    Daemon(config).run()
    assert not logged(state, label="wave")
    assert {each["track"] for each in logged(state, label="open")} == {"desk"}


def test_copied_bundle_is_swapped_in_and_the_background_stays(tmp_path, state, camera, target):
    new = retrained(tmp_path / "new.edge")
    smaller = msgspec.structs.replace(new.manifest.vision, analysis=Analysis(width=64, height=48))
    resized = retrained(tmp_path / "resized.edge", vision=smaller)
    with in_thread(configured(state, source=camera.source, bundle=target)) as daemon:
        segmenter = daemon.pipeline._segmenter
        shutil.copyfile(tmp_path / "new.edge", target)
        wait_for(lambda: logged(state, part="bundle", ok=True, bundle=new.id))
        assert daemon.pipeline._segmenter is segmenter
        shutil.copyfile(tmp_path / "resized.edge", target)
        wait_for(lambda: daemon.status()["bundle"] == resized.id)
        wait_for(lambda: daemon.pipeline.mask.shape == (48, 64))


def test_bad_bundles_are_refused_with_the_reason_and_the_old_one_runs(
    tmp_path, state, camera, target
):
    good, data = Bundle.load(target), target.read_bytes()
    with pytest.raises(EdgeError):
        retrained(tmp_path / "future.edge", format=99)
    dataclasses.replace(good, graphs=dict.fromkeys(good.graphs, b"junk")).save(tmp_path / "junk")
    bad = {
        "half copied": data[: len(data) // 2],
        "damaged": data[:200] + bytes(20) + data[220:],
        "newer release": (tmp_path / "future.edge").read_bytes(),
        "does not run": (tmp_path / "junk").read_bytes(),
    }
    with in_thread(configured(state, source=camera.source, bundle=target)) as daemon:
        for cause, content in bad.items():
            target.write_bytes(content)
            wait_for(lambda cause=cause: cause in daemon.status()["faults"].get("bundle", ""))
            assert daemon.bundle.id == good.id
        target.write_bytes(data)
        wait_for(lambda: not daemon.status()["faults"])


def test_restart_in_the_middle_of_a_copy_runs_the_last_good_bundle(state, walks, target):
    good, config = Bundle.load(target), configured(state, source=walks, bundle=target)
    Daemon(config).run()
    target.write_bytes(target.read_bytes()[:1000])
    Daemon(config).run()
    (fault,) = logged(state, part="bundle")
    assert "half copied" in fault["reason"] and logged(state)[-1]["bundle"] == good.id

    other = shutil.copyfile(target, target.with_name("other.edge"))
    with pytest.raises(EdgeError, match=r"other.edge: .*half copied"):
        Daemon(configured(state, source=walks, bundle=other)).run()


def test_camera_reports_motion_until_its_first_bundle_comes(tmp_path, state, camera):
    with in_thread(configured(state, source=camera.source, bundle=tmp_path / "a.edge")) as daemon:
        assert "only motion is reported" in daemon.status()["faults"]["bundle"]
        first = retrained(tmp_path / "a.edge")
        wait_for(lambda: daemon.status()["bundle"] == first.id and not daemon.status()["faults"])


def test_misspelt_label_in_the_config_is_refused(state, walks, target):
    with pytest.raises(EdgeError, match=r"no label `fal`.*min_scores.*nearest is `fall`"):
        Daemon(configured(state, source=walks, bundle=target, min_scores={"fal": 0.5})).run()


def test_reload_with_a_bad_bundle_keeps_the_old_settings(tmp_path, state, camera, target):
    config = configured(state, source=camera.source, bundle=target)
    with in_thread(config) as daemon:
        daemon.reload(lambda: msgspec.structs.replace(config, bundle=tmp_path / "typo.edge"))
        wait_for(lambda: "typo.edge" in daemon.status()["faults"].get("config", ""))
        assert daemon.bundle and daemon.config is config
        daemon.reload(lambda: msgspec.structs.replace(config, min_scores={"fall": 0.99}))
        wait_for(lambda: not daemon.status()["faults"])
        assert daemon.pipeline.detector.thresholds["fall"] == 0.99
