import shutil
from contextlib import ExitStack

import numpy as np
import pytest
import yaml
from playwright.sync_api import expect

import edge
from edge.demo.scene import Scene
from edge.geometry import Box
from edge.tables.regions import read_regions
from edge.training.labelling.app import serving
from edge.training.labels import read_labels
from edge.video.writer import VideoWriter
from tests.training.labelling.hands import Hands

LAST = 119
MOVING = [*range(30, 45), *range(80, 95)]


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """A square that crosses the picture in two goes, to x = 10 × the frames it has moved."""
    path = tmp_path_factory.mktemp("clip") / "a.mp4"
    with VideoWriter(path, 10) as writer:
        for frame in range(LAST + 1):
            image, x = np.zeros((180, 320), np.uint8), 10 * sum(m <= frame for m in MOVING)
            image[70:110, x : x + 10] = 255
            writer.write(image, frame / 10)
    return path


@pytest.fixture
def folder(tmp_path, clip):
    shutil.copy(clip, tmp_path)
    return tmp_path


@pytest.fixture
def sit_down(page):
    with ExitStack() as servers:
        yield lambda *arguments: Hands(page, servers.enter_context(serving(*arguments)))
        page.goto("about:blank")


def saved(hands, folder):
    hands.settle()
    labels = read_labels(folder)
    ignored = {video.name: spans for video, spans in labels.ignored.items()}
    return [example[1:6] for example in labels.examples], ignored


def square_on_screen(page):
    return page.locator("#picture").evaluate(
        """(canvas) => {
          const { width, height } = canvas;
          const row = canvas.getContext("2d").getImageData(0, height / 2, width, 1).data;
          const x = row.findIndex((level, index) => index % 4 === 1 && level > 128) / 4;
          return Math.round(((x - width / 2) / Math.min(width / 320, height / 180) + 160) / 10);
        }"""
    )


def test_keys_step_by_exact_frames_and_jump_to_motion(sit_down, folder, page):
    hands = sit_down(folder)
    hands.wait_for_survey()
    for key, frame, moved in [
        ("ArrowDown", 30, 1),
        ("ArrowRight", 31, 2),
        ("ArrowDown", 80, 16),
        ("Shift+ArrowRight", 90, 26),
        ("ArrowLeft", 89, 25),
        ("ArrowUp", 80, 16),
    ]:
        hands.press(key)
        hands.sees(frame)
        assert square_on_screen(page) == moved


def test_what_was_not_reviewed_is_saved_as_ignore(sit_down, folder):
    hands = sit_down(folder)
    hands.name_label("go")
    hands.press("Shift+ArrowRight")
    hands.seek(100)
    hands.press("Space")
    hands.sees(LAST)
    assert not (folder / "labels.csv").exists()

    hands.mark(30, 44, point=(20, 90))
    event = ("go", 30, 44, None, (20, 90))
    assert saved(hands, folder) == ([event], {"a.mp4": [(11, 29), (45, LAST)]})

    hands.mark(80, 94, key="0")
    hands.page.reload()
    hands.sees(0)
    hands.press("r")
    assert saved(hands, folder) == ([event], {"a.mp4": [(80, 94)]})


def test_events_are_adjusted_removed_and_brought_back(sit_down, folder, page):
    hands = sit_down(folder)
    hands.name_label("go")
    hands.mark(30, 44)
    hands.seek(28)
    hands.press("Shift+S")
    hands.settle()
    line = page.locator("#detail").bounding_box()
    page.mouse.move(line["x"] + line["width"] * 45 / 120 - 1, line["y"] + 30)
    page.mouse.down()
    page.mouse.move(line["x"] + line["width"] * 50.5 / 120, line["y"] + 30)
    page.mouse.up()
    adjusted = [("go", 28, 50, None, None)]
    assert saved(hands, folder)[0] == adjusted
    hands.press("Delete")
    assert saved(hands, folder)[0] == []
    hands.press("Control+z", "Control+z", "Control+Shift+z")
    assert saved(hands, folder)[0] == adjusted


