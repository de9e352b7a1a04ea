"""Timing the daemon's stages on a video, as fast as they go."""

from pathlib import Path
from typing import NamedTuple

from edge.bundle import Bundle
from edge.device.daemon import usual_threads
from edge.device.trial import try_out
from edge.device.vitals import Meter
from edge.errors import EdgeError
from edge.geometry import Size
from edge.messages import Vitals
from edge.pipeline import Pipeline
from edge.progress import progress
from edge.settings.site import Site
from edge.video.file import VideoFile
from edge.video.sampling import Sampler

MOST_SECONDS = 120
"""Of the video."""


class Timing(NamedTuple):
    vitals: Vitals
    size: Size
    threads: int
    needed_rate: float
    """Analysed frames in a second of the video."""
    tracks: float
    """In a frame, on average."""


def measure(video: Path, bundle: Bundle | None, threads: int | None) -> Timing:
    source, threads = VideoFile(video), threads or usual_threads()
    try_out(bundle, Site())
    pipeline = Pipeline(bundle, threads=threads)
    sampler, meter = Sampler(pipeline.vision.analysis), Meter()
    tracks, seconds = 0, 0.0
    meter.start_lap()
    for capture in progress(source, "Timing", min(source.length, MOST_SECONDS * source.rate)):
        meter.lap("decode")
        frame, seconds = sampler.take(capture), capture.time
        meter.lap("scale")
        if frame:
            pipeline.process(frame, meter.lap)
            meter.frames, tracks = meter.frames + 1, tracks + len(pipeline.tracks)
        if seconds >= MOST_SECONDS:
            break
    if seconds < 1:
        raise EdgeError(f"{video}: is too short to time; give at least a second of video")
    size, rate = pipeline.vision.analysis.size_for(source.size), (meter.frames - 1) / seconds
    return Timing(meter.read(0, 0, 0), size, threads, rate, tracks / meter.frames)
