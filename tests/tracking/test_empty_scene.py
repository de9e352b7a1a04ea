"""What is not an object gives no track and no motion."""

import pytest

from benchmarks.empty_hour import false_motion, spells
from tests import scenery
from tests.tracking.watching import watch

LASTING = {
    "foliage": scenery.foliage(),
    "water": scenery.water(),
    "screen": scenery.screen(),
    "clock": scenery.clock,
    "key frames": scenery.key_frame_pulse(),
}


@pytest.mark.parametrize("rate", [5, 30])
@pytest.mark.parametrize("name", spells(0, 0))
def test_passing_disturbance_gives_no_track(name, rate):
    seen = watch(16, scenery.during(4, 12, spells(4, seed=1)[name]), rate=rate)
    assert not seen.confirmed()
    assert not seen.motion


@pytest.mark.parametrize("rate", [5, 30])
@pytest.mark.parametrize("name", LASTING)
def test_restless_background_gives_no_track(name, rate):
    assert not watch(15, LASTING[name], rate=rate).confirmed()


def test_minutes_of_every_disturbance_together_give_no_motion():
    assert not list(false_motion(260, rate=10, seed=1))


@pytest.mark.parametrize("weather", [scenery.rain, scenery.snow])
def test_person_is_followed_through_weather(weather):
    person = scenery.Person([(4, -15, 100), (10, 175, 100)])
    seen = watch(10, person, weather())
    assert seen.confirmed() == {seen.follower(person, 5.5, 9, overlap=0.35)}
