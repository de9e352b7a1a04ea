from datetime import datetime

from edge.device.clock import FrameClock
from tests.device.running import event


def test_durations_stay_right_when_the_clock_jumps_during_an_event(set_clock):
    set_clock("1970-01-01T00:00")
    clock, message = FrameClock(), event(frame=30)
    clock.advance(0, 0.0)
    set_clock("2030-01-31T12:00")
    clock.advance(30, 2.0)
    clock.stamp(message)
    start, end = (datetime.fromisoformat(at[:-1]) for at in (message.start_time, message.end_time))
    assert abs((end - start).total_seconds() - 2) < 0.002
    assert message.time.startswith("2030-01-31T12:0")


def test_time_spent_starting_does_not_backdate_messages(set_clock):
    set_clock("2030-01-31T11:59:59.500")
    clock, message = FrameClock(), event(frame=0)
    set_clock("2030-01-31T12:00:00.000")
    clock.advance(0, 0.0)
    clock.stamp(message)
    assert message.time >= "2030-01-31T12"
