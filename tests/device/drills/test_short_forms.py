"""scripts/faults and scripts/soak, cut short. Each asserts as it goes."""

from tests.device.drills import faults, soak


def test_no_message_is_lost_or_torn_by_kills_and_faults(tmp_path):
    counts = faults.run(tmp_path, kills=3)
    assert counts["kill -9"] == 3 and counts["of which late"] > 0


def test_memory_and_open_files_stay_flat(tmp_path, capsys):
    soak.run(tmp_path, hours=0.06)
    assert "quarter 4" in capsys.readouterr().out
