import tempfile
from pathlib import Path
from typing import Annotated

import typer


def bench(
    video: Annotated[
        Path | None,
        typer.Argument(help="Best from `edge record`. A generated scene if left out."),
    ] = None,
    bundle: Annotated[
        Path | None, typer.Option(metavar="NAME.edge", help="Motion alone if left out.")
    ] = None,
    threads: Annotated[
        int | None, typer.Option(min=1, max=64, help="As many as the daemon takes if left out.")
    ] = None,
) -> None:
    """Show each stage's time on this device, the frame rate it can hold, and the memory."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    from edge.bundle import Bundle
    from edge.device.bench import measure

    loaded = Bundle.load(bundle) if bundle else None
    with tempfile.TemporaryDirectory() as folder:
        # Compiling and filming leave memory behind, so another process does them.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as helper:
            video = helper.submit(_prepare, video, bundle, Path(folder)).result()
        vitals, size, threads, needed, tracks = measure(video, loaded, threads)
    total = sum(vitals.stage_ms.values())
    print(
        f"{vitals.frames} frames, analysed at {size.width}x{size.height}; "
        f"threads: {threads}; tracks and regions in a frame: {tracks:.1f}"
    )
    for stage, spent in [*vitals.stage_ms.items(), ("all", total)]:
        print(f"  {stage:8}{spent:7.2f} ms{spent / total:6.0%}")
    print(f"Holds {vitals.frame_rate:.0f} frames a second, and needs {needed:.1f}.")
    print(f"Memory: {vitals.private_mb:.0f} MB private, {vitals.resident_mb:.0f} MB resident.")


def _prepare(video: Path | None, bundle: Path | None, folder: Path) -> Path:
    from edge.bundle import Bundle
    from edge.demo.scene import Scene
    from edge.device.trial import try_out
    from edge.settings.site import Site

    try_out(Bundle.load(bundle) if bundle else None, Site())
    return (
        video or Scene(waves=1, falls=1, drawers=1, size=(640, 360)).write(folder / "a.mp4").video
    )
