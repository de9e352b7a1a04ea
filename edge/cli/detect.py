import sys
from pathlib import Path
from typing import Annotated

import typer

from edge.cli.options import BoxesFile, RegionsFile
from edge.cli.outputs import check_output
from edge.errors import EdgeError


def detect(
    videos: Annotated[list[str], typer.Argument(metavar="VIDEO...", help="The videos to search.")],
    bundle: Annotated[Path, typer.Option(metavar="NAME.edge", help="From `edge train`.")],
    boxes: BoxesFile = None,
    regions: RegionsFile = None,
    min_score: Annotated[
        float | None,
        typer.Option(min=0, max=1, metavar="S", help="Replaces every label's learned threshold."),
    ] = None,
    render: Annotated[
        Path | None,
        typer.Option(metavar="OUT.mp4", help="Also draw the tracks and events on the video."),
    ] = None,
) -> None:
    """Print what happens in videos, as JSON Lines."""
    if render and len(videos) > 1:
        raise EdgeError(f"--render draws one video, and {len(videos)} were given")
    if render:
        check_output(render, map(Path, videos))

    from edge.bundle import Bundle
    from edge.messages import encode
    from edge.render.events import rendered
    from edge.replay import Given, Replay
    from edge.video.file import VideoFile

    loaded, given = Bundle.load(bundle), Given.read(boxes, regions, min_score)
    for video in videos:
        VideoFile(video)  # A misspelt last name should not wait for the others to be searched.
    for video in videos:
        replay = Replay(video, loaded, given)
        for message in rendered(replay, render) if render else replay:
            sys.stdout.buffer.write(encode(message) + b"\n")
            sys.stdout.buffer.flush()
