"""Keeping takes between runs, so that training again does not watch the videos again."""

import contextlib
import hashlib
import math
import os
import pickle
import shutil
import tempfile
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import joblib
import msgspec
import platformdirs

import edge
from edge.progress import progress
from edge.training.take import Take
from edge.training.watching import Viewing, watch

MOST_BYTES = 10 * 2**30
"""Past this, the takes unused for longest are deleted, but never one used within a day."""
DAY = 86_400
FINGERPRINT_BYTES = 2**20


def takes_of(viewings: dict[Path, Viewing]) -> list[Take]:
    root = Path(os.environ.get("EDGE_CACHE") or platformdirs.user_cache_dir("edge")) / "takes"
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    folders = {video: root / _key(video, viewing) for video, viewing in viewings.items()}
    new = [video for video, folder in folders.items() if not _is_whole(folder)]
    if len(new) == 1:
        _store(new[0], viewings[new[0]], folders[new[0]], show_progress=True)
    elif new:
        workers = joblib.Parallel(min(len(new), joblib.cpu_count()), return_as="generator")
        jobs = (joblib.delayed(_store)(video, viewings[video], folders[video]) for video in new)
        list(progress(workers(jobs), "Watching the videos", len(new)))
    takes = [_load(video, folder) for video, folder in folders.items()]
    _prune(root)
    return takes


def fingerprint(video: Path) -> str:
    """Tells a video under any name, without reading all of it."""
    size = video.stat().st_size
    with video.open("rb") as file:
        head = file.read(FINGERPRINT_BYTES)
        file.seek(max(0, size - FINGERPRINT_BYTES))
        return hashlib.sha256(head + file.read() + str(size).encode()).hexdigest()[:16]


def _key(video: Path, viewing: Viewing) -> str:
    facts = fingerprint(video), video.stat().st_mtime_ns, viewing, _code_checksum()
    return hashlib.sha256(msgspec.json.encode(facts)).hexdigest()[:32]


@cache
def _code_checksum() -> str:
    """Another release may see other tracks."""
    sources = sorted(Path(edge.__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


def _store(video: Path, viewing: Viewing, folder: Path, *, show_progress: bool = False) -> None:
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        partial = Path(scratch, "take")
        partial.mkdir()
        take = watch(video, viewing, partial / "features", show_progress=show_progress)
        (partial / "tracks").write_bytes(pickle.dumps(take))
        # Another run may have been quicker.
        if not folder.exists():
            partial.rename(folder)


def _is_whole(folder: Path) -> bool:
    """Deletes a take that a crash or a disk cleaner has damaged."""
    with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError):
        take = _load(Path(), folder)
        if take.features_file.stat().st_size == math.prod(take.shape):
            return True
    shutil.rmtree(folder, ignore_errors=True)
    return False


def _load(video: Path, folder: Path) -> Take:
    os.utime(folder)
    take = pickle.loads((folder / "tracks").read_bytes())
    return replace(take, video=video, features_file=folder / "features")


def _prune(root: Path) -> None:
    total = 0
    for folder in sorted(root.iterdir(), key=lambda folder: -folder.stat().st_mtime):
        total += sum(file.stat().st_size for file in folder.rglob("*"))
        if total > MOST_BYTES and folder.stat().st_mtime < time.time() - DAY:
            shutil.rmtree(folder, ignore_errors=True)
