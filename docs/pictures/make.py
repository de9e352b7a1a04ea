"""Makes the tutorial's pictures, by following its steps 5, 6 and 9 on generated video.

Needs `chromium`. Run it from the repository's root: python -m docs.pictures.make
"""

import os
import shutil
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

import cv2
from playwright.sync_api import expect, sync_playwright

from edge.bundle import Bundle
from edge.demo.scene import Scene
from edge.training.labelling.app import serving
from edge.video.file import VideoFile
from tests.training.labelling.hands import Hands

HERE = Path(__file__).parent.absolute()
SIZE = (640, 360)
FOLDER = Path("drawers")


def opening(scene, drawer):
    return next(e for e in scene.events if (e.label, e.drawer) == ("open", drawer))


def edge(line):
    subprocess.run(
        [sys.executable, "-m", "edge", *line.split()], check=True, stdout=subprocess.DEVNULL
    )


def label(page, scene):
    with serving(FOLDER) as address:
        hands = Hands(page, address, SIZE)
        for name, box in scene.regions.items():
            hands.draw_region(box, name)
        hands.name_label("open")
        hands.name_label("close")
        for name, first, last, drawer in scene.events:
            key = "1" if name == "open" else "2"
            hands.mark(first, last, key=key, point=scene.regions[drawer].centre)
        hands.press("r", "Home")
        page.locator("#events li", has_text="top").first.click(position={"x": 30, "y": 15})
        hands.seek(opening(scene, "top").end_frame - 2)
        hands.wait_for_survey()
        hands.settle()
        page.screenshot(path=HERE / "label.jpg", quality=70)


def correct(page):
    with serving(FOLDER, Bundle.load("drawers.edge")) as address:
        hands = Hands(page, address, SIZE)
        hands.wait_for_survey()
        hands.press("ArrowDown", "a")
        hands.settle()
        expect(page.locator("#play")).to_contain_text("Play")
        page.screenshot(path=HERE / "proposals.jpg", quality=70)


def main(page):
    FOLDER.mkdir()
    first, second = Scene(3, drawers=10, strolls=3, size=SIZE), Scene(5, drawers=3, size=(960, 540))
    shutil.copy(first.write("first.mp4").video, FOLDER / "monday.mp4")
    label(page, first)
    edge("train drawers/labels.csv -o drawers.edge")

    shutil.copy(second.write("second.mp4").video, FOLDER / "tuesday.mp4")
    edge("detect second.mp4 --bundle drawers.edge --render seen.mp4")
    seen = next(islice(VideoFile("seen.mp4"), opening(second, "bottom").end_frame - 4, None))
    cv2.imwrite(str(HERE / "detection.jpg"), seen.bgr(), [cv2.IMWRITE_JPEG_QUALITY, 88])
    correct(page)


if __name__ == "__main__":
    expect.set_options(timeout=120_000)
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        os.chdir(scratch)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        main(browser.new_page(viewport={"width": 1200, "height": 760}))
