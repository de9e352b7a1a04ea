from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edge.cli.outputs import check_output

if TYPE_CHECKING:
    from edge.frames import Frame
    from edge.geometry import Track


def track(
    video: Annotated[Path, typer.Argument(help="The video to follow objects in.")],
    render: Annotated[
        Path | None, typer.Option(metavar="OUT.mp4", help="Also draw the tracks on the video.")
    ] = None,
) -> None:
    """Print the tracks of a video as MOTChallenge rows."""
    from edge.pipeline import Pipeline
    from edge.progress import progress
    from edge.render.tracks import draw_tracks
    from edge.settings.analysis import EVERY_FRAME
    from edge.settings.vision import Vision
    from edge.tracking.mot import mot_rows
    from edge.video.file import VideoFile
    from edge.video.sampling import Sampler
    from edge.video.writer import VideoWriter

    source = VideoFile(video)
    if render:
        check_output(render, [video])
    pipeline, sampler = Pipeline(vision=Vision(EVERY_FRAME)), Sampler(EVERY_FRAME)

    def tracked(writer: VideoWriter | None) -> Iterator[tuple["Frame", list["Track"]]]:
        for capture in progress(source, "Tracking", source.length or None):
            if frame := sampler.take(capture):
                pipeline.process(frame)
                yield frame, pipeline.tracks
                if writer:
                    image = capture.bgr()
                    draw_tracks(image, pipeline.tracks, frame.picture.size)
                    writer.write(image, frame.time)

    with VideoWriter(render, source.rate) if render else nullcontext() as writer:
        for row in mot_rows(tracked(writer)):
            print(row)
