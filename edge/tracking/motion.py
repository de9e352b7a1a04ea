"""Moving tracks to `motion` messages: one when anything starts to move, one when all is still."""

from dataclasses import dataclass
from typing import Literal

from edge.frames import Frame
from edge.geometry import Box, enclose
from edge.messages import Motion
from edge.tracking.movement import PAUSE_SECONDS, Step
from edge.tracking.zones import Zones


@dataclass
class Spell:
    """One stretch of motion, so far."""

    first: Step
    last: Step
    extent: Box
    zones: list[str]

    def message(self, phase: Literal["start", "end"], frame: Frame) -> Motion:
        return Motion(
            frame=frame.number,
            seconds=frame.time,
            phase=phase,
            start_frame=self.first.number,
            start_seconds=self.first.time,
            end_frame=self.last.number,
            end_seconds=self.last.time,
            box=frame.to_source(self.extent).rounded(),
            zones=self.zones.copy(),
        )


class MotionReporter:
    def __init__(self) -> None:
        self._spell: Spell | None = None

    def update(self, frame: Frame, steps: list[Step], zones: Zones) -> list[Motion]:
        spell = self._spell
        if not steps:
            quiet = spell and frame.time - spell.last.time > PAUSE_SECONDS
            return self.flush(frame) if quiet else []
        boxes = [step.box for step in steps]
        visited = zones.visited(boxes, frame.picture.size)
        if not spell:
            self._spell = Spell(min(steps), max(steps), enclose(boxes), visited)
            return [self._spell.message("start", frame)]
        spell.last, spell.extent = max(spell.last, *steps), enclose([spell.extent, *boxes])
        spell.zones += [zone for zone in visited if zone not in spell.zones]
        return []

    def flush(self, frame: Frame) -> list[Motion]:
        spell, self._spell = self._spell, None
        return [spell.message("end", frame)] if spell else []
