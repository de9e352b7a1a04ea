"""One person is one track, through the whole pipeline and at any rate."""

import pytest

from tests.scenery import Person, during, infrared, light, room, thing
from tests.tracking.watching import watch

any_rate = pytest.mark.parametrize("rate", [5, 30])
GREEN = (40, 150, 30)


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


@pytest.mark.parametrize("lean", [0, 90], ids=["standing", "lying"])
def test_person_who_keeps_still_for_ten_minutes_keeps_their_track(lean):
    path = [(2, -15, 100), (4, 60, 100), (610, 60, 100), (614, 175, 100)]
    person = Person(path, lean=[(5, 0), (6, lean), (608, lean), (609, 0)])
    seen = watch(620, person, rate=3)
    assert seen.confirmed() == {seen.follower(person, 3, 612)}
    assert [message.phase for message in seen.motion] == ["start", "end"] * 2
    assert not any(seen.between(617, 620).values())


def test_still_person_keeps_their_track_when_a_lamp_is_switched():
    person = Person([(2, -15, 100), (4, 60, 100)])
    seen = watch(30, person, during(15, 30, light(0.65)), rate=5)
    assert seen.confirmed() == {seen.follower(person, 17, 30)}
    assert len(seen.motion) == 2


@any_rate
@pytest.mark.parametrize("change", [light(0.55), light(1.35), infrared], ids=["off", "on", "IR"])
def test_person_who_enters_a_second_after_the_light_changes_is_seen(rate, change):
    person = walker(start=5)
    seen = watch(11, person, during(4, 11, change), rate=rate)
    assert seen.confirmed() == {seen.follower(person, 6.4, 10)}
    assert seen.motion[0].start_seconds > 5


def test_person_who_fills_most_of_the_frame_is_still_an_object():
    seen = watch(8, thing([(2, -130, 0), (5, 10, 0)], size=(125, 120)))
    [track] = seen.tracks[7.0]
    assert track.confirmed
    assert track.box.w == pytest.approx(125, abs=8)
    assert not seen.health


def test_moved_furniture_is_background_after_a_quarter_of_an_hour():
    seen = watch(990, thing([(10, 20, 80), (14, 110, 80)]), rate=2)
    [chair] = seen.tracks[890.0]
    assert chair.box.x == pytest.approx(110, abs=3)
    assert not any(seen.between(980, 990).values())
    assert len(seen.motion) == 2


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


def test_sleeper_has_a_track_from_their_first_movement():
    path = [(2, -15, 100), (4, 60, 100), (1202, 60, 100), (1205, 150, 100)]
    person = Person(path, lean=[(5, 0), (6, 90), (1200, 90), (1202, 0)])
    seen = watch(1205, person, rate=3)
    assert not any(seen.between(1100, 1200).values())
    assert seen.follower(person, 1200.6, 1205, overlap=0.15) in seen.confirmed(1200, 1203)
    seen.follower(person, 1203.5, 1205, overlap=0.6)
