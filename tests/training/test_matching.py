from pathlib import Path

import pytest

from edge.training.matching import Interval, Tally, outside, table, tally

VIDEO = Path("a.mp4")


def wave(start, end, **others):
    return Interval(VIDEO, "wave", start, end)._replace(**others)


def test_both_ends_belong_to_an_interval():
    assert wave(0, 9).overlap(wave(5, 14)) == pytest.approx(5 / 15)
    assert wave(0, 9).overlap(wave(10, 19)) == 0


def test_one_true_event_is_found_only_once():
    assert tally([wave(0, 9), wave(1, 10)], [wave(0, 9)]) == Tally(hits=1, found=2, true=1)


@pytest.mark.parametrize("other", [{"label": "kick"}, {"video": Path("b.mp4")}, {"track": "2"}])
def test_label_video_and_track_must_be_right(other):
    assert tally([wave(0, 9, **other)], [wave(0, 9, track="1")]).hits == 0


def test_what_is_found_in_ignored_time_does_not_count():
    assert outside([wave(0, 9), wave(20, 29)], {VIDEO: [(18, 40)]}) == [wave(0, 9)]


def test_the_table_has_false_events_an_hour():
    _, row, total = table([wave(0, 9), wave(50, 59)], [wave(0, 9)], seconds=1800)
    assert row == ["wave", "1", "2", "0.50", "1.00", "0.67", "2.0"]
    assert total[1:] == row[1:]
