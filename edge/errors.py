"""The one exception that means "the input is at fault"."""


class EdgeError(Exception):
    """A fault the user can mend. Each line of its text names a file, the place and the cause."""
