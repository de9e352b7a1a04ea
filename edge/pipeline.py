"""Frames in, messages out: frame -> mask -> tracks -> events. No I/O and no clock."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from edge.frames import Frame, Image
from edge.geometry import Track
from edge.messages import Message
from edge.segmentation.segmenter import Segmenter
from edge.settings.site import Site
from edge.settings.vision import Vision
from edge.tracking.given import GivenBoxes, given_tracks, region_tracks
from edge.tracking.motion import MotionReporter
from edge.tracking.tracker import Tracker
from edge.tracking.view import view_health
from edge.tracking.zones import Zones

if TYPE_CHECKING:
    from edge.bundle import Bundle

# Tracks bridge this much missing video, beyond the time between two analysed frames.
GAP_SECONDS = 2.0


class Pipeline:
    """`vision` replaces the bundle's, and `boxes` replace the tracker."""

    def __init__(
        self,
        bundle: "Bundle | None" = None,
        site: Site | None = None,
        *,
        vision: Vision | None = None,
        boxes: GivenBoxes | None = None,
        threads: int = 1,
    ) -> None:
        self.vision = vision or (bundle.manifest.vision if bundle else Vision())
        self.view = "steady"
        self.mask: Image | None = None
        self.tracks: list[Track] = []
        self._boxes, self._threads = boxes, threads
        self._segmenter = Segmenter(self.vision.segmenter, threads=threads)
        self._tracker, self._motion = Tracker(self.vision.tracker), MotionReporter()
        self._last: Frame | None = None
        self._adopt(bundle, site or Site())

    def process(self, frame: Frame, lap: Callable[[str], None] = lambda _: None) -> list[Message]:
        """`lap` is told the name of each stage as it ends, for a caller that keeps time."""
        messages = [] if self.follows_on(frame) else self.flush()
        self._last = frame
        if self._boxes is None:
            mask = self._segmenter.apply(frame.picture, frame.time, self._tracker.held)
            self.mask = self._zones.without_ignored(mask)
            messages += view_health(self.view, self._segmenter.view, frame)
            self.view = self._segmenter.view
            lap("segment")
            if self.view != "steady":
                self._tracker.clear()
            objects = self._tracker.update(self.mask, frame)
            messages += self._motion.update(frame, self._tracker.steps, self._zones)
        else:
            objects = given_tracks(self._boxes, frame)
            if self._boxes:
                held = [track.box for track in objects]
                self.mask = self._segmenter.apply(frame.picture, frame.time, held)
        self.tracks = objects + region_tracks(self._regions, frame)
        lap("track")
        if self.detector and self.view == "steady":
            found = self.detector.update(frame, self.tracks, self.mask)
            messages += self._zones.admitted(found, frame)
        elif self.detector:
            messages += self.detector.lose_view(frame)
        lap("detect")
        return messages

    def flush(self) -> list[Message]:
        """End every track, and give what was still pending."""
        self._tracker.clear()
        return [*self._pending_events(), *self._motion.flush(self._last)] if self._last else []

    def swap(self, bundle: "Bundle | None", site: Site | None) -> list[Message]:
        """Change bundle and site. The background and tracks stay if the new bundle sees alike."""
        vision = bundle.manifest.vision if bundle else Vision()
        messages = self._pending_events() if vision == self.vision else self.flush()
        self._adopt(bundle, site or Site())
        if vision != self.vision:
            self.vision, self._tracker.settings = vision, vision.tracker
            self._segmenter = Segmenter(vision.segmenter, threads=self._threads)
        return messages

    def follows_on(self, frame: Frame) -> bool:
        """Whether tracks go on from the last frame to this one."""
        last, longest = self._last, GAP_SECONDS + 1 / self.vision.analysis.rate
        return not last or (
            0 <= frame.time - last.time <= longest and frame.source_size == last.source_size
        )

    def _adopt(self, bundle: "Bundle | None", site: Site) -> None:
        detector, regions = None, {}
        if bundle:
            from edge.detection.detector import Detector  # Motion alone needs no ONNX Runtime.

            detector, regions = Detector(bundle, site), bundle.manifest.regions
        self.detector, self._zones = detector, Zones(site)
        self._regions = regions if site.regions is None else site.regions

    def _pending_events(self) -> list[Message]:
        if not (self.detector and self._last):
            return []
        return self._zones.admitted(self.detector.flush(), self._last)
