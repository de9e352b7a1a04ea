"""What the compiler makes of the kernels."""

import os
import re
import subprocess
import sys
from pathlib import Path

import llvmlite.binding as llvm
import numba
import numpy as np
import pytest

from edge import Segmenter
from edge.kernels import step
from edge.segmentation.sweep import _sweep

VECTOR_PRODUCTS = {
    ("x86_64-linux-gnu", "x86-64"): r"pmullw\s.*%xmm",
    ("x86_64-linux-gnu", "haswell"): r"vpmullw\s.*%ymm",
    ("aarch64-linux-gnu", "cortex-a53"): r"mul\s+v\d+\.8h",
}


@pytest.fixture(scope="module")
def sweep():
    """As LLVM's text, which numba shows only of what it has just compiled."""
    Segmenter().apply(np.zeros((40, 40, 3), np.uint8))
    [signature] = _sweep.signatures
    fresh = numba.jit(signature, **_sweep.targetoptions)(_sweep.py_func)
    return fresh.inspect_llvm(signature)


def assembly(code, triple, cpu):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(triple).create_target_machine(cpu=cpu)
    # LLVM 15 leaves an x86 fence in the text, and would abort on it for another processor.
    module = llvm.parse_assembly(re.sub(r"(?m)^(target |.*x86\.sse2\.mfence).*", "", code))
    module.triple = triple
    return machine.emit_assembly(module)


@pytest.mark.parametrize(("triple", "cpu"), VECTOR_PRODUCTS)
def test_sweep_is_vector_code_on_every_processor(sweep, triple, cpu):
    code = assembly(sweep, triple, cpu)
    assert len(re.findall(VECTOR_PRODUCTS[triple, cpu], code)) > 50
    if llvm.llvm_version_info >= (17,):  # Earlier ones cannot gather flags into bits on NEON.
        assert len(re.findall(r"umov\s.*\.b\[", code)) < 32, "flags are taken lane by lane"


def test_numba_still_honours_the_private_option_that_drops_reference_counting():
    def allocate():
        return np.zeros(3).sum()

    assert numba.njit(allocate)() == 0
    with pytest.raises(numba.TypingError, match="zeros"):
        step(allocate).compile(())


def test_first_frame_loads_every_kernel():
    program = """
import numpy, edge, tests.kernels
edge.Segmenter().apply(numpy.zeros((40, 40), "u1"))
print({len(kernel.signatures) for kernel in tests.kernels.loaded_kernels().values()})
"""
    assert python(program, cwd=Path(__file__).parents[2]) == "{1}\n"


def test_cache_is_used_follows_edits_to_other_files_and_survives_damage(tmp_path):
    """It stands on numba's private names."""
    program = "import outer, edge.kernels; print(outer.answer(), len(edge.kernels.newly_cached))"
    inner = "from edge.kernels import step\n@step\ndef value(): return {}\n"
    (tmp_path / "inner.py").write_text(inner.format(1))
    (tmp_path / "outer.py").write_text(
        "from edge.kernels import kernel\nfrom inner import value\n"
        "@kernel\ndef answer(): return value()\n"
    )
    here = {"cwd": tmp_path, "env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}}
    assert [python(program, **here) for _ in range(2)] == ["1 1\n", "1 0\n"]
    (tmp_path / "inner.py").write_text(inner.format(22))
    assert python(program, **here) == "22 1\n"
    for file in (tmp_path / "cache").rglob("*.nb?"):
        file.write_bytes(file.read_bytes()[:40])
    assert [python(program, **here) for _ in range(2)] == ["22 1\n", "22 0\n"]


def python(program, **options):
    return subprocess.check_output([sys.executable, "-c", program], text=True, **options)
