"""The one pass over a frame's pixels, in horizontal bands that threads take in turn.

A row first learns the frame before, whose objects are known by now, and is then compared with the
new one while its Gaussians are in the cache. The bands are the same for any number of threads, and
none reads what another is writing, so the result is too.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from edge.frames import Image
from edge.geometry import Size
from edge.kernels import kernel
from edge.segmentation.evidence import Sight, Weighing, find_unmatched, sum_windows, weigh_row
from edge.segmentation.lanes import LANES, aligned_zeros, padded, take_ticket
from edge.segmentation.mixture import Guards, Mixture, Rates, Shape, learn_row
from edge.segmentation.planes import Source

BAND = 32
PIXELS_A_THREAD = 50_000
"""With fewer, waking a thread takes longer than the work it would do."""


class Sweeper:
    def __init__(self, size: Size, threads: int) -> None:
        threads = max(1, min(threads, size.width * size.height // PIXELS_A_THREAD))
        self._pool = ThreadPoolExecutor(max(threads - 1, 1), "segmenter")
        self._sums = list(aligned_zeros((threads, padded(size.width) + 2 * LANES), np.int16))
        self._tickets = np.zeros(size.height // BAND + 2, np.int64)

    def sweep(self, *work: object) -> int:
        """Takes `_sweep`'s arguments from `source` on, and gives the sum of its results."""
        self._tickets.fill(0)
        helpers = [self._pool.submit(_sweep, self._tickets, sums, *work) for sums in self._sums[1:]]
        changed = _sweep(self._tickets, self._sums[0], *work)
        for helper in helpers:
            changed += 0 if helper.cancel() else helper.result()
        return changed


@kernel
def _sweep(
    tickets: np.ndarray, sums: np.ndarray, source: Source, mask: Image, mixture: Mixture,
    sight: Sight, guards: Guards, shape: Shape, weighing: Weighing, rates: Rates,
) -> int:  # fmt: skip
    """Fill `sight` and clear `mask`. Gives the number of newly changed pixels.

    The first ticket deals out bands. The others count the finished neighbours of each seam
    between bands, whose windows are summed by whichever comes second.
    """
    height, radius, changed = len(mask), weighing.radius, 0
    while True:
        band = take_ticket(tickets, (0,))
        top, bottom = band * BAND, min((band + 1) * BAND, height)
        if top >= height:
            return changed
        for y in range(top, bottom):
            if y - rates.first_turn & 7 < rates.turns:
                learn_row(mixture, sight.planes, sight.evidence, guards, y, shape, rates)
            find_unmatched(source, mixture.gaussians, sight, y, shape)
            changed += weigh_row(mixture, sight, guards.objects, top, y, shape, weighing)
        mask[top:bottom].fill(0)
        first = top + (-radius if top == 0 or take_ticket(tickets, (band,)) else radius)
        end = bottom + (
            radius if bottom == height or take_ticket(tickets, (band + 1,)) else -radius
        )
        for y in range(max(first, 0), min(end, height)):
            sum_windows(sight, sums, y, weighing)
