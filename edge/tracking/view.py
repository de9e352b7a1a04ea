"""Changes of the camera's view to `health` messages."""

from edge.frames import Frame
from edge.messages import Health

REASONS = {
    "steady": "the view is steady",
    "covered": "the camera is covered",
    "moved": "the camera has moved, and the scene is being learned again",
}


def view_health(before: str, view: str, frame: Frame) -> list[Health]:
    if view == before:
        return []
    ok, reason = view == "steady", REASONS[view]
    return [Health(frame=frame.number, seconds=frame.time, part="view", ok=ok, reason=reason)]
