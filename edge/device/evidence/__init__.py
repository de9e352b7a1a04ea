"""Snapshots and clips of what was reported. Nothing here runs unless the config asks for it."""
