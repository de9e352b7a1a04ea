import re

from tests.device.running import DEMO_BUNDLE


def test_bench_needs_no_video_and_shows_every_stage(edge_command):
    shown = edge_command("bench", "--bundle", DEMO_BUNDLE).stdout
    stages = dict(re.findall(r"(\w+) +([\d.]+) ms", shown))
    assert list(stages) == ["decode", "scale", "segment", "track", "detect", "all"]
    assert all(float(spent) > 0 for spent in stages.values())
    assert re.search(r"Holds \d+ frames a second, and needs 15.0.\nMemory: \d+ MB private", shown)


def test_a_missing_video_gets_one_line(edge_command):
    done = edge_command("bench", "gone.mp4")
    assert (done.returncode, done.stderr) == (1, "edge: gone.mp4: no such video\n")
