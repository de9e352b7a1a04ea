import getpass
import os
import shlex
import signal
import socket
import threading
from pathlib import Path
from typing import Annotated

import typer

from edge.cli.run import ConfigOption
from edge.errors import EdgeError


def record(
    config: ConfigOption = None,
    motion: Annotated[
        bool, typer.Option("--motion", help="Save only motion, with 10 s before and after.")
    ] = False,
    seconds: Annotated[
        float | None, typer.Option(min=0.1, help="Stop after this long, not at Ctrl-C.")
    ] = None,
) -> None:
    """Save what the camera sees, to label. The service may go on running.

    Prints the scp line that fetches the videos.
    """
    from edge.device.config_file import find_config, load_config
    from edge.device.recording import recorder, session

    settings = load_config(find_config(config))
    os.umask(0o007)
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    typer.echo(f"Recording {settings.camera.shown}. Ctrl-C stops.", err=True)
    progress = session.record(settings, motion, seconds, stop)
    if progress.dropped:
        typer.echo(f"{progress.dropped} frames came too fast to be saved.", err=True)
    if progress.files:
        typer.echo("To fetch it, run this on your laptop:", err=True)
        typer.echo(scp_line(settings.state_dir.absolute() / recorder.FOLDER, progress.files))
    if progress.fault:
        raise EdgeError(progress.fault)
    if not progress.files:
        cause = "nothing moved" if motion and progress.seconds else "no frame came"
        raise EdgeError(f"{settings.camera.shown}: {cause}, so nothing was saved")


def scp_line(folder: Path, names: list[str]) -> str:
    # The address that this login reached is one that the laptop can reach.
    login = os.environ.get("SSH_CONNECTION", "").split()
    host = login[2] if len(login) == 4 else socket.gethostname()
    user = os.environ.get("SUDO_USER") or getpass.getuser()
    shared = os.path.commonprefix(names)  # noqa: RUF071 (names, not paths)
    pattern = shared if len(names) == 1 else f"{shared}*"
    return shlex.join(
        ["scp", f"{user}@{f'[{host}]' if ':' in host else host}:{folder / pattern}", "."]
    )
