"""From made-up detector outputs to events."""

import itertools
import math
import tracemalloc

import numpy as np
import pytest
from msgspec.structs import replace

from edge.detection.decider import Decider, Sighting, event_of
from edge.detection.hmm import forward_backward
from edge.detection.observer import Moment
from edge.geometry import Box, Track
from edge.manifest import Hmm, Label
from edge.settings.detector import SearchSettings
from edge.training.recipe import PAPER

RATE, NEUTRAL, POOR = 15, math.exp(-4), math.exp(-10)
HERE, BESIDE, FAR = Box(0, 0, 20, 40), Box(2, 0, 20, 40), Box(100, 0, 20, 40)


def label(name, first, **changes):
    hmm = Hmm([0.5] * 10, [np.arange(first, first + 5).repeat(2).tolist()], 12, 36, NEUTRAL, 20.0)
    return replace(Label(name, "object", 10, hmm, threshold=0.55), **changes)


WAVE, KICK = label("wave", 0), label("kick", 5)


def quiet(steps):
    return np.full((steps, 10), POOR, np.float32)


def acted(label, steps=20, strength=1.0):
    outputs = quiet(steps)
    outputs[np.arange(steps), label.hmm.branches[0][0] + np.arange(steps) * 5 // steps] = strength
    return outputs


def events(*tracks, labels=(WAVE, KICK), settings=None, least=None, every=1, confirmed=True):
    """Each track is its box and then its stretches of outputs."""
    thresholds = {each.name: each.threshold if least is None else least for each in labels}
    decider = Decider(list(labels), thresholds, settings or SearchSettings(), RATE)
    tracks = [
        (Track(str(at), box, confirmed=confirmed), np.vstack(parts))
        for at, (box, *parts) in enumerate(tracks)
    ]
    found = []
    for frame in range(0, max(len(outputs) for _, outputs in tracks), every):
        moment = Moment(frame, frame / RATE, every)
        sightings = [
            Sighting(track, outputs[frame]) for track, outputs in tracks if frame < len(outputs)
        ]
        found += [event_of(won, moment) for won in decider.update(moment, sightings)]
    return found + [event_of(won, moment) for won in decider.flush()]


def spans(found):
    return [(each.label, each.track, each.start_frame, each.end_frame) for each in found]


@pytest.mark.parametrize("length", [15, 23, 33])
def test_an_event_has_its_exact_boundaries_and_is_decided_within_a_second(length):
    (event,) = events((HERE, quiet(31), acted(WAVE, length), quiet(60)))
    assert spans([event]) == [("wave", "0", 31, 30 + length)]
    assert 0 < event.frame - event.end_frame <= RATE
    assert [box[0] for box in event.boxes] == list(range(31, 31 + length))


def test_poses_in_the_wrong_order_are_no_event():
    assert events((HERE, quiet(30), acted(WAVE)[::-1], quiet(30))) == []


def test_events_back_to_back_are_both_found():
    found = events((HERE, quiet(30), acted(WAVE), acted(KICK), acted(WAVE), quiet(30)))
    assert spans(found) == [("wave", "0", 30, 49), ("kick", "0", 50, 69), ("wave", "0", 70, 89)]


def test_one_happening_gives_one_label_unless_the_labels_go_together():
    both = (HERE, quiet(30), np.maximum(acted(WAVE), acted(KICK, strength=0.5)), quiet(30))
    assert [each.label for each in events(both)] == ["wave"]
    together = replace(WAVE, companions=["kick"]), replace(KICK, companions=["wave"])
    assert {each.label for each in events(both, labels=together)} == {"wave", "kick"}


def test_a_long_wave_is_one_wave_unless_waves_were_labelled_one_by_one():
    waving = (HERE, quiet(30), *[acted(WAVE, 12)] * 8, quiet(30))
    assert len(events(waving)) == 1
    assert len(events(waving, labels=[replace(WAVE, repeats=True), KICK])) == 8


def test_waves_with_a_pause_between_are_two():
    assert len(events((HERE, quiet(30), acted(WAVE), quiet(5), acted(WAVE), quiet(30)))) == 2


def test_people_apart_each_get_their_event_but_a_doubled_track_does_not():
    wave = quiet(30), acted(WAVE), quiet(30)
    assert {each.track for each in events((HERE, *wave), (FAR, *wave))} == {"0", "1"}
    assert len(events((HERE, *wave), (BESIDE, *wave))) == 1


def test_a_track_may_begin_or_end_during_an_event():
    assert spans(events((HERE, acted(WAVE)[7:], quiet(40)))) == [("wave", "0", 0, 12)]
    leaving = events((HERE, quiet(30), acted(WAVE)[:13]), (FAR, quiet(90)))
    assert spans(leaving) == [("wave", "0", 30, 42)]
    assert leaving[0].frame < 42 + RATE


def test_a_hidden_moment_does_not_lose_the_event():
    hidden = acted(WAVE)
    hidden[9:12] = POOR
    assert spans(events((HERE, quiet(30), hidden, quiet(30)))) == [("wave", "0", 30, 49)]


def test_missing_frames_are_bridged():
    found = events((HERE, quiet(30), acted(WAVE, 21), quiet(30)), every=3)
    assert spans(found) == [("wave", "0", 30, 48)]


def test_nothing_is_reported_of_a_track_that_is_never_confirmed():
    assert events((HERE, quiet(30), acted(WAVE), quiet(30)), confirmed=False) == []


def test_a_lower_threshold_only_adds_events():
    track = (HERE, quiet(30), acted(KICK, strength=1.3 * NEUTRAL), quiet(9), acted(WAVE), quiet(30))
    usual, lowered = spans(events(track)), spans(events(track, least=0))
    assert usual == [("wave", "0", 59, 78)]
    assert {*usual, ("kick", "0", 30, 49)} <= set(lowered)


def test_memory_does_not_grow_with_a_tracks_age_or_the_tracks_that_were():
    decider = Decider([WAVE, KICK], {"wave": 0.55, "kick": 0.55}, SearchSettings(), RATE)
    outputs, used = np.vstack([acted(WAVE), quiet(30)]), []
    tracemalloc.start()
    for frame in range(3000):
        tracks = Track("old", HERE), Track(str(frame // 50), FAR)
        decider.update(
            Moment(frame, frame / RATE, 1), [Sighting(t, outputs[frame % 50]) for t in tracks]
        )
        if frame in (999, 2999):
            used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert used[1] < used[0] + 20_000


def test_the_paper_preset_is_the_papers_search():
    """§3.4 written plainly: all intervals on a grid of ten, greedy suppression, a threshold."""
    stay = np.full(5, 0.8)
    wave = Label(
        "wave", "object", 10, Hmm(stay.tolist(), [[0, 1, 2, 3, 4]], 10, 50, 1.0, 0.0), 0.33
    )
    outputs = np.vstack([quiet(43), acted(WAVE, 28), quiet(70), acted(WAVE, 44), quiet(65)])[:, :5]
    outputs = np.maximum(outputs, np.random.default_rng(0).uniform(0.05, 0.3, outputs.shape))
    scored = [
        (
            forward_backward(outputs[start : start + length], stay).log_likelihood / length,
            start,
            start + length,
        )
        for start, length in itertools.product(range(0, 250, 10), range(10, 51, 10))
        if start + length <= 250
    ]
    kept = []
    for fit, start, stop in sorted(scored, reverse=True):
        overlaps = [
            (min(stop, b) - max(start, a)) / (max(stop, b) - min(start, a)) for a, b in kept
        ]
        if 1 / (1 + math.exp(-fit)) >= 0.33 and all(each <= 0.5**1.5 for each in overlaps):
            kept.append((start, stop))
    found = events((HERE, outputs), labels=[wave], settings=PAPER.search)
    assert len(kept) >= 2
    assert sorted((each.start_frame, each.end_frame + 1) for each in found) == sorted(kept)
    assert all(each.frame - each.end_frame == 50 for each in found)
