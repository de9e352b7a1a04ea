"""The daemon: config, event log, MQTT, evidence and status."""
