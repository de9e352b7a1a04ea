"""Slow work that the frame loop must not wait for."""

import queue
import threading
from collections.abc import Callable

Job = Callable[[], object]


class Worker:
    """Does jobs in order on one thread. `on_fault` is told why one failed."""

    def __init__(self, name: str, on_fault: Callable[[str], object], *, patient: bool) -> None:
        """A patient worker waits for room rather than refuse a job: a file can wait."""
        self._on_fault, self._patient = on_fault, patient
        self._jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._progress = threading.Condition()
        self._thread = threading.Thread(target=self._work, name=name, daemon=True)
        self._thread.start()

    def offer(self, job: Job, most_waiting: int) -> bool:
        """False if the job was refused, because `most_waiting` are ahead of it."""
        with self._progress:
            room = self._progress.wait_for(
                lambda: self._jobs.qsize() < most_waiting, None if self._patient else 0
            )
        if room:
            self._jobs.put(job)
        return room

    def close(self, last: Job) -> None:
        self._jobs.put(last)
        self._jobs.put(None)
        self._thread.join()

    def _work(self) -> None:
        while job := self._jobs.get():
            try:
                job()
            except Exception as error:  # No picture is worth stopping detection for.
                self._on_fault(getattr(error, "strerror", None) or repr(error))
            with self._progress:
                self._progress.notify()
