import subprocess
import sys
from pathlib import Path

from edge.bundle import Bundle
from edge.device.trial import try_out
from edge.pipeline import Pipeline
from edge.settings.site import Site
from tests import scenery
from tests.kernels import loaded_kernels

ROOT = Path(__file__).parents[2]


def test_busy_scene_needs_no_kernel_that_the_installer_did_not_compile():
    # In a process of its own, where no other test has called a kernel.
    command = [sys.executable, "-m", "tests.install.test_compiling_ahead"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert result.stdout == "[]\n", result.stderr


def compiled():
    return {(name, form) for name, each in loaded_kernels().items() for form in each.signatures}


if __name__ == "__main__":
    bundle = Bundle.load(ROOT / "models" / "demo.edge")
    try_out(bundle, Site())
    ahead, pipeline = compiled(), Pipeline(bundle, threads=2)
    for frame in scenery.frames(
        14,
        scenery.Person([(1, -20, 100), (6, 180, 100)]),
        scenery.Person([(1, 180, 105), (6, 20, 105)], shirt=(200, 60, 20)),
        scenery.during(7, 9, scenery.light(0.6)),
        scenery.during(9, 12, scenery.bumped()),
        scenery.during(12, 14, scenery.covered),
        size=(322, 182),
    ):
        pipeline.process(frame)
    print(sorted(name for name, _ in compiled() - ahead))
