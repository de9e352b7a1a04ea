import socket

import pytest

from edge.device import control
from edge.errors import EdgeError


def refuse(request):
    raise EdgeError("not today")


@pytest.mark.parametrize("folder", ["state", "long" * 40])
def test_verb_is_answered_and_its_refusal_comes_back(tmp_path, folder):
    state = tmp_path / folder
    state.mkdir()
    with control.serving(state, {"echo": lambda request: request, "refuse": refuse}):
        assert control.ask(state, "echo", seconds=3) == {"seconds": 3}
        assert (state / control.NAME).stat().st_mode & 0o777 == 0o660
        with pytest.raises(EdgeError, match="not today"):
            control.ask(state, "refuse")
        with pytest.raises(EdgeError, match="only these verbs: echo, refuse"):
            control.ask(state, "dance")
    assert control.ask(state, "echo") is None


def test_silent_or_babbling_caller_holds_nobody_up(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with (
        control.serving(tmp_path, {"echo": lambda request: request}),
        socket.socket(socket.AF_UNIX) as silent,
        socket.socket(socket.AF_UNIX) as babbling,
    ):
        silent.connect(control.NAME)
        babbling.connect(control.NAME)
        babbling.sendall(b"[" * control.MOST_BYTES)
        assert b"one JSON object" in babbling.recv(1000)
        assert control.ask(tmp_path, "echo", a=1) == {"a": 1}
