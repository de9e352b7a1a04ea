"""Generated video with known labels, and the demo that learns from it."""
