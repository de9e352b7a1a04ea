"""Sending the log, and how things stand now, to an MQTT broker."""
