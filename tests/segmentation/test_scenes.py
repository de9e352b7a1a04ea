"""What happens in front of real cameras, in generated video."""

import numpy as np
import pytest

from tests import scenery
from tests.garage import door
from tests.scenery import Person, during, light, thing
from tests.segmentation.watching import between, found, stray, walker, watch

FOREVER = 1e9
rates = pytest.mark.parametrize("rate", [5, 30])


def whole(seen):
    return np.array([np.mean(each.mask > 0) for each in seen])


@rates
@pytest.mark.parametrize(
    "change",
    [light(0.5), light(0.85), light(1.35), scenery.infrared],
    ids=["lamp off", "dimmer", "lamp on", "infrared"],
)
def test_new_light_marks_nothing_and_a_walker_is_seen_a_second_later(change, rate):
    person = walker(6.3)
    seen = watch(10, person, during(6, FOREVER, change), rate=rate)
    assert stray(seen, person).max() < 0.002
    assert found(person, between(7, 9.5, seen)) > 0.6  # In infrared, the shirt is as the wall.
    assert {each.view for each in seen} == {"steady"}


@rates
@pytest.mark.parametrize(
    "change",
    [scenery.cloud(4), during(3, FOREVER, scenery.hunting_exposure())],
    ids=["cloud", "hunting exposure"],
)
def test_gradual_light_marks_nothing_and_hides_no_one(change, rate):
    person = walker(8)
    seen = watch(13, person, change, rate=rate)
    assert not whole(between(0, 8, seen)).any()
    assert stray(seen, person).mean() < 0.005
    assert found(person, between(8.7, 11.3, seen)) > 0.8


@rates
@pytest.mark.parametrize("gain", [0.6, 0.87, 1.3])
def test_lamp_does_not_flood_a_held_box(gain, rate):
    person = Person([(2, -15, 100), (4, 80, 100), (9, 80, 100), (11, 175, 100)])
    seen = watch(
        13, person, during(6, FOREVER, light(gain)), rate=rate, hold=lambda time: [(50, 30, 60, 80)]
    )
    assert stray(seen, person).max() < 0.002
    assert found(person, between(4, 10, seen)) > 0.9


@rates
def test_person_who_fills_most_of_the_picture_is_still_an_object(rate):
    close = thing([(3, -130, 0), (4.5, 10, 0)], size=(130, 120), colour=(50, 60, 150))
    seen = watch(9, close, rate=rate)
    assert whole(between(4.5, 9, seen)).min() > 0.75
    assert {each.view for each in seen} == {"steady"}


@rates
def test_garage_door_that_fills_the_view_is_no_lamp_and_no_bump(rate):
    shutter = thing([(3, 0, -110), (8, 0, 0)], size=(160, 110), colour=(60, 80, 90))
    seen = watch(11, shutter, rate=rate)
    assert whole(between(8, 11, seen)).min() > 0.8
    assert {each.view for each in seen} == {"steady"}


@pytest.mark.parametrize("lamp", [0.7, 1.2, 1.4, 1.6])
def test_rolling_door_that_lets_in_daylight_and_switches_a_lamp_is_no_bump(lamp):
    seen = watch(19, door([(4, 0), (6, 1), (12, 1), (14, 0)]), during(4.3, 16, light(lamp)))
    assert {each.view for each in seen} == {"steady"}


def test_colour_that_returns_after_infrared_marks_nothing():
    night = during(0, 10, scenery.infrared)
    assert not whole(between(5, 14, watch(14, thing([(0, 60, 70)]), night))).any()


@rates
@pytest.mark.parametrize(
    "weather",
    [scenery.rain(), scenery.snow(), scenery.grain(9), scenery.key_frame_pulse()],
    ids=["rain", "snow", "night noise", "key frames"],
)
def test_weather_and_noise_mark_next_to_nothing_and_hide_no_one(weather, rate):
    person = walker(8)
    seen = watch(12, person, during(3, FOREVER, weather), rate=rate)
    assert stray(seen, person).mean() < 0.002
    assert found(person, between(8.7, 11.3, seen)) > 0.8


@rates
@pytest.mark.parametrize(
    "restless",
    [scenery.foliage(), scenery.water(), scenery.screen(), scenery.clock],
    ids=["foliage", "water", "screen", "clock"],
)
def test_restless_background_is_learned(restless, rate):
    person = walker(25)
    seen = watch(29, restless, person, rate=rate)
    assert stray(between(15, 29, seen), person).mean() < 0.002
    assert found(person, between(25.7, 28.3, seen)) > 0.8


@rates
def test_someone_in_view_at_the_start_is_seen_within_a_second_and_leaves_no_ghost(rate):
    person = Person([(0, 40, 100), (3, 140, 100)])
    seen = between(0.8, 3, watch(3, person, rate=rate))
    assert found(person, seen) > 0.8
    assert stray(between(1, 3, seen), person).max() < 0.002


