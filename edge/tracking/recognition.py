"""Learning a subject's colours, and knowing it by them when it turns up somewhere else."""

import math

from edge.frames import Frame, Image
from edge.geometry import Box
from edge.tracking import appearance
from edge.tracking.blobs import Floats
from edge.tracking.subject import Sighting, Subject, weight_of

# The look is studied this often, and reaches this far back.
STUDY_SECONDS = 0.28
LOOK_SECONDS = 1.5
# A missing subject is known again in a blob with this likeness.
ALIKE = 0.6


def study(subject: Subject, box: Box, mask: Image, frame: Frame) -> None:
    if (since := frame.time - subject.studied) >= STUDY_SECONDS:
        # A young subject's look is the plain mean of its life so far.
        weight = max(weight_of(since, LOOK_SECONDS), since / (frame.time - subject.born + since))
        appearance.learn(subject.look, frame.picture, mask, box, weight)
        subject.studied = frame.time


def resemblance(subject: Subject, blob: Sighting, look: Floats, now: float) -> float:
    """How well a blob away from the predicted box would do as the subject; 0 if it would not."""
    # Half its size, and its size again for each second that it has been missing.
    reach = max(subject.box.w, subject.box.h) * (0.5 + now - subject.seen)
    distance = math.dist(subject.box.centre, blob.box.centre) / reach
    if distance >= 1 or not 0.3 < blob.area / subject.area < 3:
        return 0
    likeness = appearance.likeness(look, subject.look)
    return likeness - 0.2 * distance if likeness > ALIKE else 0
