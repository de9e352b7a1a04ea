"""Commands that are printed for the user to paste."""

import os
import shlex
import subprocess


def command_line(*words: str) -> str:
    """Command Prompt does not know single quotes."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
