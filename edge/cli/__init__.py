"""The `edge` command. Each subcommand imports what it needs only when it runs."""

import io
import logging
import os
import sys

import typer

from edge.cli.bench import bench
from edge.cli.bundle import bundle_commands
from edge.cli.check import check
from edge.cli.demo import demo
from edge.cli.detect import detect
from edge.cli.evaluate import evaluate
from edge.cli.events import events
from edge.cli.label import label
from edge.cli.record import record
from edge.cli.run import run
from edge.cli.segment import segment
from edge.cli.track import track
from edge.cli.train import train
from edge.errors import EdgeError

TRAINER_LIBRARIES = {
    "joblib",
    "matplotlib",
    "onnx",
    "platformdirs",
    "scipy",
    "sklearn",
    "threadpoolctl",
}

app = typer.Typer(
    help="Report what happened in front of a camera, learned from a few examples.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(demo)
app.command()(segment)
app.command()(track)
app.command()(label)
app.command()(train)
app.command()(detect)
app.command("eval")(evaluate)
app.command()(run)
app.command()(check)
app.command()(record)
app.command()(events)
app.command()(bench)
app.add_typer(bundle_commands, name="bundle")


def main() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("edge").setLevel(logging.INFO)
    # An idle BLAS pool costs memory for each core, and the device multiplies nothing large.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows has a code page, which may lack the letters of a label.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except EdgeError as error:
        sys.exit("\n".join(f"edge: {line}" for line in str(error).splitlines()))
    except ModuleNotFoundError as error:
        if (library := str(error.name).partition(".")[0]) not in TRAINER_LIBRARIES:
            raise
        sys.exit(f'edge: this needs {library}; in the clone, run: pip install ".[train]"')
    except OSError as error:
        sys.exit(
            f"edge: {error.filename}: {error.strerror}" if error.filename else f"edge: {error}"
        )
