"""Runs a pipeline over generated video, and keeps what it gave."""

from dataclasses import dataclass

from edge.messages import Health, Motion
from edge.pipeline import Pipeline
from tests.scenery import frames


@dataclass
class Watched:
    tracks: dict
    """The tracks at each frame's time."""
    messages: list

    @property
    def motion(self):
        return [message for message in self.messages if isinstance(message, Motion)]

    @property
    def health(self):
        return [message for message in self.messages if isinstance(message, Health)]

    def between(self, start, end):
        return {time: tracks for time, tracks in self.tracks.items() if start <= time < end}

    def confirmed(self, start=0, end=float("inf")):
        tracks = self.between(start, end).values()
        return {track.id for each in tracks for track in each if track.confirmed}

    def follower(self, person, start, end, overlap=0.5):
        """The id of the one track that is on the person in every frame of the stretch."""
        on_person = [
            {track.id for track in tracks if track.box.overlap(box) >= overlap}
            for time, tracks in self.between(start, end).items()
            for box in [person.box(time)]
        ]
        ids = set.intersection(*on_person)
        assert len(ids) == 1, on_person
        return ids.pop()


def watch(seconds, *effects, pipeline=None, **options):
    pipeline, watched = pipeline or Pipeline(), Watched({}, [])
    for frame in frames(seconds, *effects, **options):
        watched.messages += pipeline.process(frame)
        watched.tracks[frame.time] = pipeline.tracks
    watched.messages += pipeline.flush()
    return watched
