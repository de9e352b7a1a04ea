"""What `edge check` tries. It changes nothing, and leaves a running daemon its camera."""

import ctypes
import os
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, Literal, NamedTuple

from edge.device import clock, control
from edge.device.config import Config
from edge.device.config_file import load_config
from edge.device.log import log_files
from edge.errors import EdgeError

CAMERA_SECONDS = 15.0
LEAST_FREE_MB = 20
HOT_CELSIUS = 80
CLOCK_UNSYNCHRONISED = 5  # TIME_ERROR of adjtimex(2)

Status = dict[str, Any]


class Finding(NamedTuple):
    verdict: Literal["ok", "note", "FAIL"]
    text: str


def findings(path: Path) -> Iterator[tuple[str, Finding]]:
    try:
        config = load_config(path)
    except EdgeError as error:
        yield "config", Finding("FAIL", str(error))
        return
    yield "config", _config(path, config)
    try:
        status = control.ask(config.state_dir, "status") or {}
        yield "daemon", _daemon(status)
    except EdgeError as error:
        status = {}
        yield "daemon", Finding("FAIL", str(error))
    faults = dict(status.get("faults", {}))
    faults["broker"] = faults.pop("mqtt", None)
    for part, attempt in CHECKS.items():
        try:
            fault = faults.pop(part, None)
            yield part, Finding("FAIL", fault) if fault else attempt(config, status)
        except EdgeError as error:
            yield part, Finding("FAIL", str(error))
        except OSError as error:
            yield part, Finding("FAIL", f"{error.filename}: {error.strerror}")
    for part, fault in faults.items():
        yield part, Finding("FAIL", fault)


def _config(path: Path, config: Config) -> Finding:
    addresses = config.camera.source + (config.mqtt.url if config.mqtt else "")
    secret = ("://" in addresses and "@" in addresses) or (config.status and config.status.token)
    if secret and path.stat().st_mode & 0o004:
        return Finding("note", f"{path} holds a secret that every user can read; chmod o-r it")
    return Finding("ok", str(path))


def _daemon(status: Status) -> Finding:
    if not status:
        return Finding("note", "not running; start it with `edge run` or systemctl")
    text = f"running for {status['uptime_seconds']} s in {status['private_mb']:.0f} MB"
    if (status["temperature"] or 0) >= HOT_CELSIUS:
        return Finding("note", f"{text}, at {status['temperature']:.0f} °C; it needs more cooling")
    return Finding("ok", text)


def _camera(config: Config, status: Status) -> Finding:
    shown = config.camera.shown
    if status and not status["frames"]:
        return Finding("note", f"{shown}: the daemon is waiting for the first frame")
    if status:
        text = f"{shown}: {status['frame_rate']} frames a second, {status['dropped']} dropped"
        if status["dropped"] > 0.05 * status["frames"]:
            return Finding("note", f"{text}; lower camera.rate or camera.size, or use a substream")
        return Finding("ok", text)

    from edge.video.live.feed import Feed

    with closing(Feed(config.camera)) as feed:
        deadline = time.monotonic() + CAMERA_SECONDS
        while not (capture := feed.read(0.2)):
            late = time.monotonic() > deadline
            if late or (feed.fault and "waiting" not in feed.fault):
                raise EdgeError(feed.fault or f"{shown}: no frame came; check camera.source")
    return Finding("ok", f"{shown}: {capture.size.width}x{capture.size.height}")


def _bundle(config: Config, status: Status) -> Finding:
    if not config.bundle:
        return Finding("note", "none, so only motion is reported; `edge train` makes one")

    from edge.device.bundles import checked

    try:
        bundle, _ = checked(config.bundle, config.site)
    except EdgeError as error:
        raise EdgeError(f"{error}; copy it here again, or mend the config") from error
    if status and status["bundle"] != bundle.id:
        return Finding("note", f"the daemon is not running {bundle.id}; reload it (SIGHUP)")
    labels = ", ".join(label.name for label in bundle.manifest.labels)
    return Finding("ok", f"{bundle.id} detects {labels}")


def _broker(config: Config, status: Status) -> Finding:
    if not (settings := config.mqtt):
        return Finding("note", "none, so messages are only logged; set mqtt.url to send them")
    if status.get("broker") == settings.shown:
        return Finding("ok", f"{settings.shown}: {status['backlog']} messages waiting")
    if settings.password_credential and "CREDENTIALS_DIRECTORY" not in os.environ:
        return Finding("note", "only the service has the password; start it and check again")

    from edge.device.mqtt.link import ANSWER_SECONDS, Ack, Link
    from edge.device.mqtt.topics import Topics

    topics = Topics(settings.prefix, config.camera.name)
    with closing(Link(settings, f"edge-check-{uuid.uuid4().hex[:12]}")) as link:
        link.publish(topics.claim, b"")  # Daemons ignore what is not a claim.
        ack = link.receive(ANSWER_SECONDS)
    if not isinstance(ack, Ack) or ack.refusal:
        mend = "let the account read and write it in the broker's access list"
        raise EdgeError(f"{settings.shown} takes no messages under {topics.root}/; {mend}")
    if status:
        return Finding("note", f"{settings.shown} works, but the daemon needs a reload (SIGHUP)")
    return Finding("ok", f"{settings.shown} takes messages under {topics.root}/")


def _disk(config: Config, _status: Status) -> Finding:
    state_dir = config.state_dir
    folder = next(each for each in (state_dir, *state_dir.absolute().parents) if each.exists())
    if os.statvfs(folder).f_flag & os.ST_RDONLY:
        raise EdgeError(f"{folder} is on a read-only disk; look in dmesg for a failing card")
    if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
        raise EdgeError(f"{folder} is not a folder you can write in; change state_dir or its group")
    free = shutil.disk_usage(folder).free / 1e6
    if free < LEAST_FREE_MB:
        raise EdgeError(f"{folder} has only {free:.0f} MB free; delete recordings or other files")
    if folder == state_dir and folder.stat().st_mode & 0o007:
        return Finding("note", f"{folder} is open to every user; chmod o-rwx it")
    return Finding("ok", f"{state_dir}: {free:,.0f} MB free")


def _clock(config: Config, _status: Status) -> Finding:
    now = clock.utc(time.time())
    if fault := clock.fault():
        raise EdgeError(fault)
    files = log_files(config.state_dir / "events")
    if files and files[-1].day > now[:10]:
        raise EdgeError(f"it is {now[:10]}, but the log goes to {files[-1].day}; {clock.MEND}")
    # With all its fields zero, the call only reads.
    if ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(512)) == CLOCK_UNSYNCHRONISED:
        return Finding("note", f"{now}, but not synchronised; {clock.MEND}")
    return Finding("ok", now)


CHECKS: dict[str, Callable[[Config, Status], Finding]] = {
    "camera": _camera,
    "bundle": _bundle,
    "broker": _broker,
    "disk": _disk,
    "clock": _clock,
}
