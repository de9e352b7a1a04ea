"""Taking up a new bundle while the daemon runs, and installing one."""

import hashlib
import logging
import os
import threading
from collections import deque
from contextlib import suppress
from pathlib import Path

from edge.bundle import MOST_BYTES, Bundle
from edge.device import disk
from edge.device.config import Config
from edge.device.hooks import Report
from edge.device.trial import try_out
from edge.errors import EdgeError
from edge.settings.site import Site

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.5
# A file that fails its check may only be on its way. It is reported after this many more polls.
PATIENCE = 3


class BundleWatch:
    """Checks the configured file whenever it changes, off the frame loop."""

    def __init__(self, config: Config, report: Report) -> None:
        self._path, self._site, self._report = config.bundle, config.site, report
        # Named for the path, so that a mistyped one never runs some other bundle.
        key = hashlib.sha256(os.fsencode(self._path or "")).hexdigest()[:8]
        self._last_good = config.state_dir / f"last-good-{key}.edge"
        self._seen = self._signature()
        self._ready: deque[Bundle] = deque(maxlen=1)
        self._closing = threading.Event()
        self.thread = threading.Thread(target=self._watch, name="bundle", daemon=True)

    def first(self, *, strict: bool) -> Bundle | None:
        """The bundle to start with. Unless `strict`, a bad one leaves the daemon to motion."""
        bundle, fault = None, ""
        try:
            bundle = self._accept(self._path) if self._path else None
        except EdgeError as error:
            with suppress(EdgeError):
                bundle = checked(self._last_good, self._site)[0] if self._seen else None
            if strict and not bundle:
                raise
            fault = f"{error}; {'the last good one runs' if bundle else 'only motion is reported'}"
        if not bundle:
            try_out(None, self._site)
        self._report("bundle", not fault, fault or "the config's bundle setting is in force")
        return bundle

    def take(self) -> Bundle | None:
        """A bundle that has arrived and passed its check."""
        return self._ready.popleft() if self._ready else None

    def close(self) -> None:
        self._closing.set()

    def _watch(self) -> None:
        fault, polls = "", 0
        while not self._closing.wait(POLL_SECONDS):
            polls += 1
            if self._path and (signature := self._signature()) != self._seen:
                self._seen, fault, polls = signature, "", 0
                try:
                    self._ready.append(self._accept(self._path))
                except EdgeError as error:
                    fault = f"{error}; what ran before keeps running"
            if fault and polls == PATIENCE:
                self._report("bundle", False, fault)

    def _accept(self, path: Path) -> Bundle:
        bundle, data = checked(path, self._site)
        try:
            if not self._last_good.exists() or self._last_good.read_bytes() != data:
                disk.replace(self._last_good, data)
                for other in {*self._last_good.parent.glob("last-good-*")} - {self._last_good}:
                    other.unlink()
        except OSError as error:
            logger.warning("%s: cannot keep a copy of the bundle: %s", path, error.strerror)
        return bundle

    def _signature(self) -> tuple[int, ...] | None:
        with suppress(OSError):
            if self._path:
                status = self._path.stat()
                return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        return None


def checked(path: Path, site: Site) -> tuple[Bundle, bytes]:
    """A bundle that has been seen to run, and the very bytes it was read from."""
    try:
        with path.open("rb") as file:
            data = file.read(min(os.fstat(file.fileno()).st_size, MOST_BYTES) + 1)
    except OSError as error:
        raise EdgeError(f"{path}: cannot read the bundle ({error.strerror})") from error
    bundle = Bundle.from_bytes(data, str(path))
    try_out(bundle, site)
    return bundle, data


def previous(target: Path) -> Path:
    return target.with_name(f"{target.name}.previous")


def install(source: Path, target: Path, site: Site) -> Bundle:
    """Put a checked bundle in place in one step, and keep the one it replaces if that is sound."""
    bundle, data = checked(source, site)
    try:
        old = target.read_bytes()
        if Bundle.from_bytes(old, str(target)).id == bundle.id:
            return bundle
    except (FileNotFoundError, EdgeError):
        disk.replace(target, data)
        return bundle
    # `source` may be the previous one. At each step, both bundles are on the disk.
    spare = target.with_name(f".replaced-{target.name}")
    disk.replace(spare, old)
    try:
        disk.replace(target, data)
        spare.replace(previous(target))
    finally:
        spare.unlink(missing_ok=True)
    return bundle
