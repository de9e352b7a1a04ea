"""The paper's figure 1: each state's filter under the frames that it likes best."""

import cv2
import numpy as np
import onnx

from edge.bundle import Bundle
from edge.detection.cells import MOVES
from edge.detection.features import Layout, window_of
from edge.detection.intervals import Candidate
from edge.geometry import Box, Track
from edge.manifest import Label
from edge.render.events import state_chances
from edge.render.jpeg import jpeg
from edge.settings.detector import GRID, ORIENTATIONS
from edge.training.matching import Interval
from edge.training.report.stills import Stills

CELL = 18
SIDE = GRID * CELL
BEST = 2
MOTION_COLOUR = (60, 190, 255)


def state_pictures(
    bundle: Bundle, right: dict[Interval, Candidate], stills: Stills
) -> dict[str, bytes]:
    """A JPEG for each label, with a column for each state."""
    layout, pictures = Layout(bundle.manifest.features), {}
    for label in bundle.manifest.labels:
        filters = layout.root(
            _root_filters(bundle.graphs[label.kind])[np.unique(label.hmm.branches[0])]
        )
        own = [(interval, won) for interval, won in right.items() if won.label.name == label.name]
        best = sorted(own, key=lambda pair: -pair[0].score)[:BEST]
        rows = [_best_frames(label, interval, won, stills) for interval, won in best]
        pictures[label.name] = jpeg(
            np.vstack([*rows, np.hstack([_glyph(each, layout) for each in filters])])
        )
    return pictures


def _root_filters(graph: bytes) -> np.ndarray:
    """Every graph applies them in its first matrix product."""
    model = onnx.load_from_string(graph).graph
    name = next(node for node in model.node if node.op_type == "Gemm").input[1]
    return onnx.numpy_helper.to_array(
        next(each for each in model.initializer if each.name == name)
    ).T


def _best_frames(label: Label, interval: Interval, won: Candidate, stills: Stills) -> np.ndarray:
    crops = []
    for number, _, *box in won.path[state_chances(won).argmax(axis=0)].tolist():
        window = window_of(Track("", Box(*box), label.kind))
        size = max(1, round(window.w)), max(1, round(window.h))
        crop = cv2.getRectSubPix(stills.frame(interval.video, int(number)), size, window.centre)
        crop = cv2.resize(crop, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        crops.append(crop if won.branch == label.hmm.branches[0] else crop[:, ::-1])
    return np.hstack(crops)


def _glyph(weights: np.ndarray, layout: Layout) -> np.ndarray:
    """Strokes for the edges that speak for the state, and arrows for the motion."""
    image = np.zeros((SIDE, SIDE, 3), np.uint8)
    edges = weights[layout.bins["gradients"]].clip(0)
    if layout.settings.silhouette:
        edges += weights[layout.bins["silhouette"]].clip(0)
    edges /= edges.max() + 1e-9
    for place in np.argsort(edges, axis=None):
        bin_, row, column = np.unravel_index(place, edges.shape)
        centre, angle = (np.array([column, row]) + 0.5) * CELL, bin_ * np.pi / ORIENTATIONS
        reach = np.array([-np.sin(angle), np.cos(angle)]) * (CELL / 2 - 1)
        start, end = np.array([centre - reach, centre + reach]).round().astype(int).tolist()
        cv2.line(image, start, end, (255 * float(edges[bin_, row, column]),) * 3, 1, cv2.LINE_AA)
    moves = weights[layout.bins["motion"]][:-1]
    if len(moves):
        arrows = np.einsum("mrc,md->rcd", moves[::2] - moves[1::2], np.sign(MOVES))
        arrows *= CELL / (np.abs(arrows).max() + 1e-9)
        for row, column in np.argwhere(np.linalg.norm(arrows, axis=2) > CELL / 2):
            centre = (np.array([column, row]) + 0.5) * CELL
            start, end = (
                (centre + np.outer([-0.5, 0.5], arrows[row, column])).round().astype(int).tolist()
            )
            cv2.arrowedLine(image, start, end, MOTION_COLOUR, 1, cv2.LINE_AA, tipLength=0.4)
    return image
