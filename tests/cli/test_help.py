import os
import re
from pathlib import Path

HEAVY = {"av", "cv2", "flask", "numba", "numpy", "onnxruntime", "paho", "scipy", "sklearn"}


def imported(finished):
    assert finished.returncode == 0
    return set(re.findall(r"^import time:.*\| +(\w+)", finished.stderr, re.MULTILINE))


def test_help_and_reading_the_log_import_nothing_heavy(edge_command):
    timed = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    log = Path(__file__).parents[1] / "device" / "state-format-1"
    for arguments in (["--help"], ["train", "--help"], ["events", log, "--csv"]):
        modules = imported(edge_command(*arguments, env=timed))
        assert "typer" in modules and not modules & HEAVY, arguments
