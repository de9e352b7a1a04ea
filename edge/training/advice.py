"""What the user could record to get a better bundle."""

from edge.manifest import Manifest
from edge.training.footage import ENOUGH_EXAMPLES
from edge.training.pairs import Pair
from edge.training.placing import Placed


def about(manifest: Manifest, placed: list[Placed], pairs: list[Pair]) -> list[str]:
    lines = [
        f'"{label.name}" has {label.examples} examples; '
        f"record {ENOUGH_EXAMPLES - label.examples} more for a good detector."
        for label in manifest.labels
        if label.examples < ENOUGH_EXAMPLES
    ]
    at_night = {each.example.label for each in placed if each.take.is_night(each.moments)}
    if missing := [f'"{label.name}"' for label in manifest.labels if label.name not in at_night]:
        lines.append(
            f"No example of {', '.join(missing)} is in grey night video. "
            "If the camera turns to infrared, record some then."
        )
    lines += [
        f'No region looks different after "{first}" and after "{second}", '
        "so none reports that state."
        for first, second in pairs
        if (first, second) not in manifest.pairs
    ]
    return lines
