"""The paper's figures 3 and 4: F1 against overlap, and precision against recall."""

import io

import numpy as np
from matplotlib.figure import Figure

from edge.training.evaluation import Evaluation
from edge.training.matching import Interval, match, tally

OVERLAPS = np.linspace(0.05, 0.95, 19)


def draw(result: Evaluation, *, scored: bool) -> bytes:
    """A PNG. Precision against recall needs scores, which labels do not have."""
    figure = Figure((5.5 * (1 + scored), 4), layout="constrained")
    plots = figure.subplots(1, 1 + scored, squeeze=False)[0]
    names = sorted({each.label for each in result.truth})
    for name in names:
        found, weaker, truth = (
            [each for each in side if each.label == name] for side in result[:3]
        )
        plots[0].plot(OVERLAPS, [tally(found, truth, least).f1 for least in OVERLAPS])
        if scored:
            (line,) = plots[1].plot(
                *_precision_recall(found + weaker, truth), drawstyle="steps-pre"
            )
            counts = tally(found, truth)
            plots[1].plot(counts.recall, counts.precision, "o", color=line.get_color())
    everything = [tally(result.found, result.truth, least).f1 for least in OVERLAPS]
    plots[0].plot(OVERLAPS, everything, "k--")
    for text in plots[0].legend(plots[0].lines, [*names, "(all)"]).get_texts():
        text.set_parse_math(False)
    for plot, (across, up) in zip(
        plots, [("least overlap", "F1"), ("recall", "precision")], strict=False
    ):
        plot.set(xlabel=across, ylabel=up, xlim=(0, 1.02), ylim=(0, 1.02))
        plot.grid(alpha=0.3)
    figure.savefig(png := io.BytesIO(), format="png")
    return png.getvalue()


def _precision_recall(
    found: list[Interval], truth: list[Interval]
) -> tuple[np.ndarray, np.ndarray]:
    found = sorted(found, key=lambda each: -each.score)
    matches = match(found, truth)
    hits = np.cumsum([at in matches for at in range(len(found))])
    return hits / len(truth), hits / np.arange(1, len(found) + 1)
