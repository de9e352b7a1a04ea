import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

RESTARTED = "EDGE_RESTARTED"

ConfigOption = Annotated[
    Path | None,
    typer.Option(
        "--config",
        "-c",
        help="The daemon's config. ./config.yaml or /etc/edge/config.yaml if left out.",
    ),
]


def run(config: ConfigOption = None) -> None:
    """Watch a camera, log what happens and send it to MQTT.

    SIGHUP reads the config again. With a video file as the source, it ends with the file.
    """
    from edge.device.config_file import find_config, load_config

    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    path = find_config(config)
    settings = load_config(path)
    os.umask(0o007)

    from edge.device.daemon import Daemon

    daemon = Daemon(settings)
    signal.signal(signal.SIGHUP, lambda *_: daemon.reload(lambda: load_config(path)))

    def on_warm() -> None:
        _shed_compiler()
        # Until now there is nothing to finish, and compiling can take minutes.
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: daemon.stop())

    daemon.run(on_warm)


def _shed_compiler() -> None:
    """Compiling leaves some 80 MB that is never freed, so start afresh from the cache."""
    from edge import kernels

    if kernels.newly_cached and RESTARTED not in os.environ:
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        os.execve(sys.executable, sys.orig_argv, os.environ | {RESTARTED: "1"})
