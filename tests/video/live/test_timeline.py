import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.video.live.timeline import MOST_EARLY, MOST_LATE, Timeline


def placed(stamps, arrivals):
    return np.array(list(map(Timeline().place, stamps, arrivals)))


def test_network_jitter_and_a_hiccup_leave_the_cameras_intervals():
    stamps = np.arange(500) / 25
    arrivals = stamps + np.random.default_rng(0).uniform(0, 0.03, 500)
    arrivals[100:175] = arrivals[175]
    assert np.diff(placed(stamps + 9000, arrivals)) == pytest.approx(0.04, rel=0.03)


@pytest.mark.parametrize("speed", [0.4, 0.9999, 1.0001, 3.0])
def test_wrong_camera_clock_is_held_to_the_devices(speed):
    arrivals = np.arange(100_000) / 5
    late = arrivals - placed(arrivals * speed, arrivals)
    assert late.min() >= -MOST_EARLY and late.max() <= MOST_LATE
    assert abs(speed - 1) > 0.01 or np.abs(late).max() < 0.01


@given(st.lists(st.tuples(st.none() | st.floats(-1e9, 1e9), st.floats(0, 10)), min_size=2))
def test_time_grows_whatever_the_stamps(shots):
    stamps, waits = zip(*shots, strict=True)
    assert (np.diff(placed(stamps, np.cumsum(waits))) > 0).all()
