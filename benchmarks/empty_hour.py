"""Counts `motion` messages in generated video of an empty scene, where the right count is 0.

Run it from the repository's root: python -m benchmarks.empty_hour
"""

import argparse
import sys

import numpy as np

from edge.messages import Motion
from edge.pipeline import Pipeline
from edge.progress import progress
from tests import scenery

SPELL_SECONDS = 20


def spells(start, seed):
    """Each passing disturbance, made to begin at `start`."""
    return {
        "lamp off": scenery.light(0.55),
        "lamp on": scenery.light(1.3),
        "infrared": scenery.infrared,
        "cloud": scenery.cloud(start),
        "exposure": scenery.hunting_exposure(),
        "rain": scenery.rain(seed=seed),
        "snow": scenery.snow(seed=seed),
        "insect": scenery.insect(start, seed=seed),
        "night noise": scenery.grain(9, seed),
        "bump": scenery.bumped(),
        "cover": scenery.covered,
    }


def disturbances(seconds, seed):
    """Gives (name, start, effect): every kind in turn, in a new order each round."""
    rng, names = np.random.default_rng(seed), []
    for start in range(SPELL_SECONDS, seconds - SPELL_SECONDS, SPELL_SECONDS):
        names = names or rng.permutation(list(spells(0, 0))).tolist()
        name, end = names.pop(), start + rng.uniform(0.4, 1.5) * SPELL_SECONDS
        yield name, start, scenery.during(start, end, spells(start, seed + start)[name])


def false_motion(seconds, rate, seed):
    """The start of each motion, with the disturbance that began last before it."""
    passing = list(disturbances(seconds, seed))
    lasting = [scenery.foliage(), scenery.water(), scenery.screen()]
    effects = [*lasting, *(effect for *_, effect in passing)]
    effects += [scenery.clock, scenery.key_frame_pulse()]
    pipeline, frames = Pipeline(), scenery.frames(seconds, *effects, rate=rate, seed=seed)
    for frame in progress(frames, "Watching", seconds * rate):
        for message in pipeline.process(frame):
            if isinstance(message, Motion) and message.phase == "start":
                begun = [name for name, start, _ in passing if start <= frame.time]
                yield message, begun[-1] if begun else "start-up"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=3600)
    parser.add_argument("--rate", type=int, default=15)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    found = list(false_motion(options.seconds, options.rate, options.seed))
    for message, cause in found:
        print(f"{message.seconds:7.1f} s  after {cause}: box {message.box}")
    print(f"{len(found)} motions in {options.seconds} s")
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
