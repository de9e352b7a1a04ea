"""The tracker alone, on masks that are drawn and so exact."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.frames import Frame, Picture
from edge.geometry import Box
from edge.settings.tracker import TrackerSettings
from edge.tracking import pieces
from edge.tracking.blobs import find_blobs
from edge.tracking.tracker import Tracker
from tests.scenery import Person, during, frames, thing

GREEN = (40, 150, 30)


def follow(seconds, *objects, spoil=lambda mask, time: None, **options):
    """The tracks at each time."""
    tracker, tracks = Tracker(TrackerSettings()), {}
    for frame in frames(seconds, *objects, **options):
        image = np.zeros((120, 160, 3), np.uint8)
        for paint in objects:
            paint(image, frame.time)
        mask = image.any(axis=2).astype(np.uint8) * 255
        spoil(mask, frame.time)
        tracks[frame.time] = tracker.update(mask, frame)
    return tracks


def frame_of(mask, number):
    grey = np.full((mask.shape[0] // 2, mask.shape[1] // 2), 128, np.uint8)
    picture = Picture(mask, grey, grey)
    return Frame(number, number / 10, picture, picture.size)


def test_people_side_by_side_in_one_blob_get_a_track_each():
    left = Person([(0, 10, 100), (4, 110, 100)])
    right = Person([(0, 23, 100), (4, 123, 100)], shirt=GREEN)
    assert len(find_blobs(left.mask(3) | right.mask(3), 1, 9)) == 1
    tracks = sorted(follow(4, left, right)[3.0], key=lambda track: track.box.x)
    assert len(tracks) == 2
    assert tracks[0].box.overlap(left.box(3)) > 0.6
    assert tracks[1].box.overlap(right.box(3)) > 0.6


@pytest.mark.parametrize("lean", range(0, 91, 15))
def test_one_person_is_never_parted(lean):
    person = Person([(0, 20, 110), (1, 60, 110)], height=90, lean=[(0, lean)])
    for time in np.linspace(0, 1, 12):
        [blob] = find_blobs(person.mask(time), 1, 9)
        assert not blob.notch


@given(st.floats(0, 1), st.integers(0, 180))
def test_area_from_the_outline_is_that_of_the_pixels(time, lean):
    mask = Person([(0, 70, 60), (1, 90, 60)], lean=[(0, lean)]).mask(time)
    [blob] = find_blobs(mask, 1, 9)
    assert blob.area == pytest.approx(np.count_nonzero(blob.silhouette()), rel=0.08)


def test_box_leaves_out_the_tip_of_a_shadow():
    mask = np.zeros((120, 160), np.uint8)
    mask[20:100, 50:70] = mask[99, 70:85] = 255
    [blob] = find_blobs(mask, 1, 9)
    assert (blob.box, blob.tight) == (Box(50, 20, 35, 80), Box(50, 20, 20, 80))


def test_vehicles_that_come_as_one_blob_are_parted_when_one_draws_ahead():
    ahead = thing([(0, 25, 40), (4, 112, 40)], size=(30, 16))
    behind = thing([(0, 0, 56), (1, 22, 56), (4, 80, 60)], size=(30, 16), colour=(160, 60, 40))
    tracks = follow(4, ahead, behind)
    assert len(tracks[0.8]) == 1
    assert [track.box.w for track in tracks[3.8]] == pytest.approx([30, 30], abs=2)


def test_box_follows_a_lunge_across_another_person():
    front = Person([(0, 10, 104), (2, 62, 104)], lean=[(3, 0), (3.5, 50)])
    behind = Person([(0, 150, 96), (2, 86, 96)], shirt=GREEN, trousers=(60, 60, 60))
    tracks = follow(4.2, behind, front)[4.0]
    for person in (front, behind):
        assert max(track.box.overlap(person.box(4)) for track in tracks) > 0.7


def test_box_is_steadier_than_a_wavering_mask():
    person = Person([(0, 10, 110), (2, 60, 110)], height=90)

    def waver(mask, time):
        if round(time * 15) % 2:
            mask |= np.roll(mask, 1, axis=1)

    widths = [t[0].box.w for time, t in follow(5, person, spoil=waver).items() if time > 4]
    assert np.ptp(widths) < 0.6


def test_hidden_track_is_marked_and_ends_after_two_seconds():
    tracks = follow(5, during(0, 2, Person([(0, 10, 100), (2, 40, 100)])))
    assert [(track.id, track.seen) for track in tracks[3.0]] == [("1", False)]
    assert tracks[4.2] == []


def test_thing_that_is_picked_up_becomes_part_of_its_carrier():
    bag = thing([(0, 5, 75), (2, 70, 75), (4, 70, 75), (8, 10, 75)], size=(12, 14))
    person = Person([(2, 175, 105), (4, 76, 105), (8, 16, 105)], height=60)
    tracks = follow(8, person, bag)
    assert [track.confirmed for track in tracks[4.0]] == [True, True]
    [carrier] = tracks[7.0]
    assert carrier.box.overlap(person.box(7)) > 0.7


def test_clutter_that_someone_walks_through_is_neither_taken_along_nor_confirmed():
    person = Person([(2, -15, 100), (8, 175, 100)])
    tracks = follow(7, thing([(0, 60, 70)], size=(40, 14)), person)
    assert {track.id for each in tracks.values() for track in each if track.confirmed} == {"2"}
    assert all(tracks[time][1].box.overlap(person.box(time)) > 0.5 for time in (4.6, 5.0, 6.0))


def test_two_patches_that_prove_to_be_one_person_become_one_confirmed_track():
    person = Person([(2, 40, 110), (6, 140, 110)], height=90)

    def only_head_and_feet(mask, time):
        mask[45:85] *= time > 2

    [track] = follow(4, person, spoil=only_head_and_feet)[3.6]
    assert track.confirmed
    assert track.box.overlap(person.box(3.6)) > 0.7


def test_flakes_as_large_as_objects_are_not_confirmed_but_a_walker_among_them_is():
    rng, person = np.random.default_rng(0), Person([(3, -15, 100), (9, 175, 100)])
    flakes = [
        thing([(start, x, -5), (start + 3, x + 10, 125)], size=(5, 5))
        for start, x in rng.uniform((-3, 0), (8, 150), (50, 2))
    ]
    for objects, expected in [(flakes[20:21], 1), (flakes, 0), ([*flakes, person], 1)]:
        tracks = follow(8, *objects).values()
        assert len({track.id for each in tracks for track in each if track.confirmed}) == expected


def test_person_gets_a_track_when_clutter_has_taken_them_all():
    def litter(mask, time):
        mask[:40] = np.tile(np.pad(np.full((5, 5), 255), (0, 5)), (4, 16))

    person = Person([(1, -15, 110), (7, 175, 110)])
    tracks = follow(4, person, spoil=litter)[3.0]
    assert len(tracks) == TrackerSettings().max_tracks
    assert [track.box.overlap(person.box(3)) > 0.6 for track in tracks if track.confirmed] == [True]


def test_flood_of_blobs_is_cut_to_the_stated_number(monkeypatch):
    settings, counts, share = TrackerSettings(min_area=1e-5), [], pieces._share
    monkeypatch.setattr(pieces, "_share", lambda *given: counts.append(1) or share(*given))
    tracker, rng = Tracker(settings), np.random.default_rng(0)
    for number in range(20):
        counts.clear()
        mask = np.kron(rng.random((120, 160)) < 0.2, np.full((3, 3), 255)).astype(np.uint8)
        tracks = tracker.update(mask, frame_of(mask, number))
        assert len(tracks) <= settings.max_tracks
        assert len(counts) == 2 * settings.max_tracks
    assert tracks


MOVER = st.tuples(*[st.integers(-10, 60)] * 2, *[st.integers(1, 70)] * 2, *[st.integers(-6, 6)] * 2)


@given(st.lists(MOVER, max_size=6), st.integers(0, 99))
def test_any_masks_give_unique_ids_and_boxes_inside_the_picture(movers, seed):
    tracker, rng = Tracker(TrackerSettings()), np.random.default_rng(seed)
    ended, alive = set(), set()
    for number in range(30):
        mask = np.zeros((48, 64), np.uint8)
        for x, y, w, h, across, down in movers:
            left, top = x + across * number, y + down * number
            if rng.random() < 0.85:
                mask[max(top, 0) : max(top + h, 0), max(left, 0) : max(left + w, 0)] = 255
        tracks = tracker.update(mask, frame_of(mask, number))
        ids = {track.id for track in tracks}
        assert len(ids) == len(tracks)
        assert not ids & ended
        ended, alive = ended | (alive - ids), ids
        for track in tracks:
            assert 0 < track.box.area == pytest.approx(track.box.shared_area(Box(0, 0, 64, 48)))


def test_first_frame_loads_every_kernel_that_a_crowd_will_need():
    program = """
from edge.tracking import appearance, blobs, division, movement
from tests.tracking.test_tracker import Person, follow
def loaded():
    values = [v for each in (appearance, blobs, division, movement) for v in vars(each).values()]
    return [len(value.signatures) for value in values if hasattr(value, "signatures")]
follow(0.1)
first = loaded()
follow(4, Person([(0, 10, 100), (4, 150, 100)]), Person([(0, 150, 96), (4, 10, 96)]))
assert any(first) and loaded() == first
"""
    subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[2], check=True)
