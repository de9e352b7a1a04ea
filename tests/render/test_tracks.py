import numpy as np

from edge.geometry import Box, Size, Track
from edge.render.tracks import colour_of, draw_tracks


def drawn(track, captions=None):
    image = np.zeros((240, 320, 3), np.uint8)
    draw_tracks(image, [track], Size(160, 120), captions)
    return image


def test_box_is_scaled_to_the_image_and_left_hollow():
    image = drawn(Track("7", Box(40, 50, 20, 40)))
    assert tuple(image[140, 80]) == tuple(image[179, 100]) == colour_of("7")
    assert not image[110:170, 85:115].any()


def test_caption_stays_in_the_picture_at_its_corner():
    track = Track("7", Box(150, 0, 10, 40))
    assert drawn(track, {"7": "fall 0.93"})[:12, 270:295].any()
    assert not drawn(track)[:12, 270:295].any()


def test_tracks_numbered_in_a_row_differ_in_colour():
    assert len({colour_of(str(number)) for number in range(1, 8)}) == 7
