from pathlib import Path

UNITS = Path(__file__).parents[2] / "systemd"


def test_each_further_camera_runs_just_as_the_first_does():
    first, further = ((UNITS / name).read_text() for name in ("edge.service", "edge@.service"))
    renamed = further.replace("%i.yaml", "config.yaml").replace(" for %i", "").replace("@%i", "")
    assert renamed == first != further
