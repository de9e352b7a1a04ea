"""The status page's server. Pictures are drawn on its threads, and only when asked for."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2
import msgspec
import numpy as np
from flask import Response, request

from edge.device.config import StatusSettings
from edge.device.status.view import HISTORY_SECONDS, Moment, View
from edge.frames import Frame
from edge.messages import Event, Message, Motion, State
from edge.render.jpeg import jpeg
from edge.render.tracks import draw_tracks
from edge.video.capture import Capture
from edge.web.server import Server, page_app

if TYPE_CHECKING:
    from edge.device.daemon import Daemon

logger = logging.getLogger(__name__)

MOST_RECENT = 20
# Captions would hide a smaller picture.
LEAST_WIDTH = 640
HALF_TINT = np.array([110, 20, 127], np.uint8)


class StatusPage:
    def __init__(self, daemon: "Daemon", settings: StatusSettings) -> None:
        self._daemon, self._view = daemon, View()
        app = page_app(Path(__file__).with_name("static"))
        app.add_url_rule("/now.json", "now", self._now)
        app.add_url_rule("/picture.jpg", "picture", self._picture)
        self._server = Server(app, settings.host, settings.port, settings.token)
        logger.info("The status page is at %s", self._server.url.partition("?")[0])

    def see(self, capture: Capture | None, frame: Frame | None, messages: list[Message]) -> None:
        if frame:
            self._view.update(frame, self._daemon.pipeline)

    def close(self) -> None:
        self._server.close()

    def _picture(self) -> Response:
        self._view.watch()
        if not (moment := self._view.moment):
            return Response(status=204)
        image = moment.frame.picture.bgr()
        if "mask" in request.args and moment.mask is not None:
            objects = moment.mask > 0
            image[objects] = image[objects] // 2 + HALF_TINT
        if (zoom := LEAST_WIDTH // image.shape[1]) > 1:
            image = np.asarray(cv2.resize(image, None, fx=zoom, fy=zoom), np.uint8)
        if "tracks" in request.args:
            draw_tracks(image, moment.tracks, moment.frame.picture.size, _captions(moment))
        return Response(jpeg(image), mimetype="image/jpeg")

    def _now(self) -> Response:
        self._view.watch()
        daemon, moment = self._daemon, self._view.moment
        now = {
            "status": daemon.status(),
            "zones": daemon.config.zones,
            "ignore": daemon.config.ignore,
            "history_seconds": HISTORY_SECONDS,
            "labels": self._labels(moment) if moment else [],
            "recent": _recent(list(daemon.recent.copy()), with_motion=not daemon.bundle),
        }
        return Response(msgspec.json.encode(now), mimetype="application/json")

    def _labels(self, moment: Moment) -> list[dict[str, Any]]:
        return [
            {
                "name": label,
                "threshold": float(threshold),
                "zones": self._daemon.config.label_zones.get(label, []),
                "trace": self._view.trace(label, moment.frame.time),
            }
            for label, threshold in moment.thresholds.items()
        ]


def _captions(moment: Moment) -> dict[str, str]:
    best = {
        track: max(scores.items(), key=lambda item: item[1])
        for track, scores in moment.scores.items()
        if scores
    }
    return {
        track: f"{track}: {label} {score:.2f}"
        for track, (label, score) in best.items()
        if score >= moment.thresholds[label] / 2
    }


def _recent(messages: list[Message], with_motion: bool) -> list[dict[str, str | None]]:
    rows = []
    for message in reversed(messages):
        if isinstance(message, Event):
            what, detail = message.label, f"score {message.score:.2f}, track {message.track}"
        elif isinstance(message, State):
            what, detail = message.track, f"is now {message.state}"
        elif isinstance(message, Motion) and with_motion and message.phase == "start":
            what, detail = "motion", ", ".join(message.zones)
        else:
            continue
        rows.append({"time": message.time, "what": what, "detail": detail})
    return rows[:MOST_RECENT]
