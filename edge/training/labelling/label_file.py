"""labels.csv, to and from the page."""

from edge.tables.problems import Problems
from edge.tables.table import read_rows, table_bytes
from edge.training.labelling.document import Marked, Work
from edge.training.labelling.library import Library
from edge.training.labels import sheet
from edge.training.labels.examples import IGNORE, to_example
from edge.training.labels.videos import Videos

COLUMNS = ("video", "label", "start_frame", "end_frame", "track", "x", "y")
UNREVIEWED = {"label": IGNORE, "note": "not reviewed"}
_REWRITTEN = {*COLUMNS, *(column for layout in sheet.LAYOUTS for column in layout)}


class LabelFile:
    def __init__(self, library: Library) -> None:
        self.path = library.folder / sheet.FILE_NAME
        self.videos: dict[str, Work] = {}
        self._elsewhere: list[dict[str, str]] = []
        """Rows about videos that are not in the folder now."""
        if self.path.exists():
            self._read(library)

    def content(self, videos: dict[str, Work]) -> bytes | None:
        rows = [row for name in sorted(videos) for row in _rows(name, videos[name])]
        rows += self._elsewhere
        columns = [*dict.fromkeys([*COLUMNS, *(column for row in rows for column in row)])]
        return table_bytes(columns, (map(row.get, columns) for row in rows)) if rows else None

    def _read(self, library: Library) -> None:
        videos, problems = Videos(self.path), Problems()
        names = {path.resolve(): name for name, path in library.paths.items()}
        for row in read_rows(self.path, problems, *sheet.LAYOUTS):
            with problems.at(row.place):
                mark = sheet.mark(row, videos)
                cells = {column: text for column, text in row.cells.items() if text}
                if not (name := names.get(mark.video.resolve())):
                    self._elsewhere.append(cells)
                    continue
                work = self.videos.setdefault(name, Work())
                extra = {column: cells[column] for column in cells if column not in _REWRITTEN}
                if not mark.label:
                    work.extra |= extra
                    continue
                _, label, start, end, track, point, *_ = to_example(mark, library.index(name))
                if UNREVIEWED.items() <= cells.items():
                    work.unreviewed.append((start, end))
                else:
                    work.events.append(Marked(label, start, end, track, point, extra))
        problems.raise_any()


def _rows(video: str, work: Work) -> list[dict]:
    rows: list[dict] = [
        {"start_frame": start, "end_frame": end, **UNREVIEWED} for start, end in work.unreviewed
    ]
    for event in work.events:
        x, y = (f"{value:g}" for value in event.point) if event.point else (None, None)
        cells = (video, event.label, event.start, event.end, event.track, x, y)
        rows.append(event.extra | dict(zip(COLUMNS, cells, strict=True)))
    rows.sort(key=lambda row: row["start_frame"])
    if work.extra or not rows:
        rows.insert(0, work.extra)
    return [row | {"video": video} for row in rows]
