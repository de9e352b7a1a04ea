import re
from pathlib import Path

import pytest

from edge.device.config_file import load_config
from edge.errors import EdgeError
from edge.geometry import Box

ROOT = Path(__file__).parents[2]
CAMERA = "camera: {name: hall, source: picamera}\n"
FULL = """\
camera:
  name: Küche
  source: picamera
  size: [640, 360]
  rotate: 180
state_dir: state
mqtt:
  url: mqtt://127.0.0.1
  home_assistant: false
regions:
  drawer: [0.1, 0.2, 0.3, 0.4]
"""


@pytest.fixture
def load(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "config.yaml").write_bytes(text.encode(encoding))
        return load_config(tmp_path / "config.yaml")

    return read


def test_paths_start_at_the_file(load, tmp_path):
    config = load(
        "camera: {name: hall, source: clip.mp4}\nbundle: hall.edge\n"
        "mqtt: {url: 'mqtt://127.0.0.1', username: me, password_file: /etc/password}"
    )
    assert config.camera.source == str(tmp_path / "clip.mp4")
    assert (config.bundle, config.state_dir) == (tmp_path / "hall.edge", tmp_path / "state")
    assert config.mqtt.password_file == Path("/etc/password")


def test_values_take_the_types_of_their_keys(load):
    config = load(FULL)
    assert (config.camera.size, config.camera.rotate) == ((640, 360), 180)
    assert config.mqtt.home_assistant is False
    assert config.site.regions == {"drawer": Box(0.1, 0.2, 0.3, 0.4)}


@pytest.mark.parametrize("name", ["007", "off", "1:30", "2030-01-31", "1e3", "None"])
def test_names_that_yaml_would_take_for_something_else_stay_text(load, name):
    config = load(f"camera:\n  name: {name}\n  source: picamera\nmin_scores:\n  {name}: .5")
    assert (config.camera.name, config.min_scores) == (name, {name: 0.5})


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (FULL.replace("\n", "\r\n"), "utf-8-sig"),
        (FULL, "utf-16"),
        (FULL.replace("camera:", "Camera:").replace("state_dir", "STATE-DIR"), "utf-8"),
        (FULL.replace("false", "No").replace("180", '"180"'), "utf-8"),
        (f"---\n{FULL}bundle:\nlog:\nthreads: null\n", "utf-8"),
    ],
)
def test_file_as_people_save_it_means_the_same(load, text, encoding):
    assert load(text, encoding) == load(FULL)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (CAMERA + "bundel: a.edge", "line 2: unknown key `bundel`.*nearest.*`bundle`"),
        (CAMERA + "log:\n  keep_day: 3", "line 3: unknown key `log.keep_day`.*`log.keep_days`"),
        (CAMERA + "url: mqtt://127.0.0.1", "line 2: unknown key `url`.*`mqtt.url`"),
        (CAMERA + "mqtt: {password: x}", "`mqtt.password`.*`mqtt.password_file`"),
        (CAMERA + "threads: 2\nthreads: 3", "line 3: threads: given twice"),
        (CAMERA + "min_scores: {a: 1, a: 0}", "min_scores.a: given twice"),
        (CAMERA + "threads: many", "line 2: threads: expected a whole number"),
        (CAMERA + "threads: 0", "threads: expected a whole number >= 1"),
        (CAMERA + "health_seconds: .nan", "health_seconds: expected a number"),
        (CAMERA + "health_seconds: " + "9" * 400, "health_seconds: expected a number"),
        (CAMERA + "bundle: [a, b]", "line 2: bundle: expected"),
        (CAMERA + 'state_dir: "a\\0b"', "line 2: state_dir: .*control character"),
        (CAMERA + "min_scores:\n  fall: 0,8", "line 3: min_scores.fall: expected a number"),
        (CAMERA + "zones:\n  door: [[0, 0], [640, 0], [640, 360]]", "line 2: zones: .*not pixels"),
        (CAMERA + "ignore: [[[0, 0], [1, 1]]]", "polygon 1 encloses nothing"),
        (CAMERA + "regions: {top: [40, 80, 50, 30]}", "`top` .*not pixels"),
        (CAMERA + "min_scores: {fall: 80}", "`fall` must be from 0 to 1"),
        (CAMERA + "label_zones: {fall: [door]}", "`fall` must list some of the zones"),
        (CAMERA + "mqtt: {url: 127.0.0.1}", "line 2: mqtt: url: expected mqtt://"),
        (CAMERA + "mqtt: {url: 'mqtt://h', ca_file: a}", "only with TLS"),
        (CAMERA + "mqtt: {url: 'mqtt://h', password_file: a}", "needs a username"),
        (CAMERA + "mqtt: {url: 'mqtt://h', prefix: a/#}", "prefix: cannot hold"),
        (CAMERA + "mqtt: {url: 'mqtt://h', home_assistant: maybe}", "true or false"),
        (CAMERA + "log:\n\tkeep_days: 3", "line 3: .*spaces, not tabs"),
        ("camera:\n  name:hall\n  source: picamera", "line 3: .*space follows"),
        ("camera: {name: hall}", "line 1: camera: `source` is missing"),
        ("camera: picamera", "line 1: camera: expected `key: value`"),
        ("# nothing", "empty"),
        (CAMERA + "ignore: " + "[" * 700, "nested too deeply"),
        (CAMERA + "ignore: &itself [*itself]", "nested too deeply"),
        (CAMERA + "#" * 300_000, "larger than"),
    ],
    ids=lambda text: text.removeprefix(CAMERA)[:30],
)
def test_fault_is_refused_in_one_line_with_its_place(load, text, complaint):
    with pytest.raises(EdgeError, match=f"^[^\n]*config.yaml.*{complaint}[^\n]*$"):
        load(text)


def test_aliases_cannot_make_a_small_file_huge(load):
    levels = [f"&a{n} [{', '.join([f'*a{n - 1}'] * 30)}]" for n in range(1, 7)]
    with pytest.raises(EdgeError, match="more than 50000 values"):
        load(f"{CAMERA}ignore: [&a0 [1], {', '.join(levels)}]")


def test_file_in_another_encoding_is_refused(load):
    with pytest.raises(EdgeError, match="save it as UTF-8"):
        load(FULL, "latin-1")


@pytest.mark.parametrize(
    "text",
    [
        CAMERA + "mqtt:\n  url: mqtt://me:hunter2#x@127.0.0.1",
        CAMERA + "mqtt:\n  url: mqtt://me:1/hunter2@127.0.0.1",
        CAMERA + "mqtt:\n  url: 'mqtt://me:hunter2@127.0.0.1",
        CAMERA + "mqtt:\n  password: *hunter2",
        CAMERA + "mqtt:\n  password: !hunter2!x",
        CAMERA + "mqtt: {password:hunter2}",
        CAMERA + "mqtt: mqtt://me:hunter2@127.0.0.1",
        "camera:\n  name: hall\n  source: rtsp://me:hunter2@x@127.0.0.1/",
    ],
)
def test_no_complaint_gives_a_password_away(load, text):
    with pytest.raises(EdgeError) as refusal:
        load(text)
    assert "hunter2" not in str(refusal.value)


def test_shipped_config_loads_as_it_is_and_with_every_example_turned_on(load):
    text = (ROOT / "config.yaml").read_text()
    assert load(text).mqtt is None
    config = load(re.sub(r"(?m)^# (?=\w+:|  )", "", text))
    assert config.bundle and config.mqtt.password_file and config.zones and config.ignore
