"""Drawing masks, tracks and events."""
