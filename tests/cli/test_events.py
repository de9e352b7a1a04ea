import csv
import io
import json
import subprocess
import sys
import time

import pytest
from typer.testing import CliRunner

from edge.cli import app
from edge.device import history, listing
from edge.device.config import LogSettings
from edge.device.journal import Journal
from edge.errors import EdgeError
from tests.device.running import configured, event, motion, say, sending, write_config


@pytest.fixture
def logs(tmp_path, monkeypatch):
    """Two cameras' state folders. Each event's track is the day and hour it happened, in UTC."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TZ", "<+02>-2")
    time.tzset()
    happened = {
        "hall": [("01 10", "fall"), ("01 23", "wave"), ("03 10", "fall")],
        "yard": [("02 10", "=1+1"), ("04 10", "<script>\x1b")],
    }
    for name, events in happened.items():
        with Journal(configured(tmp_path / name, name=name), None) as journal:
            for hour, label in events:
                stamp = f"2030-01-{hour.replace(' ', 'T')}:00:00.000Z"
                journal.record([event(label, track=hour, camera=name, time=stamp)])
            journal.report("camera", False, "unplugged")
    yield
    monkeypatch.undo()
    time.tzset()


def listed(*arguments):
    return CliRunner().invoke(app, ["events", *arguments], catch_exceptions=False).stdout


@pytest.mark.parametrize(
    ("options", "hours"),
    [
        ("", ["01 10", "01 23", "02 10", "03 10", "04 10"]),
        ("--label fall", ["01 10", "03 10"]),
        ("--label fall --label wave", ["01 10", "01 23", "03 10"]),
        ("--label hall", []),
        ("--camera yard", ["02 10", "04 10"]),
        ("--since 2030-01-02 --until 2030-01-03", ["01 23", "02 10", "03 10"]),
        ("--since 2030-01-02T00:00Z --until 2030-01-03T12:00", ["02 10"]),
        ("--last 2", ["03 10", "04 10"]),
        ("--last 2 --camera hall", ["01 23", "03 10"]),
        ("--last 0", []),
        ("--type health", [None, None]),
    ],
)
def test_messages_are_filtered_and_merged_by_time(logs, options, hours):
    lines = listed("hall", "yard", *options.split()).splitlines()
    assert [json.loads(line).get("track") for line in lines] == hours


def test_log_is_found_through_the_config_and_its_lines_are_unchanged(logs, tmp_path):
    write_config(tmp_path, camera={"name": "hall", "source": "picamera"}, state_dir="hall")
    files = sorted((tmp_path / "hall" / "events").iterdir())
    assert listed("--type", "all") == "".join(path.read_text() for path in files)


def test_labels_stay_text_in_a_spreadsheet_and_a_terminal(logs, tmp_path, capsys):
    rows = list(csv.DictReader(io.StringIO(listed("yard", "--csv"))))
    assert [(row["label"], row["score"]) for row in rows] == [
        ("'=1+1", "0.9"),
        ("<script>\x1b", "0.9"),
    ]
    found = history.search([tmp_path / "yard" / "events"], history.Query(["event"]), last=1)
    listing.write_text(found, live=False)
    shown = capsys.readouterr().out
    assert shown == "2030-01-04 12:00:00  yard  <script>\\x1b (0.90), track 04 10\n"


def test_spans_of_time_count_back_from_now(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 10 * 86_400)
    assert history.moment("90 mins ago", "--since") == "1970-01-10T22:30:00.000Z"
    assert history.moment("7d", "--since") == "1970-01-04T00:00:00.000Z"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["hall", "--since", "01/02/2030"], "--since: cannot read `01/02/2030`"),
        (["hall", "--since", "99999999999w"], "--since: cannot read"),
        (["attic"], "attic: holds no event log"),
    ],
)
def test_bad_request_is_refused(logs, arguments, cause):
    with pytest.raises(EdgeError, match=cause):
        listed(*arguments)


def test_follow_gives_each_new_message_once_across_files(tmp_path):
    with sending(configured(tmp_path)) as journal:
        said = say(journal, [motion("start", 15), motion("end", 30)])
    command = [sys.executable, "-m", "edge", "events", tmp_path, "--follow"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as follower:
        try:
            lines = [follower.stdout.readline() for _ in said]
            with sending(configured(tmp_path, log=LogSettings(max_megabytes=0.02))) as journal:
                for _ in range(2):
                    new = say(journal, [event() for _ in range(10)])
                    lines += [follower.stdout.readline() for _ in new]
                    said += new
        finally:
            follower.kill()
    assert [json.loads(line)["id"] for line in lines] == [message.id for message in said]
    assert len(list((tmp_path / "events").iterdir())) > 2
