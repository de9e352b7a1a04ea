"""The one file that goes from the laptop to the device: a manifest and ONNX graphs, zipped."""

import hashlib
import io
import zipfile
import zlib
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path

import msgspec

from edge.errors import EdgeError
from edge.files import write_whole
from edge.manifest import FORMAT, Kind, Manifest

MANIFEST = "manifest.json"
MOST_BYTES = 64 * 2**20
"""Of the file, and of each graph in it."""
MOST_MANIFEST_BYTES = 8 * 2**20


class _Version(msgspec.Struct):
    format: int


@dataclass(frozen=True)
class Bundle:
    manifest: Manifest
    graphs: dict[Kind, bytes]
    """The detectors for each kind of track."""
    name: str = field(default="the bundle", compare=False)
    """For messages."""

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Bundle":
        try:
            with Path(path).open("rb") as file:
                return cls.from_bytes(file.read(MOST_BYTES + 1), str(path))
        except OSError as error:
            raise EdgeError(f"{path}: cannot read the bundle ({error.strerror})") from error

    @classmethod
    def from_bytes(cls, data: bytes, name: str) -> "Bundle":
        if len(data) > MOST_BYTES:
            raise EdgeError(f"{name}: a bundle is at most {MOST_BYTES // 2**20} MB")
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                manifest = _read_manifest(archive)
                kinds = sorted({label.kind for label in manifest.labels})
                graphs = {kind: _read_graph(archive, manifest, kind) for kind in kinds}
                return cls(manifest, graphs, name)
        except EdgeError as error:
            raise EdgeError(f"{name}: {error}") from error
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            raise EdgeError(f"{name}: not a bundle, or damaged or half copied ({error})") from error

    @cached_property
    def id(self) -> str:
        return _checksum(self._manifest_json())[:12]

    def save(self, path: str | PathLike[str]) -> None:
        """The file appears under its name only when it is whole."""
        members = {MANIFEST: self._manifest_json()}
        members |= {f"{kind}.onnx": graph for kind, graph in self.graphs.items()}
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for name, data in members.items():
                # A bare ZipInfo has a fixed date, so equal bundles are equal files.
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
        try:
            write_whole(Path(path), packed.getvalue())
        except OSError as error:
            raise EdgeError(f"{path}: cannot write the bundle ({error.strerror})") from error

    def _manifest_json(self) -> bytes:
        checksums = {kind: _checksum(graph) for kind, graph in sorted(self.graphs.items())}
        return msgspec.json.encode(msgspec.structs.replace(self.manifest, checksums=checksums))


def _read_manifest(archive: zipfile.ZipFile) -> Manifest:
    text = _read_member(archive, MANIFEST, MOST_MANIFEST_BYTES)
    try:
        version = msgspec.json.decode(text, type=_Version).format
        if version > FORMAT:
            raise EdgeError(f"format {version} comes from a newer release; upgrade edge here")
        return msgspec.json.decode(text, type=Manifest)
    except msgspec.DecodeError as error:
        raise EdgeError(f"{MANIFEST}: {error}") from error


def _read_graph(archive: zipfile.ZipFile, manifest: Manifest, kind: Kind) -> bytes:
    graph = _read_member(archive, f"{kind}.onnx", MOST_BYTES)
    if _checksum(graph) != manifest.checksums.get(kind):
        raise EdgeError(f"{kind}.onnx does not match its checksum")
    # The key under which a tensor names the file that holds its data.
    if b"location" in graph:
        raise EdgeError(f"{kind}.onnx refers to a file outside the bundle")
    return graph


def _read_member(archive: zipfile.ZipFile, name: str, most_bytes: int) -> bytes:
    if name not in archive.namelist():
        raise EdgeError(f"not a bundle: it holds no {name}")
    member = archive.getinfo(name)
    # Other methods unpack without bound, whatever size the header states.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise EdgeError(f"{name} is not compressed with deflate")
    if member.file_size > most_bytes:
        raise EdgeError(f"{name} is over {most_bytes // 2**20} MB")
    with archive.open(member) as file:
        return file.read(member.file_size)


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
