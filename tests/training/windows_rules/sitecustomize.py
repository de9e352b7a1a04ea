"""Holds a process on Linux, and its workers, to the rules of Windows.

Libraries choose their own way there, so they are left alone: only edge's own code is held to them.
"""

import builtins
import os
import signal
import socket
import sys
import warnings
from pathlib import Path

MODULES = {"fcntl", "grp", "pty", "pwd", "resource", "syslog", "termios", "tty"}
NAMES = {
    os: {"fchmod", "fdatasync", "fork", "getuid", "nice", "posix_fadvise", "pread", "statvfs"}
    | {"O_DIRECTORY", "O_NONBLOCK", "sched_getaffinity", "sysconf", "uname"},
    signal: {"SIGALRM", "SIGHUP", "SIGKILL", "SIGPIPE", "SIGUSR1", "alarm", "pause"},
    socket: {"AF_UNIX"},
}


def is_edge(scope):
    return (scope or {}).get("__name__", "").partition(".")[0] == "edge"


def import_portably(name, scope=None, *rest, real=builtins.__import__, **named):
    assert not (name in MODULES and is_edge(scope)), f"Windows has no {name}"
    return real(name, scope, *rest, **named)


class Portable(type(os)):
    def __getattribute__(self, name):
        if name in NAMES[self] and is_edge(sys._getframe(1).f_globals):
            raise AttributeError(f"Windows has no {name}")
        return super().__getattribute__(name)


def files_in_use():
    opened = [os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()]
    mappings = Path("/proc/self/maps").read_text(encoding="utf-8").splitlines()
    return opened + [line.split(maxsplit=5)[-1] for line in mappings]


def audit(event, arguments):
    assert event != "os.fork", "Windows only spawns"
    if event in ("os.rename", "os.remove", "shutil.rmtree"):
        for path in arguments[: 2 if event == "os.rename" else 1]:
            real = os.path.realpath(os.fsdecode(path))
            if real.startswith(os.environ["WINDOWS_FOLDER"]):
                busy = [file for file in files_in_use() if Path(file).is_relative_to(real)]
                assert not busy, f"Windows cannot move or delete {busy}, which is in use"


builtins.__import__ = import_portably
for module in NAMES:
    module.__class__ = Portable
sys.addaudithook(audit)
# With no encoding named, Windows reads and writes a code page.
warnings.filterwarnings("error", category=EncodingWarning, module=r"edge\.")
