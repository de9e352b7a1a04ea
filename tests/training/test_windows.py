"""The laptop's commands, under the rules of Windows. Those of macOS are among them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import pytest

from tests import garage

OPEN = "開く"


@pytest.fixture
def options(tmp_path):
    environment = {
        "PYTHONPATH": os.pathsep.join([str(Path(__file__).with_name("windows_rules")), *sys.path]),
        "PYTHONIOENCODING": "cp1252",
        "PYTHONWARNDEFAULTENCODING": "1",
        "WINDOWS_FOLDER": str(tmp_path),
        "EDGE_CACHE": str(tmp_path / "cache"),
    }
    return {"cwd": tmp_path, "env": os.environ | environment, "encoding": "cp1252"}


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import fcntl", "Windows has no fcntl"),
        ("os.sched_getaffinity(0)", "Windows has no sched_getaffinity"),
        ("os.fork()", "Windows has no fork"),
        ("open('a', 'w')", "EncodingWarning"),
        ("file = open('a', 'wb'); os.replace('a', 'b')", "in use"),
    ],
)
def test_the_rules_are_in_force(options, code, cause):
    command = [sys.executable, "-c", f"import os; __name__ = 'edge.trial'; {code}"]
    run = subprocess.run(command, capture_output=True, check=False, **options)
    assert run.returncode == 1
    assert cause in run.stderr


def test_label_train_and_eval(tmp_path, options, edge_command):
    days = tmp_path / "Tür 1"
    days.mkdir()
    labels = garage.lesson(days, cycles=3)
    # A second video makes the trainer start workers.
    garage.save(days / "quiet.mp4", garage.film(3, garage.door([(0, 0), (3, 0)])))
    rows = labels.read_text().replace("garage", r"Tür 1\garage").replace("open", OPEN)
    (tmp_path / "labels.csv").write_text(rows + "\nTür 1\\quiet.mp4", "utf-8-sig", newline="\r\n")
    shutil.move(days / "regions.csv", tmp_path)

    rename_on_the_page("close", "zu", options)
    trained = edge_command("train", ".", "-o", "Tür.edge", **options)
    assert trained.returncode == 0, trained.stderr
    assert 'state: "zu" or "\\u958b\\u304f"' in trained.stdout

    scored = edge_command("eval", ".", "--bundle", "Tür.edge", "-o", "report.html", **options)
    assert scored.returncode == 0, scored.stderr
    assert OPEN in (tmp_path / "report.html").read_text("utf-8")


def rename_on_the_page(old, new, options):
    command = [sys.executable, "-m", "edge", "label", ".", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as label:
        try:
            browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
            origin = browser.open(label.stdout.readline().strip()).url.rpartition("/")[0]
            document = json.load(browser.open(f"{origin}/api/folder"))["document"]
            assert browser.open(f"{origin}/api/frame/9?name=T%C3%BCr+1/garage.mp4").read()
            changed = json.dumps(document).replace(f'"{old}"', f'"{new}"').encode()
            browser.open(
                Request(
                    f"{origin}/api/document",
                    changed,
                    {"Origin": origin, "Content-Type": "application/json"},
                    method="PUT",
                )
            )
        finally:
            label.terminate()
