from edge.frames import Frame, Picture
from edge.geometry import Box, Size, Track
from edge.tracking.mot import mot_rows
from tests.scenery import room

BOX = Box(0, 10, 20, 30)
YOUNG, SURE, HIDDEN = Track("1", BOX, confirmed=False), Track("1", BOX), Track("1", BOX, seen=False)


def rows(*tracks):
    picture = Picture.from_bgr(room())
    frames = (Frame(number, number / 2, picture, Size(320, 240)) for number in range(len(tracks)))
    return list(mot_rows((frame, [track]) for frame, track in zip(frames, tracks, strict=True)))


def test_rows_count_the_source_frames_and_pixels_from_one():
    assert rows(SURE) == ["1,1,1.0,21.0,40.0,60.0,1,-1,-1,-1"]


def test_track_is_listed_from_its_first_sighting_to_its_last():
    listed = [row.split(",") for row in rows(YOUNG, SURE, HIDDEN, SURE, HIDDEN)]
    assert [(row[0], row[6]) for row in listed] == [("1", "1"), ("2", "1"), ("3", "0"), ("4", "1")]


def test_track_that_is_never_confirmed_is_left_out():
    assert rows(*[YOUNG] * 20) == []
