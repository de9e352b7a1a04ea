"""One steady time for a camera whose own timestamps drift, jump and start again."""

# A stamp is believed while it keeps the frame this close to the moment it arrived.
MOST_EARLY = 1.0
MOST_LATE = 8.0
# The share by which an interval may be stretched to follow the device's clock.
SLEW = 0.02
LEAST_STEP = 0.001


class Timeline:
    """Keeps the camera's intervals, which have no network jitter, on the device's clock."""

    def __init__(self) -> None:
        self._time = self._arrival = -LEAST_STEP
        self._stamp: float | None = None

    def restart(self) -> None:
        """The next stamp has nothing to do with the last."""
        self._stamp = None

    def place(self, stamp: float | None, arrival: float) -> float:
        """The frame's time, in the seconds of `arrival`. It always grows."""
        step = 0.0 if stamp is None or self._stamp is None else stamp - self._stamp
        late = arrival - (self._time + step)
        if step > 0 and -MOST_EARLY < late < MOST_LATE:
            step += max(-SLEW * step, min(late, SLEW * step))
        else:
            step = max(arrival - self._time, (1 - SLEW) * (arrival - self._arrival))
        self._time += max(step, LEAST_STEP)
        self._stamp, self._arrival = stamp, arrival
        return self._time
