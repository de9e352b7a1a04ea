"""Loading and saving the page's three files, without overwriting anyone else's changes."""

import hashlib
import threading
from itertools import count
from pathlib import Path

from edge.errors import EdgeError
from edge.files import write_whole
from edge.geometry import Box
from edge.training.labelling.document import Document
from edge.training.labelling.label_file import LabelFile
from edge.training.labelling.library import Library
from edge.training.labelling.region_file import RegionFile
from edge.training.labelling.zone_file import ZoneFile

Contents = dict[Path, bytes | None]


class Store:
    def __init__(self, library: Library) -> None:
        self._library, self._lock = library, threading.Lock()
        self.load()

    def load(self) -> Document:
        with self._lock:
            self._labels = labels = LabelFile(self._library)
            self._regions = regions = RegionFile(self._library, list(labels.videos))
            self._zones = zones = ZoneFile(self._library.folder)
            self._saved = Document("", labels.videos, regions.regions, zones.zones, zones.masks)
            self._written = self._contents(self._saved)
            if regions.lacks_videos():
                self._written[regions.path] = None  # So the next save writes it, changed or not.
            self._on_disk = self._saved.version = self._fingerprint()
            return self._saved

    def save(self, document: Document) -> str:
        """Returns the new version. After an OSError the same document may be tried again."""
        with self._lock:
            if document.version != self._saved.version or self._on_disk != self._fingerprint():
                raise EdgeError(
                    "The files were changed in another tab or program. Reload the page."
                )
            for path, content in self._contents(document).items():
                if content != self._written[path]:
                    _replace(path, self._written[path], content)
                    self._written[path], self._on_disk = content, self._fingerprint()
            self._saved, document.version = document, self._on_disk
            return document.version

    def regions(self, video: str) -> dict[str, Box]:
        regions = sorted(self._saved.regions, key=lambda region: region.video is not None)
        return {region.name: region.box for region in regions if region.video in (None, video)}

    def _contents(self, document: Document) -> Contents:
        return {
            self._regions.path: self._regions.content(document.regions),
            self._labels.path: self._labels.content(document.videos),
            self._zones.path: self._zones.content(document.zones, document.masks),
        }

    def _fingerprint(self) -> str:
        files = (self._labels, self._regions, self._zones)
        return hashlib.sha256(repr([_bytes(file.path) for file in files]).encode()).hexdigest()


def _bytes(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _replace(path: Path, as_we_wrote_it: bytes | None, content: bytes | None) -> None:
    if (found := _bytes(path)) and found != as_we_wrote_it:
        # Someone's own file may hold comments or a layout that ours does not keep.
        backups = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
        write_whole(next(backup for backup in backups if not backup.exists()), found)
    if content:
        write_whole(path, content)
    else:
        path.unlink(missing_ok=True)
