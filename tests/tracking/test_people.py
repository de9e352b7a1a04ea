"""One person is one track, through the whole pipeline and at any rate."""

import pytest

from edge.pipeline import Pipeline
from edge.settings.tracker import TrackerSettings
from edge.settings.vision import Vision
from tests.scenery import Person, cloud, during, hunting_exposure, infrared, light, room, thing
from tests.tracking.watching import watch

any_rate = pytest.mark.parametrize("rate", [5, 30])
GREEN = (40, 150, 30)
CHANGES = {
    "lamp off": light(0.55),
    "lamp on": light(1.35),
    "infrared": infrared,
    "cloud": cloud(4),
    "exposure": hunting_exposure(),
}


def walker(start=2, **options):
    """Crosses from left to right in six seconds."""
    return Person([(start, -15, 100), (start + 6, 175, 100)], **options)


def scenery_in_front(rows, columns):
    backdrop = room()

    def paint(image, time):
        image[rows, columns] = backdrop[rows, columns]

    return paint


@any_rate
def test_walker_has_one_tight_track_that_ends_when_they_leave(rate):
    person = walker()
    seen = watch(11, person, rate=rate)
    assert seen.confirmed() == {seen.follower(person, 3, 7, overlap=0.65)}
    assert not any(seen.between(9, 11).values())


@any_rate
def test_young_track_is_given_at_once_and_confirmed_within_a_second(rate):
    seen = watch(4, walker(), rate=rate)
    assert [track.confirmed for track in seen.tracks[2.6]] == [False]
    assert [track.confirmed for track in seen.tracks[3.4]] == [True]


@any_rate
def test_walker_in_a_dark_room_is_confirmed_as_soon(rate):
    seen = watch(4, walker(), light(0.12), rate=rate, noise=0.7)
    assert seen.confirmed(0, 3.5)


@any_rate
def test_person_cut_in_two_by_a_rail_is_one_track(rate):
    person = walker()
    seen = watch(9, person, scenery_in_front(slice(72, 80), slice(None)), rate=rate)
    assert seen.confirmed() == {seen.follower(person, 4, 7)}


@any_rate
@pytest.mark.parametrize("width", [5, 36])
def test_person_keeps_their_track_behind_a_pole_or_a_pillar(rate, width):
    person = walker()
    seen = watch(9, person, scenery_in_front(slice(None), slice(70, 70 + width)), rate=rate)
    assert seen.confirmed() == {seen.follower(person, 3, 4.4)} == {seen.follower(person, 6.2, 7)}


@any_rate
@pytest.mark.parametrize("shirt", [GREEN, Person.shirt], ids=["unlike", "dressed alike"])
def test_people_who_cross_keep_their_tracks(rate, shirt):
    near, far = walker(), Person([(2, 175, 92), (8, -15, 92)], height=46, shirt=shirt)
    seen = watch(9, far, near, rate=rate)
    ids = {seen.follower(person, 3, 7, overlap=0.35) for person in (near, far)}
    assert len(ids) == 2
    assert seen.confirmed() == ids


@any_rate
def test_people_who_meet_and_turn_back_keep_their_tracks(rate):
    near = Person([(2, -15, 100), (5, 77, 100), (7, 77, 100), (10, -15, 100)])
    far = Person([(2, 175, 94), (5, 85, 94), (7, 85, 94), (10, 175, 94)], shirt=GREEN)
    seen = watch(10, far, near, rate=rate)
    assert len({seen.follower(person, 3, 9, overlap=0.35) for person in (near, far)}) == 2


@any_rate
def test_people_who_enter_as_one_blob_get_a_track_each_when_they_part(rate):
    first = Person([(2, -10, 100), (4, 60, 100), (7, 140, 100)])
    second = Person([(2, -20, 98), (4, 50, 98), (7, 20, 98)], shirt=GREEN)
    seen = watch(7, second, first, rate=rate)
    assert len({seen.follower(person, 5.4, 7) for person in (first, second)}) == 2


@any_rate
def test_box_follows_a_fall(rate):
    person = Person([(2, -15, 100), (4, 60, 100)], lean=[(5, 0), (5.6, 90)])
    seen = watch(8, person, rate=rate)
    assert seen.confirmed() == {seen.follower(person, 3, 8, overlap=0.6)}


@any_rate
def test_person_who_falls_as_the_video_begins_has_one_track_from_the_start(rate):
    person = Person([(0, 50, 100)], height=70, lean=[(0.2, 0), (1.2, 90)])
    seen = watch(4, person, rate=rate)
    assert seen.confirmed() == {seen.follower(person, 0.6, 4, overlap=0.3)}
    assert seen.confirmed(0, 1.3)
    seen.follower(person, 2, 4, overlap=0.6)


@any_rate
def test_person_hidden_behind_another_for_seconds_keeps_their_track(rate):
    near = Person([(2, -15, 115), (4, 80, 115)], height=100)
    far = Person([(3, 175, 80), (6, 80, 80), (10, 80, 80), (13, 5, 80)], height=30, shirt=GREEN)
    seen = watch(13, far, near, rate=rate)
    assert seen.follower(far, 4, 5) == seen.follower(far, 11.6, 12.6)
    assert len(seen.confirmed()) == 2


