"""Frames in, messages out: frame -> mask -> tracks -> events. No I/O and no clock."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from edge.frames import Frame, Image
from edge.geometry import Track
from edge.messages import Event, Health, Message
from edge.segmentation.segmenter import Segmenter
from edge.settings.site import Site
from edge.settings.vision import Vision
from edge.tracking.given import GivenBoxes, given_tracks, region_tracks
from edge.tracking.motion import MotionReporter
from edge.tracking.tracker import Tracker
from edge.tracking.zones import Zones

if TYPE_CHECKING:
    from edge.bundle import Bundle
    from edge.detection.detector import Detector

Lap = Callable[[str], None]
"""Told the name of each stage as it ends, for a caller that keeps time."""

# Tracks bridge this much missing video, beyond the time between two analysed frames.
GAP_SECONDS = 2.0
VIEWS = {
    "steady": "the view is steady",
    "covered": "the camera is covered",
    "moved": "the camera has moved, and the scene is being learned again",
}


class Pipeline:
    """`vision` replaces the bundle's, and `boxes` replace the segmenter and the tracker."""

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
        self.mask: Image | None = None
        self.tracks: list[Track] = []
        self._boxes, self._threads = boxes, threads
        self._segmenter = Segmenter(self.vision.segmenter, threads=threads)
        self._tracker, self._motion = Tracker(self.vision.tracker), MotionReporter()
        self.view = "steady"
        self._last: Frame | None = None
        self._adopt(bundle, site or Site())

    def process(self, frame: Frame, lap: Lap = lambda stage: None) -> list[Message]:
        messages = [] if self.follows_on(frame) else self.flush()
        self._last = frame
        if self._boxes is None:
            messages += self._track(frame, lap)
        else:
            self.tracks = given_tracks(self._boxes, frame)
        self.tracks += region_tracks(self._regions, frame)
        lap("track")
        if self.detector and self.view == "steady":
            messages += self._placed(self.detector.update(frame, self.tracks))
        elif self.detector:
            messages += self.detector.lose_view(frame)
        lap("detect")
        return messages

    def flush(self) -> list[Message]:
        """End every track, and give what was still pending."""
        self._tracker.clear()
        return self._pending_events() + (self._motion.flush(self._last) if self._last else [])

    def swap(self, bundle: "Bundle | None", site: Site | None) -> list[Message]:
        """Change bundle and site. The background and tracks stay if the new bundle sees alike."""
        vision = bundle.manifest.vision if bundle else Vision()
        messages = self._pending_events() if vision == self.vision else self.flush()
        self._adopt(bundle, site or Site())
        if vision != self.vision:
            self.vision, self._tracker.settings = vision, vision.tracker
            self._segmenter = Segmenter(vision.segmenter, threads=self._threads)
        return messages

    def _track(self, frame: Frame, lap: Lap) -> list[Message]:
        mask = self._segmenter.apply(frame.picture, frame.time, self._tracker.held)
        self.mask, view = self._zones.without_ignored(mask), self._segmenter.view
        lap("segment")
        if view == "steady":
            self.tracks = self._tracker.update(self.mask, frame)
        else:
            self.tracks = []
            self._tracker.clear()
        messages: list[Message] = [*self._motion.update(frame, self._tracker.moving, self._zones)]
        if view != self.view:
            self.view, ok = view, view == "steady"
            messages.append(
                Health(
                    frame=frame.number, seconds=frame.time, part="view", ok=ok, reason=VIEWS[view]
                )
            )
        return messages

    def _adopt(self, bundle: "Bundle | None", site: Site) -> None:
        self.detector: Detector | None = _detector(bundle, site) if bundle else None
        inherited = bundle.manifest.regions if bundle else {}
        self._regions = inherited if site.regions is None else site.regions
        self._zones = Zones(site)

    def follows_on(self, frame: Frame) -> bool:
        last, longest = self._last, GAP_SECONDS + 1 / self.vision.analysis.rate
        return not last or (
            0 <= frame.time - last.time <= longest and frame.source_size == last.source_size
        )

    def _pending_events(self) -> list[Message]:
        return self._placed(self.detector.flush()) if self.detector else []

    def _placed(self, messages: Sequence[Message]) -> list[Message]:
        if not self._last:
            return []
        size = self._last.source_size
        return [m for m in messages if not isinstance(m, Event) or self._zones.admit(m, size)]


def _detector(bundle: "Bundle", site: Site) -> "Detector":
    # ONNX Runtime is heavy, and motion alone does not need it.
    from edge.detection.detector import Detector

    return Detector(bundle, site)
