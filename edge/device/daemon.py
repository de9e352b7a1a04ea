"""The frame loop, and the parts that it starts and stops."""

import logging
import os
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import msgspec

from edge.bundle import Bundle
from edge.device import clock, control, disk, systemd
from edge.device.bundles import BundleWatch
from edge.device.config import Config
from edge.device.hooks import Observer
from edge.device.journal import Journal
from edge.device.observers import open_observers
from edge.errors import EdgeError
from edge.messages import Message
from edge.pipeline import Pipeline
from edge.video.capture import Capture
from edge.video.file import VideoFile
from edge.video.live.feed import Feed
from edge.video.sampling import Sampler

if TYPE_CHECKING:
    from edge.device.mqtt.publisher import Publisher

logger = logging.getLogger(__name__)

# The longest the loop waits for a frame before it sees to everything else.
TICK_SECONDS = 0.2
MOST_THREADS = 4
FIXED_WHILE_RUNNING = ("state_dir", "threads")


def usual_threads() -> int:
    return min(len(os.sched_getaffinity(0)), MOST_THREADS)


class Daemon:
    """`run` blocks until a file ends or `stop` is called. `on_message` gets all that is logged."""

    def __init__(
        self, config: Config, on_message: Callable[[Message], object] | None = None
    ) -> None:
        self.config = config
        self.bundle: Bundle | None = None
        self.observers: list[Observer] = []
        self.verbs: dict[str, control.Verb] = {"status": lambda _: self.status()}
        self._on_message = on_message
        self._publisher: Publisher | None = None
        self._reloads: deque[Callable[[], Config]] = deque(maxlen=1)
        self._stopping = False

    def run(self, on_warm: Callable[[], None] = lambda: None) -> None:
        """`on_warm` is called once the kernels are ready, before the camera is opened."""
        if self.config.camera.is_file:
            VideoFile(self.config.camera.source)  # Refuse a bad one before any slow work.
        with ExitStack() as parts:
            self._start(parts, on_warm)
            systemd.notify(READY=1)
            try:
                self._loop()
            finally:
                systemd.notify(STOPPING=1)
                self._record(self.pipeline.flush())
            self._journal.announce("daemon", "stopped")
        if self.outbox.unwritten:
            count, cause = self.outbox.unwritten, self._journal.standing.faults.get("disk")
            raise EdgeError(f"{count} messages are missing from the log: {cause}")

    def stop(self) -> None:
        """Safe in a signal handler, as `reload` is."""
        self._stopping = True

    def reload(self, load: Callable[[], Config]) -> None:
        """Take up the config that `load` gives, between two frames. A bad one changes nothing."""
        self._reloads.append(load)

    def status(self) -> dict[str, Any]:
        standing = self._journal.standing
        return {
            "camera": self.config.camera.name,
            "pid": os.getpid(),
            "bundle": self.bundle.id if self.bundle else None,
            "broker": self.config.mqtt.shown if self.config.mqtt else None,
            "motion": standing.moving,
            "regions": standing.regions,
            "faults": standing.faults,
            **msgspec.to_builtins(self._journal.vitals()),
        }

    def publish_snapshot(self, jpeg: bytes) -> None:
        if publisher := self._publisher:
            publisher.publish_snapshot(jpeg)

    def _start(self, parts: ExitStack, on_warm: Callable[[], None]) -> None:
        """Parts stop in the reverse order, so that each can still use those before it."""
        config = self.config
        parts.enter_context(disk.claimed(config.state_dir))
        journal = self._journal = Journal(config, self._on_message)
        self.outbox, self.recent, self.report = journal.outbox, journal.recent, journal.report
        publisher = self._publisher_for(config)
        parts.enter_context(journal)
        self._watch = BundleWatch(config, self.report)
        # A camera is better watched for motion than not at all; a file can be run again.
        bundle = self._watch.first(strict=config.camera.is_file)
        on_warm()
        self.pipeline = Pipeline(bundle, config.site, threads=config.threads or usual_threads())
        self._adopt(bundle)
        self._watch.thread.start()
        parts.callback(lambda: self._watch.close())
        parts.callback(self._use_publisher, None)
        self.observers = open_observers(self)
        parts.callback(self._close_observers)
        journal.announce("daemon", f"started on {config.camera.shown}")
        self._use_publisher(publisher)
        try:
            parts.enter_context(control.serving(config.state_dir, self.verbs))
        except OSError as error:
            logger.warning("%s: no control socket: %s", config.state_dir, error.strerror)
        self._feed = Feed(config.camera)
        parts.callback(lambda: self._feed.close())

    def _loop(self) -> None:
        watchdog, chores_due, health_due = systemd.Watchdog(), 0.0, 0.0
        while not self._stopping:
            try:
                capture = self._feed.read(TICK_SECONDS)
            except EOFError:
                return
            if capture:
                self._process(capture)
            if (now := time.monotonic()) >= chores_due:
                chores_due = now + TICK_SECONDS / 2
                self._chores()
                watchdog.feed()
                if now - health_due >= self.config.health_seconds:
                    health_due = now
                    self._journal.summarise()

    def _process(self, capture: Capture) -> None:
        journal, meter = self._journal, self._journal.meter
        journal.clock.advance(capture.number, capture.time)
        meter.start_lap()
        messages: list[Message] = []
        if frame := self._sampler.take(capture):
            meter.lap("scale")
            messages = journal.stamp(self.pipeline.process(frame, meter.lap))
            meter.frames += 1
        for observer in self.observers:
            observer.see(capture, frame, messages)
        journal.record(messages)
        meter.lap("report")
        if not journal.standing.started:
            journal.standing.started = True
            journal.wake_sender()

    def _chores(self) -> None:
        journal = self._journal
        journal.dropped = self._feed.dropped
        journal.meter.roll()
        if fault := self._feed.fault:
            if "camera" not in journal.standing.faults:
                self._record(self.pipeline.flush())
            self.report("camera", False, fault)
        elif journal.standing.started:
            self.report("camera", True, "frames are coming")
        fault = clock.fault()
        self.report("clock", not fault, fault or "the clock is set")
        if self._reloads:
            self._reload(self._reloads.popleft())
        if bundle := self._watch.take():
            if not self.bundle or bundle.id != self.bundle.id:
                self._swap(bundle)
                journal.announce("bundle", f"running bundle {bundle.id}")
            self.report("bundle", True, f"running bundle {bundle.id}")
        # Better to be started again by systemd than to run on with a part missing.
        for part in filter(None, (self.outbox, self._watch, self._publisher)):
            if not part.thread.is_alive():  # type: ignore[attr-defined]
                raise RuntimeError(f"{type(part).__name__} has died")

    def _reload(self, load: Callable[[], Config]) -> None:
        systemd.notify(RELOADING=1, MONOTONIC_USEC=time.monotonic_ns() // 1000)
        try:
            self._reconfigure(load())
            self._journal.announce("config", "reloaded")
        except EdgeError as error:
            self.report("config", False, f"{error}; the old settings stay")
        systemd.notify(READY=1)

    def _reconfigure(self, new: Config) -> None:
        old = self.config

        def changed(*keys: str) -> bool:
            return any(getattr(old, key) != getattr(new, key) for key in keys)

        # First all that can fail.
        if changed(*FIXED_WHILE_RUNNING) or old.camera.name != new.camera.name:
            raise EdgeError("a new state_dir, threads or camera.name needs a restart")
        if new.camera.is_file:
            VideoFile(new.camera.source)
        publisher = self._publisher_for(new)
        sees_anew = changed("bundle", "site")
        watch = BundleWatch(new, self.report) if sees_anew else self._watch
        bundle = watch.first(strict=self.bundle is not None) if sees_anew else self.bundle
        if new != old:
            self._reopen_observers(new)

        self.outbox.settings, self.outbox.sending = new.log, bool(new.mqtt)
        if sees_anew:
            self._watch.close()
            self._watch = watch
            watch.thread.start()
            self._swap(bundle)
        if changed("camera"):
            self._record(self.pipeline.flush())
            self._feed.close()
            self._feed = Feed(new.camera)
        if changed("mqtt", "evidence") or "access" in self._journal.standing.faults:
            self._use_publisher(None)
            for part in ("mqtt", "access"):
                self.report(part, True, "the broker's settings were read again")
            self._use_publisher(publisher)

    def _reopen_observers(self, new: Config) -> None:
        old = self.config
        self._close_observers()
        self.config = new
        try:
            self.observers = open_observers(self)
        except EdgeError:
            self.config = old
            self.observers = open_observers(self)
            raise

    def _close_observers(self) -> None:
        while self.observers:
            self.observers.pop().close()

    def _swap(self, bundle: Bundle | None) -> None:
        self._record(self.pipeline.swap(bundle, self.config.site))
        self._adopt(bundle)

    def _adopt(self, bundle: Bundle | None) -> None:
        self.bundle, self._journal.bundle = bundle, bundle.id if bundle else None
        self._sampler = Sampler(self.pipeline.vision.analysis)
        labels = [label.name for label in bundle.manifest.labels] if bundle else []
        regions = self.config.regions
        if not (bundle and bundle.manifest.pairs):
            regions = {}  # Only a pair of labels gives a region a state.
        elif regions is None:
            regions = bundle.manifest.regions
        self._journal.standing.expect(labels, regions)
        self._journal.wake_sender()

    def _publisher_for(self, config: Config) -> "Publisher | None":
        if not config.mqtt:
            return None
        from edge.device.mqtt.publisher import Publisher

        return Publisher(config, config.mqtt, self.outbox, self._journal.standing, self.report)

    def _use_publisher(self, publisher: "Publisher | None") -> None:
        if self._publisher:
            self._publisher.close()
        self._publisher = publisher
        self.outbox.on_release = publisher.wake if publisher else None
        if publisher:
            publisher.thread.start()

    def _record(self, messages: list[Message]) -> None:
        self._journal.stamp(messages)
        for observer in self.observers:
            observer.see(None, None, messages)
        self._journal.record(messages)
