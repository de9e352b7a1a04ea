import threading

import pytest

from edge.device import log, outbox
from tests.device.running import EVENTS, configured, event, having, ids, logged, say, sending
from tests.servers import wait_for

# Larger than the slack in a file's last page.
BOXES = [(frame, 100, 100, 100, 100) for frame in range(300)]


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(outbox, "RETRY_SECONDS", 0.05)


@pytest.mark.parametrize("cause", ["No space left", "Read-only"])
def test_messages_go_out_while_the_disk_fails_and_are_logged_afterwards(
    small_disk, broker, subscriber, cause
):
    state = small_disk.path / "state"
    with sending(configured(state, broker)) as journal:
        said = say(journal, [event()])
        wait_for(lambda: subscriber.payloads(EVENTS))
        small_disk.fill() if cause == "No space left" else small_disk.set_read_only(True)
        said += say(journal, [event(boxes=BOXES) for _ in range(150)])
        (fault,) = wait_for(lambda: having(subscriber.messages(EVENTS), part="disk"))
        assert cause in fault["reason"] and not fault["ok"]
        assert ids(having(subscriber.messages(EVENTS), type="event")) == ids(said)
        assert ids(logged(state)) == ids(said[:1])

        small_disk.set_read_only(False)
        small_disk.free()
        wait_for(lambda: having(subscriber.messages(EVENTS), part="disk", ok=True))
    assert ids(logged(state)) == ids(subscriber.messages(EVENTS))


def test_clips_are_given_up_before_messages(small_disk):
    state = small_disk.path / "state"
    with sending(configured(state)) as journal:
        small_disk.fill()
        journal.outbox.make_room = lambda: small_disk.free() or True
        said = say(journal, [event(boxes=BOXES)])
    assert ids(logged(state)) == ids(said)


def test_queue_for_a_full_disk_is_bounded_and_its_losses_are_reported(small_disk, monkeypatch):
    monkeypatch.setattr(outbox, "MOST_UNWRITTEN_BYTES", 50_000)
    state = small_disk.path / "state"
    with sending(configured(state)) as journal:
        small_disk.fill()
        said = say(journal, [event(boxes=BOXES) for _ in range(40)])
        wait_for(lambda: "disk" in journal.standing.faults)
        assert journal.outbox.unwritten < 10
        small_disk.free()
        report = wait_for(lambda: logged(state, part="log"))[0]
    kept = ids(logged(state, type="event"))
    assert kept == ids(said)[-len(kept) :]
    assert report["reason"].startswith(f"{40 - len(kept)} messages")


def test_disk_that_hangs_does_not_silence_the_camera(state, broker, subscriber, monkeypatch):
    monkeypatch.setattr(outbox, "STUCK_SECONDS", 0.1)
    mended = threading.Event()
    monkeypatch.setattr(log.os, "fsync", lambda _: mended.wait())
    with sending(configured(state, broker)) as journal:
        said = say(journal, [event()])
        try:
            wait_for(lambda: having(subscriber.messages(EVENTS), part="disk", ok=False))
        finally:
            mended.set()
    assert ids(subscriber.messages(EVENTS))[0] == ids(logged(state))[0] == said[0].id


def test_damaged_line_or_cursor_costs_no_other_message(state, broker, subscriber):
    with sending(configured(state)) as journal:
        said = say(journal, [event("a"), event("rotten"), event("c")])
    (path,) = (state / "events").iterdir()
    path.write_bytes(path.read_bytes().replace(b'"rotten"', b"\xff" * 8))
    (state / "cursor.json").write_bytes(bytes(20))
    with sending(configured(state, broker)):
        wait_for(lambda: len(subscriber.payloads(EVENTS)) == 2)
    assert ids(subscriber.messages(EVENTS)) == ids(said[::2])
