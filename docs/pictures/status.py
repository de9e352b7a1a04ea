"""Makes the picture of the status page, on generated video: python -m docs.pictures.status"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from edge.demo.scene import Scene
from edge.device.config import StatusSettings
from tests.device.running import DEMO_BUNDLE, configured, in_thread
from tests.servers import free_port

with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
    scene = Scene(2, waves=1, falls=1, drawers=1, strolls=1, size=(640, 360))
    config = configured(
        Path(scratch, "state"),
        source=scene.write(Path(scratch, "room.mp4")).video,
        speed=1,
        bundle=DEMO_BUNDLE,
        zones={"floor": [(0.02, 0.72), (0.68, 0.72), (0.68, 0.98), (0.02, 0.98)]},
        status=StatusSettings(port=free_port()),
    )
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1200, "height": 745})
    with in_thread(config):
        page.goto(f"http://127.0.0.1:{config.status.port}/")
        expect(page.locator("#recent")).to_contain_text("wave", timeout=120_000)
        page.screenshot(path=Path(__file__).with_name("status.jpg"), quality=75)