def test_regions_zones_and_masks_are_drawn(sit_down, folder, page):
    hands = sit_down(folder)
    hands.draw_region(Box(10, 20, 50, 40), "left")
    hands.draw_region(Box(60, 20, 50, 40), "right")
    hands.name_label("go")
    hands.mark(30, 44, point=(80, 40))
    page.locator("#shapes input").last.fill("door")
    hands.press("Enter")
    hands.tool("Region")
    hands.click(80, 40)
    hands.drag((110, 60), (120, 80))
    for tool in ("Mask", "Zone"):
        hands.tool(tool)
        for corner in [(32, 18), (160, 18), (160, 90)]:
            hands.click(*corner)
        hands.press("Enter")
    hands.name_shape("porch")

    assert saved(hands, folder)[0] == [("go", 30, 44, "door", None)]
    regions = read_regions(folder / "regions.csv").shared
    assert regions == {"left": (10, 20, 50, 40), "door": (60, 20, 60, 60)}
    site = yaml.safe_load((folder / "zones.yaml").read_text())
    triangle = [(0.1, 0.1), (0.5, 0.1), (0.5, 0.5)]
    assert np.allclose([site["zones"]["porch"], *site["ignore"]], triangle, atol=0.005)


def test_names_stay_text(sit_down, folder, page):
    (folder / "a.mp4").rename(folder / "=a & #1 %20.mp4")
    hands, name = sit_down(folder), "=<img src=x>"
    hands.name_label(name)
    hands.mark(3, 9)
    assert saved(hands, folder)[0][0][0] == name
    assert f"'=a & #1 %20.mp4,'{name}" in (folder / "labels.csv").read_text()
    expect(page.locator("#labels")).to_contain_text(name)


def test_a_failed_save_is_shown_and_tried_again(sit_down, folder, page):
    hands, obstacle = sit_down(folder), folder / ".partial-labels.csv"
    obstacle.mkdir()
    hands.press("r")
    hands.settle("Not saved")
    obstacle.rmdir()
    assert saved(hands, folder) == ([], {"a.mp4": []})


def test_a_broken_video_is_named_and_can_be_passed(sit_down, folder, page):
    (folder / "b.mp4").write_text("not a video")
    hands = sit_down(folder)
    hands.press("n")
    expect(page.locator("#problem")).to_contain_text("b.mp4: not a video")
    hands.press("p")
    expect(page.locator("#problem")).to_be_hidden()


def test_from_an_unlabelled_video_to_a_bundle_whose_proposals_are_judged(
    sit_down, tmp_path, tmp_path_factory, edge_command, page
):
    scene, second = Scene(1, drawers=5), Scene(2, drawers=2)
    first_folder, second_folder = tmp_path, tmp_path_factory.mktemp("second")
    for each, place in [(scene, first_folder), (second, second_folder)]:
        video = each.write(tmp_path_factory.mktemp("truth") / "room.mp4").video
        shutil.copy(video, place)

    hands = sit_down(first_folder)
    for box in scene.regions.values():
        hands.draw_region(box)
    hands.name_label("open")
    hands.name_label("close")
    for label, first, last, drawer in scene.events:
        key = "1" if label == "open" else "2"
        hands.mark(first, last, key=key, point=scene.regions[drawer].centre)
    hands.press("r")
    hands.settle()
    assert len(scene.events) == 10
    assert hands.effort < 50

    bundle = tmp_path / "room.edge"
    trained = edge_command("train", first_folder / "labels.csv", "-o", bundle)
    assert trained.returncode == 0, trained.stderr

    hands = sit_down(second_folder, edge.Bundle.load(bundle))
    hands.wait_for_survey()
    expect(page.locator("#proposals li")).to_have_count(4)
    hands.press("ArrowDown", "x", "a", "a", "a")
    expect(page.locator("#proposals li")).to_have_count(0)
    accepted, ignored = saved(hands, second_folder)
    names = dict(
        zip(scene.regions, read_regions(second_folder / "regions.csv").shared, strict=True)
    )
    for (label, first, last, track, _), true in zip(accepted, second.events[1:], strict=True):
        assert (label, track) == (true.label, names[true.drawer])
        assert first < true.end_frame
        assert last > true.start_frame
    rejected = (second.events[0].start_frame + second.events[0].end_frame) // 2
    assert not any(first <= rejected <= last for first, last in ignored["room.mp4"])

    hands.press("Control+z", "r")
    expect(page.locator("#hint")).to_contain_text("rejected every proposal left")
    assert saved(hands, second_folder) == (accepted[:-1], {"room.mp4": []})
