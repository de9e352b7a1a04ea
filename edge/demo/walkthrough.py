"""The whole product in one go: film, train, run the daemon, and show what it saw."""

import logging
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from edge.bundle import Bundle
from edge.demo.scene import Scene
from edge.messages import Event, Message
from edge.render.events import rendered
from edge.replay import Given, Replay, detect
from edge.settings.camera import CameraSettings
from edge.training.matching import Interval, tally
from edge.training.recipe import recipe_named
from edge.training.trainer import train_and_validate

log = logging.getLogger(__name__)

SIZE = (480, 270)


def walk_through(folder: Path, examples: int, seed: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    bundle, annotated = folder / "demo.edge", folder / "demo-events.mp4"

    log.info("1/4 Filming %d examples each of wave, fall, open and close", examples)
    lesson = Scene(2 * seed, waves=examples, falls=examples, drawers=examples, size=SIZE)
    files = lesson.write(folder / "demo-examples.mp4")

    log.info("2/4 Training on %s", files.labels)
    log.info("    The first run also compiles the kernels for this processor.")
    outcome = train_and_validate(files.labels, None, files.regions, [], recipe_named("default"))
    outcome.bundle.save(bundle)

    # The daemon needs Linux. Elsewhere a replay gives the same events.
    name, run = ("the daemon", _run_daemon) if sys.platform == "linux" else ("the bundle", _replay)
    log.info("3/4 Running %s on a second video, which the trainer has not seen", name)
    test = Scene(2 * seed + 1, waves=2, falls=2, drawers=2, strolls=1, size=SIZE)
    video = test.write(folder / "demo-camera.mp4").video
    found = []

    def show(event: Message) -> None:
        if isinstance(event, Event):
            found.append(
                Interval(video, event.label, event.start_frame, event.end_frame, event.track)
            )
            print(_line(event), flush=True)

    run(video, bundle, show)
    counts = tally(found, [Interval(video, *event) for event in test.events])
    print(f"Found {counts.hits} of {counts.true} events, and {counts.found - counts.hits} false.")

    log.info("4/4 Drawing them")
    list(rendered(Replay(video, Bundle.load(bundle), Given()), annotated))
    print(f"Watch {annotated}")


def _run_daemon(video: Path, bundle: Path, show: Callable[[Message], None]) -> None:
    from edge.device.config import Config
    from edge.device.daemon import Daemon

    with tempfile.TemporaryDirectory() as state:
        camera = CameraSettings(name="demo", source=str(video.absolute()), speed=0)
        Daemon(Config(camera=camera, bundle=bundle, state_dir=Path(state)), show).run()


def _replay(video: Path, bundle: Path, show: Callable[[Message], None]) -> None:
    for message in detect(video, bundle):
        show(message)


def _line(event: Event) -> str:
    who = f"person {event.track}" if event.track.isdigit() else f"{event.track} drawer"
    when = f"{event.start_seconds:5.1f} to {event.end_seconds:4.1f} s"
    return f"{when}  {event.label:6} {who:14} score {event.score:.2f}"
