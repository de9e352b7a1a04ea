"""Reading and writing CSV files."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypeVar

from edge.errors import EdgeError
from edge.files import write_whole
from edge.geometry import Box
from edge.tables import cells
from edge.tables.problems import Problems

Value = TypeVar("Value")

MOST_BYTES = 256_000_000
HEADER_WITHIN_LINES = 200
DELIMITERS = ",;\t|"
# A spreadsheet runs a cell that starts like this as a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@]")
# How R, pandas and databases write an empty cell.
_MISSING = {"NA", "NaN", "nan", "NULL", "N/A", "n/a", "#N/A"}
_SYNONYMS = {"width": "w", "height": "h"}


@dataclass(frozen=True)
class Row:
    cells: dict[str, str]
    """By column name, in lower case with underscores."""
    place: str
    decimal: str = ""

    def text(self, column: str) -> str:
        text = self.cells.get(column, "")
        return "" if text in _MISSING else text

    def number(self, column: str) -> float:
        return self._parse(column, cells.number)

    def count(self, column: str) -> int:
        return self._parse(column, cells.count)

    def seconds(self, column: str) -> float:
        return self._parse(column, cells.seconds)

    def track(self) -> str:
        """A spreadsheet or pandas may have turned the id 3 into 3.0."""
        if whole := re.fullmatch(r"(\d+)[.,]0+", self.text("track")):
            return whole[1]
        return self.text("track") and self._parse("track", lambda text, _: cells.name(text))

    def named_box(self) -> tuple[str, Box]:
        box = Box(*map(self.number, "xywh"))
        if not self.track():
            raise EdgeError("track is empty")
        if box.w <= 0 or box.h <= 0:
            raise EdgeError("w and h must be above 0")
        return self.track(), box

    def _parse(self, column: str, parse: Callable[[str, str], Value]) -> Value:
        try:
            return parse(self.text(column), self.decimal)
        except EdgeError as error:
            raise EdgeError(f"{column} {error}") from None


def read_text(path: Path) -> str:
    if path.is_dir() or not path.exists():
        raise EdgeError(f"{path}: {'is a folder' if path.is_dir() else 'no such file'}")
    if path.stat().st_size > MOST_BYTES:
        raise EdgeError(f"{path}: is larger than {MOST_BYTES // 1_000_000} MB")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise EdgeError(f'{path}, line {line}: is not UTF-8 text; save it as "CSV UTF-8"') from None


def read_rows(path: Path, problems: Problems, *layouts: Sequence[str]) -> Iterator[Row]:
    """The rows below the first line that names every column of one of the layouts."""
    lines = io.StringIO(read_text(path))
    above, delimiter, header = _find_header(path, lines, layouts)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line, decimal = above + 1, cells.decimal_mark(lines.getvalue(), delimiter)
    try:
        for record in reader:
            place, line = f"{path}, line {line}", above + reader.line_num + 1
            values = [_unguarded(cell.strip()) for cell in record]
            if _is_filler(values, header):
                continue
            if any(values[len(header) :]):
                problems.add(place, f"has {len(values)} cells, but the header has {len(header)}")
            else:
                yield Row(dict(zip(header, values, strict=False)), place, decimal)
    except csv.Error as error:
        problems.add(f"{path}, line {line}", f"cannot be read as CSV ({error})")


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    write_whole(path, table_bytes(header, rows))


def table_bytes(header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(map(guarded, row) for row in rows)
    # Excel takes a file for UTF-8 only when it starts with the mark.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig")


def _find_header(
    path: Path, lines: Iterable[str], layouts: Sequence[Sequence[str]]
) -> tuple[int, str, list[str]]:
    wanted = {column for layout in layouts for column in layout}
    nearest: set[str] = set()
    for number, line in enumerate(islice(lines, HEADER_WITHIN_LINES), 1):
        for delimiter in DELIMITERS:
            header = [_column(cell) for cell in line[:100_000].split(delimiter)]
            if not any(set(header).issuperset(layout) for layout in layouts):
                nearest = max(nearest, wanted.intersection(header), key=len)
                continue
            if twice := sorted(name for name in wanted if header.count(name) > 1):
                raise EdgeError(f"{path}, line {number}: two columns are named {twice[0]}")
            # Split again with care: the name of a column that we ignore may hold the delimiter.
            (names,) = csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True)
            return number, delimiter, [_column(name) for name in names]
    layout = max(layouts, key=lambda layout: len(nearest.intersection(layout)))
    missing = ", ".join(column for column in layout if column not in nearest)
    cause = f"has no column {missing}" if nearest else "has no header"
    raise EdgeError(f"{path}: {cause}; the first line should be {','.join(layout)}")


def _column(name: str) -> str:
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name).lower())
    return _SYNONYMS.get("_".join(words), "_".join(words))


def _is_filler(values: list[str], header: list[str]) -> bool:
    """An empty row, a comment, a total, or the header again where two files were joined."""
    if not any(values[1:]):
        return not any(values) or values[0].startswith(("# ", "```"))
    if values[0] in ("Total", "TOTAL") and header[0] != "label":
        return True
    return _column(values[0]) == header[0] and list(map(_column, values)) == header


def guarded(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
