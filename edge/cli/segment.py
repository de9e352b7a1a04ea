from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from edge.cli.outputs import check_output
from edge.errors import EdgeError
from edge.files import write_whole

PICTURES = (".png", ".jpg", ".jpeg")


def segment(
    video: Annotated[Path, typer.Argument(help="The video to find objects in.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="MASKS.mkv", help="A lossless mask a frame: 255 on objects."
        ),
    ] = None,
    render: Annotated[
        Path | None, typer.Option(metavar="OUT.mp4", help="Draw the masks on the video.")
    ] = None,
    background: Annotated[
        Path | None, typer.Option(metavar="OUT.png", help="Save the background as last learned.")
    ] = None,
    preset: Annotated[
        str, typer.Option(metavar="default|paper", help="`paper` is the GMM paper as written.")
    ] = "default",
) -> None:
    """Separate the objects in a video from its background."""
    import os

    import cv2

    from edge.progress import progress
    from edge.render.masks import draw_mask
    from edge.segmentation.segmenter import Segmenter
    from edge.settings.segmenter import PRESETS
    from edge.video.file import VideoFile
    from edge.video.writer import VideoWriter

    if preset not in PRESETS:
        raise EdgeError(f"--preset {preset}: choose {' or '.join(PRESETS)}")
    source = VideoFile(video)
    _check_outputs(video, output, render, background)
    # Decoding and encoding want cores too.
    segmenter = Segmenter(PRESETS[preset], threads=max((os.cpu_count() or 1) // 2, 1))
    with ExitStack() as files:
        masks = output and files.enter_context(VideoWriter(output, source.rate, lossless=True))
        drawings = render and files.enter_context(VideoWriter(render, source.rate))
        for capture in progress(source, "Segmenting", source.length or None):
            image = capture.bgr()
            mask = segmenter.apply(image, capture.time)
            if masks:
                masks.write(mask, capture.time)
            if drawings:
                draw_mask(image, mask)
                drawings.write(image, capture.time)
    if background:
        _save(background, cv2.imencode(background.suffix, segmenter.background())[1].tobytes())


def _save(path: Path, content: bytes) -> None:
    try:
        write_whole(path, content)
    except OSError as error:
        raise EdgeError(f"{path}: cannot be written ({error.strerror})") from error


def _check_outputs(
    video: Path, output: Path | None, render: Path | None, background: Path | None
) -> None:
    paths = [path for path in (output, render, background) if path]
    if not paths:
        raise EdgeError(
            "nothing to write: give -o MASKS.mkv, --render OUT.mp4 or --background OUT.png"
        )
    if output and render and output.resolve() == render.resolve():
        raise EdgeError(f"{output}: the masks and the drawing need a file each")
    if background and background.suffix.lower() not in PICTURES:
        raise EdgeError(f"{background}: the name must end in {' or '.join(PICTURES)}")
    for path in paths:
        check_output(path, [video])