@any_rate
def test_person_on_the_floor_keeps_their_track_when_someone_walks_past(rate):
    lying = Person([(2, -15, 90), (4, 60, 90)], lean=[(5, 0), (6, 90)])
    passer = walker(start=10, shirt=GREEN, trousers=(60, 60, 60))
    seen = watch(20, lying, passer, rate=rate)
    assert seen.follower(lying, 3, 11) == seen.follower(lying, 16, 20)
    assert len(seen.confirmed()) == 2


@pytest.mark.parametrize(("lean", "rate"), [(0, 5), (90, 5), (90, 30)])
def test_person_who_keeps_still_for_ten_minutes_keeps_their_track(lean, rate):
    path = [(2, -15, 100), (4, 60, 100), (610, 60, 100), (614, 175, 100)]
    person = Person(path, lean=[(5, 0), (6, lean), (608, lean), (609, 0)])
    seen = watch(620, person, rate=rate)
    assert seen.confirmed() == {seen.follower(person, 3, 612)}
    assert [message.phase for message in seen.motion] == ["start", "end"] * 2
    assert not any(seen.between(617, 620).values())


@any_rate
@pytest.mark.parametrize("change", CHANGES)
def test_person_on_the_floor_keeps_their_track_when_the_light_changes(rate, change):
    person = Person([(0.5, -15, 100), (2, 60, 100)], lean=[(2, 0), (2.6, 90)])
    seen = watch(25, person, during(7, 25, CHANGES[change]), rate=rate)
    assert seen.confirmed() == {seen.follower(person, 9, 25)}
    assert len(seen.motion) == 2


def test_standing_person_keeps_their_track_when_a_lamp_is_switched():
    person = Person([(2, -15, 100), (4, 60, 100)])
    seen = watch(30, person, during(15, 30, light(0.65)), rate=5)
    assert seen.confirmed() == {seen.follower(person, 17, 30)}
    assert len(seen.motion) == 2


@any_rate
@pytest.mark.parametrize("change", CHANGES)
def test_person_who_enters_a_second_after_the_light_changes_is_seen(rate, change):
    person = walker(start=5)
    seen = watch(11, person, during(4, 11, CHANGES[change]), rate=rate)
    assert seen.confirmed() == {seen.follower(person, 6.4, 10)}
    assert seen.motion[0].start_seconds > 5


@any_rate
def test_person_who_fills_most_of_the_frame_is_still_an_object(rate):
    seen = watch(8, thing([(2, -130, 0), (5, 10, 0)], size=(125, 120)), rate=rate)
    [track] = seen.tracks[7.0]
    assert track.confirmed
    assert track.box.w == pytest.approx(125, abs=8)
    assert not seen.health


def test_moved_furniture_is_background_after_a_quarter_of_an_hour():
    seen = watch(990, thing([(10, 20, 80), (14, 110, 80)]), rate=5)
    [chair] = seen.tracks[890.0]
    assert chair.box.x == pytest.approx(110, abs=3)
    assert not any(seen.between(980, 990).values())
    assert len(seen.motion) == 2


@any_rate
def test_hold_time_is_in_seconds(rate):
    pipeline = Pipeline(vision=Vision(tracker=TrackerSettings(hold_seconds=20)))
    seen = watch(90, thing([(2, -40, 80), (6, 110, 80)]), pipeline=pipeline, rate=rate)
    assert all(seen.between(3, 26).values())
    assert not any(seen.between(85, 90).values())


@any_rate
def test_car_that_parks_keeps_its_track_while_the_ghost_of_one_that_left_fades(rate):
    leaving = thing([(3, 10, 20), (6, 170, 20)], size=(40, 20))
    parking = thing([(3, -50, 80), (6, 90, 80)], size=(40, 20))
    seen = watch(60, leaving, parking, rate=rate)
    for [track] in seen.between(12, 60).values():
        assert track.box == pytest.approx((90, 80, 40, 20), abs=4)


@any_rate
@pytest.mark.parametrize(
    "leaver",
    [Person([(3, 60, 100), (6, 175, 100)]), thing([(3, 40, 70), (6, 170, 70)], size=(50, 26))],
    ids=["person", "car"],
)
def test_what_was_in_view_from_the_start_leaves_no_ghost(rate, leaver):
    seen = watch(14, leaver, rate=rate)
    assert len(seen.confirmed()) == 1
    assert not any(seen.between(11, 14).values())


@any_rate
def test_sleeper_has_a_track_from_their_first_movement(rate):
    """They have lain under the blanket since the video began, so both are background."""
    person = Person([(32, 60, 100), (35, 150, 100)], lean=[(30, 90), (32, 0)])
    blanket = thing([(0, 54, 90)], size=(46, 18), colour=(170, 110, 60))
    seen = watch(35, person, blanket, rate=rate)
    assert not any(seen.between(0, 30).values())
    assert seen.confirmed() == {seen.follower(person, 30.4, 35, overlap=0.15)}
    assert seen.motion[0].start_seconds == pytest.approx(30.3, abs=0.35)
    seen.follower(person, 33.5, 35, overlap=0.6)


def test_person_who_slept_past_the_hold_time_gets_a_track_again():
    path = [(2, -15, 100), (4, 60, 100), (1202, 60, 100), (1205, 150, 100)]
    person = Person(path, lean=[(5, 0), (6, 90), (1200, 90), (1202, 0)])
    seen = watch(1205, person, rate=3)
    assert not any(seen.between(1100, 1200).values())
    assert seen.follower(person, 1200.6, 1205, overlap=0.15) in seen.confirmed(1200, 1203)
    seen.follower(person, 1203.5, 1205, overlap=0.6)
