"""Closing what a daemon left open when it died."""

import uuid
from contextlib import suppress
from pathlib import Path

import msgspec

from edge.device.log import contents, log_files
from edge.messages import AnyMessage, Message, Motion

# Every start does this, so a motion that is still open cannot be far back.
FILES_SEARCHED = 10


def unfinished_motion(folder: Path) -> list[Message]:
    """The end that the log's last motion lacks, placed at the last message before the death."""
    last: Message | None = None
    for file in reversed(log_files(folder)[-FILES_SEARCHED:]):
        for line in reversed(contents(file).splitlines()):
            with suppress(ValueError, RecursionError):
                message = msgspec.json.decode(line, type=AnyMessage)
                last = last or message
                if isinstance(message, Motion):
                    return [_ended(message, last)] if message.phase == "start" else []
    return []


def _ended(start: Motion, last: Message) -> Motion:
    return msgspec.structs.replace(
        start,
        id=uuid.uuid4().hex,
        phase="end",
        interrupted=True,
        frame=last.frame,
        end_frame=last.frame,
        seconds=last.seconds,
        end_seconds=last.seconds,
        time=last.time,
        end_time=last.time,
    )
