"""Labelled video to a bundle. Runs on the laptop only."""