@rates
@pytest.mark.parametrize("held", [None, [(20, 60, 60, 50)]], ids=["alone", "held"])
def test_parked_car_that_drives_off_leaves_no_lasting_ghost(held, rate):
    car = thing([(20, 30, 70), (22, 170, 70)], size=(40, 25))
    seen = watch(24, car, rate=rate, hold=lambda time: held)
    assert whole(between(20.6, 21.2, seen)).min() > 0.04
    assert not whole(between(22, 24, seen)).any()


@rates
def test_sleeper_is_seen_from_the_first_movement(rate):
    person = Person([(60, 50, 100), (61, 50, 100), (63, 130, 100)], lean=[(60, 90), (61, 0)])
    seen = watch(63, person, rate=rate)
    assert not whole(between(0, 60, seen)).any()
    assert found(person, between(60.4, 63, seen)) > 0.5
    assert stray(between(62, 63, seen), person).max() < 0.002


def test_person_who_lies_still_for_ten_minutes_in_a_held_box_stays_whole():
    person = Person([(2, -15, 100), (4, 60, 100)], lean=[(4, 0), (5, 90)])
    seen = watch(605, person, rate=5, hold=lambda time: [person.box(min(time, 5))])
    assert found(person, between(5, 605, seen)[::25]) > 0.95


@rates
def test_person_who_stops_for_a_minute_stays_whole_with_no_box_held(rate):
    person = Person([(2, -15, 100), (4, 80, 100)])
    assert found(person, between(4, 64, watch(64, person, rate=rate))[::rate]) > 0.95


def test_furniture_becomes_background_once_it_is_no_longer_held_and_as_soon_at_any_rate():
    def learned_at(rate):
        chair = thing([(2, -30, 70), (4, 60, 70)])
        box = [(60, 70, 30, 20)]
        seen = watch(70, chair, rate=rate, hold=lambda time: box if time < 20 else [])
        return max(each.time for each in seen if each.mask.any())

    slow, fast = learned_at(5), learned_at(30)
    assert 25 < slow < 65
    assert slow == pytest.approx(fast, abs=3)


@rates
def test_dark_clothes_of_the_floors_own_hue_are_not_a_shadow(rate):
    grey = (72, 78, 85)
    person = Person([(3, -15, 118), (7, 175, 118)], shirt=grey, trousers=grey)
    assert found(person, between(3.7, 6.3, watch(7, person, rate=rate))) > 0.85


def test_faint_figure_is_found_in_grey_noisy_night_video():
    grey = (84, 84, 84)
    person = Person([(3, -15, 118), (7, 175, 118)], shirt=grey, trousers=grey)
    seen = watch(7, person, light(0.4), noise=4, convert=lambda image: image[..., 1])
    assert np.mean([found(person, [each]) for each in between(3.7, 6.3, seen)]) > 0.6
    assert stray(seen, person).max() < 0.002


@rates
def test_soft_shadow_beside_a_walker_is_left_out(rate):
    person = walker(3)

    def shadow(image, time):
        x, y = scenery.along(person.path, time)
        rows, columns = np.ogrid[:120, :160]
        depth = np.exp(-(((columns - x - 14) / 22) ** 4) - ((rows - y) / 9) ** 2)
        image[:] = image * (1 - 0.3 * depth[..., None])

    seen = between(3.7, 6.3, watch(7, during(3, FOREVER, shadow), person, rate=rate))
    assert stray(seen, person).max() < 0.002
    assert found(person, seen) > 0.9


@rates
def test_bumped_camera_says_so_marks_nothing_and_learns_the_new_view(rate):
    person = walker(9)
    seen = watch(13, during(5, FOREVER, scenery.bumped()), person, rate=rate)
    assert {each.view for each in between(6, 7.5, seen)} == {"moved"}
    assert {each.view for each in between(8.5, 13, seen)} == {"steady"}
    assert not whole(between(0, 9, seen)).any()
    assert found(person, between(9.7, 12.3, seen)) > 0.9


@rates
def test_covered_camera_says_so_and_remembers_the_scene(rate):
    person = walker(20)
    seen = watch(24, person, during(5, 20, scenery.covered), scenery.clock, rate=rate)
    assert {each.view for each in between(6, 20, seen)} == {"covered"}
    assert {each.view for each in between(20, 24, seen)} == {"steady"}
    assert not whole(between(5, 20, seen)).any()
    assert found(person, between(20.7, 23.3, seen)) > 0.9


def test_five_and_thirty_frames_a_second_give_the_same_masks():
    person = Person([(2, -15, 100), (4, 80, 100), (9, 80, 100), (11, 140, 100)])
    slow, fast = (watch(12, person, scenery.cloud(3), rate=rate) for rate in (5, 30))
    slow, fast = (np.array([each.mask > 0 for each in seen]) for seen in (slow, fast[::6]))
    assert (slow & fast).sum() / (slow | fast).sum() > 0.93
