"""Scoring the intervals along one track as its detector outputs come in (FBW §3.4)."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.detection.hmm import IMPOSSIBLE, Chains, fit_intervals
from edge.detection.observer import Moment
from edge.geometry import Box
from edge.manifest import Label
from edge.settings.detector import SearchSettings

Outputs = NDArray[np.float32]
"""b(O) of each detector, in (0, 1]."""

LULL_SECONDS = 0.4
"""A label whose poses were absent for this long can happen anew."""
UNSEEN_ODDS = 1 / math.e
"""Of a step before a track began or after it ended. At even odds, any half event would pass."""
NOWHERE = (math.nan,) * 6


class Candidate(NamedTuple):
    label: Label
    track: str
    fit: float
    start: int
    end: int
    """Steps; both belong to it."""
    path: NDArray[np.float64]
    """For each step in which the track was there: frame, time, x, y, w, h."""
    outputs: Outputs
    seen: NDArray[np.intp]
    """Which of the outputs' steps the path covers."""
    branch: list[int]
    bout: int
    """Equal for a label's intervals on a track that have no lull between them."""

    @property
    def score(self) -> float:
        return score_of(self.label, self.fit)

    @property
    def passes(self) -> bool:
        """The learned threshold, whatever the user has put in its place."""
        return self.score >= self.label.threshold


def score_of(label: Label, fit: float) -> float:
    return 0.5 + 0.5 * math.tanh((label.slope * fit + label.bias) / 2)


def fit_for(label: Label, score: float) -> float:
    """The least fit that reaches the score."""
    if score <= 0 or score >= 1:
        return IMPOSSIBLE / 2 if score <= 0 else math.inf
    return (math.log(score / (1 - score)) - label.bias) / label.slope


class Search:
    """The HMMs of the labels that are scored on one kind of track."""

    def __init__(
        self,
        labels: list[Label],
        thresholds: dict[str, float],
        settings: SearchSettings,
        rate: float,
    ) -> None:
        self.settings, self.lull = settings, math.ceil(LULL_SECONDS * rate)
        self.branches = [(label, branch) for label in labels for branch in label.hmm.branches]
        hmms = [label.hmm for label, _ in self.branches]
        self.chains = Chains(
            np.cumsum([0] + [len(hmm.stay) for hmm in hmms], dtype=np.int64),
            np.concatenate([branch for _, branch in self.branches], dtype=np.int64),
            np.concatenate([hmm.stay for hmm in hmms], dtype=np.float64),
            np.array([hmm.shortest for hmm in hmms], np.int64),
            np.array([hmm.longest for hmm in hmms], np.int64),
            np.array([hmm.neutral for hmm in hmms], np.float64),
            np.array([hmm.damping for hmm in hmms], np.float64),
        )
        self.longest = int(self.chains.longest.max())
        self.least = np.array(
            [fit_for(label, thresholds[label.name]) for label, _ in self.branches]
        )
        self.beta = np.zeros(len(self.chains.stay) + 1)
        self.fits = np.zeros((len(hmms), self.longest + 1))
        self.width = int(self.chains.detectors.max()) + 1
        self.neutral = np.ones(self.width, np.float32)
        self.unseen_steps = int(settings.unseen_share * self.chains.damping.max())
        for label, branch in self.branches:
            self.neutral[branch] = label.hmm.neutral
        self.unseen_outputs = self.neutral * np.float32(UNSEEN_ODDS)
        # An event's first and last poses are often those of rest, so only the others tell a lull.
        self.inner = {
            label.name: [at for branch in label.hmm.branches for at in sorted(set(branch))[1:-1]]
            for label in labels
        }


