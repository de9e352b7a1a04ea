"""Collecting a file's faults, so that the user can mend them all in one go."""

from collections.abc import Iterator
from contextlib import contextmanager

from edge.errors import EdgeError

MOST_SHOWN = 50


class Problems:
    def __init__(self) -> None:
        self._shown: list[str] = []
        self._count = 0

    def add(self, place: str, cause: object) -> None:
        self._count += 1
        if len(self._shown) < MOST_SHOWN:
            self._shown.append(f"{place}: {str(cause).removeprefix(f'{place}: ')}")

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """An EdgeError inside ends the block and is noted under `place`."""
        try:
            yield
        except EdgeError as error:
            self.add(place, error)

    def raise_any(self) -> None:
        hidden = self._count - len(self._shown)
        if self._count:
            raise EdgeError("\n".join(self._shown + [f"and {hidden} more"] * bool(hidden)))
