import json
import shutil

import pytest
from typer.testing import CliRunner

from edge.bundle import Bundle
from edge.cli import app
from edge.device.config_file import load_config
from edge.errors import EdgeError
from tests.device.running import DEMO_BUNDLE, retrained, write_config
from tests.servers import SmallDisk

CAMERA = {"name": "hall", "source": "picamera"}


@pytest.fixture
def target(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_config(tmp_path, camera=CAMERA, bundle="hall.edge")
    return tmp_path / "hall.edge"


def bundle(*arguments):
    return CliRunner().invoke(app, ["bundle", *map(str, arguments)], catch_exceptions=False).stdout


def test_show_lists_labels_and_regions_that_can_be_pasted_into_a_config(tmp_path):
    demo, shown = Bundle.load(DEMO_BUNDLE), bundle("show", DEMO_BUNDLE)
    assert demo.id in shown and all(f"\n{each.name} " in shown for each in demo.manifest.labels)
    path = write_config(tmp_path, camera=CAMERA)
    path.write_text(path.read_text() + shown[shown.index("regions:") :])
    for name, box in demo.manifest.regions.items():
        assert load_config(path).regions[name] == pytest.approx(box, abs=0.001)
    assert json.loads(bundle("show", DEMO_BUNDLE, "--json"))["id"] == demo.id


def test_install_keeps_the_previous_bundle_for_a_rollback(tmp_path, target):
    old, new = retrained(tmp_path / "old.edge"), retrained(tmp_path / "new.edge")
    bundle("install", "old.edge")
    with pytest.raises(EdgeError, match="no earlier bundle"):
        bundle("install", "--rollback")
    for _ in range(2):
        assert new.id in bundle("install", "new.edge")
    assert new.id in bundle("show")
    for expected in (old, new):
        bundle("install", "--rollback")
        assert Bundle.load(target).id == expected.id


def test_bad_bundle_is_not_installed(tmp_path, target):
    shutil.copyfile(DEMO_BUNDLE, target)
    (tmp_path / "cut.edge").write_bytes(DEMO_BUNDLE.read_bytes()[:1000])
    with pytest.raises(EdgeError, match=r"cut.edge: .*half copied"):
        bundle("install", "cut.edge")
    assert target.read_bytes() == DEMO_BUNDLE.read_bytes()


def test_install_on_a_full_disk_loses_nothing(tmp_path, target):
    retrained(tmp_path / "new.edge")
    with SmallDisk(tmp_path / "disk") as disk:
        target = shutil.copyfile(DEMO_BUNDLE, disk.path / "hall.edge")
        write_config(tmp_path, camera=CAMERA, bundle=target)
        disk.fill()
        with pytest.raises(OSError, match="No space left"):
            bundle("install", "new.edge")
        assert target.read_bytes() == DEMO_BUNDLE.read_bytes()
        assert {path.name for path in disk.path.iterdir()} == {"hall.edge", "ballast"}