class Timeline:
    """One track's last steps."""

    def __init__(self, track: str, search: Search, step: int) -> None:
        self._track, self._search, self._step = track, search, step
        room = 2 * search.longest
        self._outputs = np.empty((room, search.width), np.float32)
        self._path = np.empty((room, 6))
        self._used = self._age = self._unchanged = 0
        self._latest: Outputs | None = None
        self._lively = np.full(search.width, step - search.lull - 1)
        self._found_nothing = True
        self._bouts: dict[str, int] = {}
        self._best = np.full(len(search.branches), IMPOSSIBLE)
        for _ in range(search.unseen_steps):
            self._append(search.unseen_outputs, NOWHERE)

    @property
    def scores(self) -> dict[str, float]:
        """Of each label's best interval that ends now."""
        ranked = sorted(zip(self._best.tolist(), range(len(self._best)), strict=True))
        labels = [(self._search.branches[chain][0], fit) for fit, chain in ranked]
        return {label.name: score_of(label, fit) for label, fit in labels}

    def extend(self, outputs: Outputs, moment: Moment, box: Box) -> list[Candidate]:
        self._age += 1
        self._unchanged = self._unchanged + 1 if outputs is self._latest else 0
        self._latest = outputs
        return self._advance(outputs, (moment.number, moment.time, *box), missing=0)

    def end(self) -> list[Candidate]:
        """The intervals that were under way when the track ended."""
        search = self._search
        return [
            candidate
            for missing in range(1, search.unseen_steps + 1)
            for candidate in self._advance(search.unseen_outputs, NOWHERE, missing)
        ]

    def _append(self, outputs: Outputs, place: tuple[float, ...]) -> None:
        if self._used == len(self._outputs):
            self._used //= 2
            self._outputs[: self._used] = self._outputs[self._used :]
            self._path[: self._used] = self._path[self._used :]
        self._outputs[self._used], self._path[self._used] = outputs, place
        self._used += 1

    def _advance(self, outputs: Outputs, place: tuple[float, ...], missing: int) -> list[Candidate]:
        search, stride = self._search, self._search.settings.stride
        self._append(outputs, place)
        self._step += 1
        self._follow_bouts(outputs)
        # Once every interval lies in a still stretch, each step would find the same nothing.
        at_rest = self._unchanged > search.longest + stride and self._found_nothing
        if self._step % stride or at_rest:
            return []
        fit_intervals(self._outputs[: self._used], *search.chains, stride, search.beta, search.fits)
        self._rule_out_unseen(missing)
        self._best = search.fits.max(axis=1)
        found = []
        for chain in np.flatnonzero(self._best >= search.least).tolist():
            fits = search.fits[chain]
            least = self._best[chain] if search.settings.one_per_happening else search.least[chain]
            lengths = np.flatnonzero(fits >= least).tolist()
            found += [self._candidate(chain, length) for length in lengths]
        self._found_nothing = not found
        return found

    def _rule_out_unseen(self, missing: int) -> None:
        """Intervals that lie too far before the track's start, or after its end."""
        fits, share = self._search.fits, self._search.settings.unseen_share
        if missing:
            fits[:, : math.ceil(missing / share)] = IMPOSSIBLE
        if self._age < self._search.longest:
            fits[:, int(self._age / (1 - share)) + 1 :] = IMPOSSIBLE

    def _follow_bouts(self, outputs: Outputs) -> None:
        search, lively = self._search, outputs > self._search.neutral
        if not lively.any():
            return
        for name, inner in search.inner.items():
            if lively[inner].any() and self._step - self._lively[inner].max() > search.lull:
                self._bouts[name] = self._step
        self._lively[lively] = self._step

    def _candidate(self, chain: int, length: int) -> Candidate:
        label, branch = self._search.branches[chain]
        steps = slice(self._used - length, self._used)
        seen = np.flatnonzero(~np.isnan(self._path[steps, 0]))
        start, end = (self._step - length + 1 + seen[[0, -1]]).tolist()
        path, outputs = self._path[steps][seen], self._outputs[steps].copy()
        fit, bout = float(self._search.fits[chain, length]), self._bouts.get(label.name, -start)
        return Candidate(label, self._track, fit, start, end, path, outputs, seen, branch, bout)
