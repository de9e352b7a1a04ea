import numpy as np
import pytest

from edge.frames import Frame
from edge.geometry import Box, Size
from edge.messages import Event
from edge.settings.site import Site
from edge.tracking.zones import Zones

LEFT = [(0, 0), (0.5, 0), (0.5, 1), (0, 1)]
FLOOR = [(0, 0.5), (1, 0.5), (1, 1), (0, 1)]
SIZE = Size(200, 100)


@pytest.mark.parametrize(
    ("box", "names"),
    [
        (Box(10, 10, 20, 30), ["left"]),
        (Box(10, 10, 20, 50), ["left", "floor"]),
        (Box(95, 10, 20, 30), []),
        (Box(190, 80, 40, 40), ["floor"]),
    ],
)
def test_box_is_in_the_zones_where_it_stands(box, names):
    assert Zones(Site(zones={"left": LEFT, "floor": FLOOR})).visited([box], SIZE) == names


@pytest.mark.parametrize("shape", [(100, 200), (48, 30)])
def test_ignored_polygons_may_overlap_and_fit_any_size(shape):
    left = Zones(Site(ignore=[LEFT, FLOOR])).without_ignored(np.full(shape, 255, np.uint8))
    height, width = shape
    assert left[: height // 2, width // 2 + 1 :].all()
    assert not left[height // 2 :].any()
    assert not left[:, : width // 2].any()


@pytest.mark.parametrize(
    ("label", "xs", "zones", "admitted"),
    [("fall", [150, 50], ["left"], True), ("fall", [150], [], False), ("wave", [150], [], True)],
)
def test_label_is_limited_to_its_zones(label, xs, zones, admitted):
    when = dict.fromkeys(["frame", "start_frame", "end_frame"], 0)
    when |= dict.fromkeys(["seconds", "start_seconds", "end_seconds"], 0.0)
    boxes = [(0, x, 10, 20, 30) for x in xs]
    event = Event(label=label, score=1, track="1", boxes=boxes, zones=[], **when)
    site = Site(zones={"left": LEFT}, label_zones={"fall": ["left"]})
    assert Zones(site).admitted([event], Frame(0, 0.0, None, SIZE)) == [event] * admitted
    assert event.zones == zones
