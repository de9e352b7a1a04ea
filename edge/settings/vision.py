"""Everything between a source and its tracks."""

import msgspec

from edge.settings.analysis import Analysis
from edge.settings.segmenter import SegmenterSettings
from edge.settings.tracker import TrackerSettings


class Vision(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    analysis: Analysis = Analysis()
    segmenter: SegmenterSettings = SegmenterSettings()
    tracker: TrackerSettings = TrackerSettings()
