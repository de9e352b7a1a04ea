"""regions.csv, to and from the page. The file counts pixels, and a folder's videos may differ."""

from edge.geometry import Box, Size
from edge.tables.regions import COLUMNS, FILE_NAME, read_regions
from edge.tables.table import table_bytes
from edge.training.labelling.document import Region
from edge.training.labelling.library import Library

# Boxes that overlap this much are one box, rounded to the pixels of two sizes.
SAME = 0.9


class RegionFile:
    def __init__(self, library: Library, labelled: list[str]) -> None:
        self.path, self._library = library.folder / FILE_NAME, library
        self.regions: list[Region] = []
        self._elsewhere: list[tuple] = []
        """Rows about videos that are not in the folder now."""
        if self.path.exists():
            self._read(labelled)

    def content(self, regions: list[Region]) -> bytes | None:
        sizes, rows = self._library.sizes() if regions else {}, list(self._elsewhere)
        alike = len(set(sizes.values())) == 1
        for region in regions:
            videos = [region.video] if region.video else list(sizes)[: 1 if alike else None]
            for video in filter(sizes.__contains__, videos):
                named = region.video or (None if alike else video)
                rows.append((region.name, *region.box.scaled(*sizes[video]).rounded(), named))
        columns = [*COLUMNS, "video"] if any(row[-1] for row in rows) else COLUMNS
        return table_bytes(columns, (row[: len(columns)] for row in rows)) if rows else None

    def lacks_videos(self) -> bool:
        """Whether videos that differ in size need rows of their own, which the file has not."""
        differ = self.regions and len(set(self._library.sizes().values())) > 1
        return bool(differ) and self.path.read_bytes() != self.content(self.regions)

    def _read(self, labelled: list[str]) -> None:
        table, sizes = read_regions(self.path), self._library.sizes()
        names = {self._library.paths[name].resolve(): name for name in sizes}
        # Rows with no video were drawn on one that was there before any newcomer.
        usual = next((sizes[name] for name in [*labelled, *sizes] if name in sizes), Size(1, 1))
        self.regions = [Region(name, _fractions(box, usual)) for name, box in table.shared.items()]
        by_name: dict[str, list[Region]] = {}
        for path, boxes in table.videos.items():
            for name, box in boxes.items():
                if video := names.get(path.resolve()):
                    region = Region(name, _fractions(box, sizes[video]), video)
                    by_name.setdefault(name, []).append(region)
                else:
                    inside = path.is_relative_to(self.path.parent)
                    written = path.relative_to(self.path.parent) if inside else path
                    self._elsewhere.append((name, *box, written.as_posix()))
        for name, (first, *others) in by_name.items():
            everywhere = others and all(first.box.overlap(other.box) > SAME for other in others)
            if everywhere and name not in table.shared and len(set(sizes.values())) > 1:
                self.regions.append(Region(name, first.box))
            else:
                self.regions += [first, *others]


def _fractions(box: Box, size: Size) -> Box:
    return box.scaled(1 / size.width, 1 / size.height)
