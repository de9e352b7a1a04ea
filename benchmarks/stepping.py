"""Times a frame step on the labelling page in an hour-long video, from key press to picture.

The page has just opened, so the video is still being read for motion. Needs `chromium`.
Run it from the repository's root: python -m benchmarks.stepping
"""

import argparse
import shutil
import statistics
import tempfile
from itertools import islice
from pathlib import Path

import av
from playwright.sync_api import sync_playwright

from edge.demo.scene import Scene
from edge.training.labelling.app import serving
from edge.video.writer import VideoWriter

RATE = 25
LOOP_SECONDS = 10
STEPS = 300
"""More than x264 puts between two key frames, so that each run crosses one."""

# Steps ten times a second, and gives the milliseconds until each frame was drawn.
STEP = """async ([key, steps]) => {
  const picture = document.getElementById("picture"), waits = [];
  for (let step = 0; step < steps; step++) {
    const drawn = new Promise((done) => {
      const before = picture.dataset.shown;
      new MutationObserver((_, observer) => {
        if (picture.dataset.shown !== before) done(observer.disconnect());
      }).observe(picture, { attributes: true });
    });
    const began = performance.now();
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    await drawn;
    waits.push(performance.now() - began);
    await new Promise((resume) => setTimeout(resume, 100 - waits.at(-1)));
  }
  return waits;
}"""


def film_an_hour(path, loop, size):
    """Encodes ten seconds, and repeats their packets."""
    shots = Scene(waves=3, size=size, rate=RATE).shots()
    with VideoWriter(loop, RATE) as writer:
        for frame, shot in enumerate(islice(shots, LOOP_SECONDS * RATE)):
            writer.write(shot.image, frame / RATE)
    with av.open(path, "w") as output:
        for start in range(0, 3600, LOOP_SECONDS):
            with av.open(loop) as source:
                if not start:
                    stream = output.add_stream_from_template(source.streams.video[0])
                for packet in filter(lambda packet: packet.size, source.demux()):
                    shift = round(start / packet.time_base)
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    packet.stream = stream
                    output.mux(packet)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--height", type=int, default=720)
    height = parser.parse_args().height
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = Path(scratch, "videos")
        folder.mkdir()
        film_an_hour(folder / "hour.mp4", Path(scratch, "loop.mp4"), (height * 16 // 9, height))
        with serving(folder) as address:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(address)
            page.wait_for_selector("#picture[data-shown='0']")
            print(f"{f'{height}p, ms':14}{'median':>8}{'99%':>8}{'worst':>8}")
            for key, frame in [("ArrowRight", 45_100), ("ArrowLeft", 85_100)]:
                page.fill("#frame", str(frame))
                page.keyboard.press("Enter")
                page.wait_for_selector(f"#picture[data-shown='{frame}']")
                waits = page.evaluate(STEP, [key, STEPS])
                nearly_all = statistics.quantiles(waits, n=100)[-1]
                print(f"{key:14}{statistics.median(waits):8.0f}{nearly_all:8.0f}{max(waits):8.0f}")


if __name__ == "__main__":
    main()
