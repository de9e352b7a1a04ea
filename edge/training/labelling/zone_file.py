"""zones.yaml, to and from the page: zones and ignore masks, ready to paste into a config."""

from pathlib import Path

import msgspec
import yaml

from edge.errors import EdgeError
from edge.settings.site import Polygon, Site
from edge.tables.table import read_text
from edge.training.labelling.document import Zone

FILE_NAME = "zones.yaml"
HEADING = "# Drawn with `edge label`. Paste these lines into the camera's config.yaml.\n"


class ZoneFile:
    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        try:
            self._keys = (yaml.safe_load(read_text(self.path)) if self.path.exists() else {}) or {}
            site = msgspec.convert(self._keys, Site)
        except (yaml.YAMLError, msgspec.ValidationError, RecursionError) as error:
            raise EdgeError(f"{self.path}: {' '.join(str(error).split())}") from None
        self.zones = [Zone(name, corners) for name, corners in site.zones.items()]
        self.masks = site.ignore

    def content(self, zones: list[Zone], masks: list[Polygon]) -> bytes | None:
        def rounded(corners: Polygon) -> list[list[float]]:
            return [[round(x, 3), round(y, 3)] for x, y in corners]

        keys = self._keys | {
            "zones": {zone.name: rounded(zone.corners) for zone in zones},
            "ignore": [rounded(mask) for mask in masks],
        }
        keys = {key: value for key, value in keys.items() if value}
        text = yaml.safe_dump(keys, default_flow_style=None, allow_unicode=True, sort_keys=False)
        return (HEADING + text).encode() if keys else None
