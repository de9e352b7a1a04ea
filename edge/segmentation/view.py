"""Whether the camera still shows the scene that was learned."""

from typing import Literal

View = Literal["steady", "covered", "moved"]
Trouble = Literal["blank", "moved", "relit"]

DOUBT_SECONDS = {"blank": 0.5, "moved": 0.7, "relit": 0.2}
"""A shake, a flash or a passing hand is over in this time."""
SETTLE_SECONDS = 2.0
USUAL_SECONDS = 4.0
SUDDEN_SHARE = 0.04


class Watch:
    def __init__(self) -> None:
        self.view: View = "steady"
        self.trouble: Trouble | None = None
        """While there is any, nothing is shown or learned."""
        self._lasted = self._settling = self._usual = 0.0

    def is_sudden(self, changed: float) -> bool:
        """Whether that share of the picture is much more than usually changes."""
        return changed > SUDDEN_SHARE + 2 * self._usual

    def note(self, trouble: Trouble | None, changed: float, seconds: float) -> bool:
        """Take in one frame. True when trouble has lasted, and the scene must be learned anew."""
        self._lasted = self._lasted + seconds if trouble == self.trouble else 0.0
        self.trouble, lasting = trouble, trouble and self._lasted >= DOUBT_SECONDS[trouble]
        if trouble != "blank":
            self._usual += (min(changed, 0.2) - self._usual) * min(seconds / USUAL_SECONDS, 0.1)
        if trouble is None:
            self._settling -= seconds
            self.view = "moved" if self._settling > 0 else "steady"
        elif lasting and trouble == "blank":
            self.view = "covered"
        elif lasting:
            self.trouble = None
            if trouble == "moved":
                self.view, self._settling = "moved", SETTLE_SECONDS
            return True
        return False
