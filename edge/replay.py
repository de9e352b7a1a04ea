"""The device's pipeline, run over a file."""

from collections.abc import Iterator
from os import PathLike
from typing import NamedTuple

from edge.bundle import Bundle
from edge.detection.intervals import Candidate
from edge.messages import Message
from edge.pipeline import Pipeline
from edge.progress import progress
from edge.settings.site import Site
from edge.tables.boxes import Boxes, read_boxes
from edge.tables.regions import Regions, read_regions
from edge.tracking.given import as_fractions
from edge.video.capture import Capture
from edge.video.file import VideoFile
from edge.video.sampling import Sampler

File = str | PathLike[str]


class Given(NamedTuple):
    """What replaces the tracker, the bundle's regions and its thresholds."""

    boxes: Boxes | None = None
    regions: Regions | None = None
    min_score: float | None = None

    @classmethod
    def read(cls, boxes: File | None, regions: File | None, min_score: float | None) -> "Given":
        return cls(
            read_boxes(boxes) if boxes else None,
            read_regions(regions) if regions else None,
            min_score,
        )


class Replay:
    def __init__(self, video: File, bundle: Bundle, given: Given) -> None:
        self.file, self._name = VideoFile(video), str(video)
        regions = given.regions and as_fractions(
            given.regions.for_video(video), self.file.size, video
        )
        least = given.min_score
        min_scores = (
            {} if least is None else {label.name: least for label in bundle.manifest.labels}
        )
        site = Site(regions=regions or None, min_scores=min_scores)
        self.pipeline = Pipeline(bundle, site, boxes=given.boxes and given.boxes.for_video(video))

    def keep_intervals(self) -> list[Candidate]:
        """A list that gains the interval behind each event."""
        kept: list[Candidate] = []
        if self.pipeline.detector:
            self.pipeline.detector.on_decided = kept.append
        return kept

    def __iter__(self) -> Iterator[Message]:
        return (message for _, messages in self.steps() for message in messages)

    def steps(self) -> Iterator[tuple[Capture | None, list[Message]]]:
        """Each analysed frame with what was decided at it, and last what the end decides."""
        sampler = Sampler(self.pipeline.vision.analysis)
        for capture in progress(self.file, f"Watching {self.file.path.name}", self.file.length):
            if frame := sampler.take(capture):
                yield capture, self._named(self.pipeline.process(frame))
        yield None, self._named(self.pipeline.flush())

    def _named(self, messages: list[Message]) -> list[Message]:
        for message in messages:
            message.video = self._name
        return messages


def detect(
    video: File,
    bundle: Bundle | File,
    *,
    boxes: File | None = None,
    regions: File | None = None,
    min_score: float | None = None,
) -> Iterator[Message]:
    """The messages that the daemon would send for this video, as they are decided."""
    bundle = bundle if isinstance(bundle, Bundle) else Bundle.load(bundle)
    return iter(Replay(video, bundle, Given.read(boxes, regions, min_score)))
