"""The announcement from which Home Assistant makes a device. See docs/home-assistant.md."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from typing import Any

import msgspec

from edge.device.mqtt.topics import Topics

# Home Assistant ignores an empty result. No name of a user's is ever part of a template.
EVENT = (
    "{% if value_json.type == 'event' and not value_json.get('late') %}"
    "{{ {'event_type': value_json.label, 'id': value_json.id, 'score': value_json.score,"
    " 'track': value_json.track, 'zones': value_json.zones,"
    " 'start_time': value_json.start_time, 'end_time': value_json.end_time} | to_json }}"
    "{% endif %}"
)
REGION = "{{ 'None' if value == 'unknown' else value }}"
PROBLEM = "{{ 'OFF' if value_json.ok else 'ON' }}"
REASON = "{{ {'reason': value_json.reason} | to_json }}"


def topic(discovery_prefix: str, topics: Topics) -> str:
    return f"{discovery_prefix}/device/{_identifier(topics.root)}/config"


def announcement(
    camera: str,
    topics: Topics,
    labels: list[str],
    regions: Iterable[str],
    snapshots: bool,
    previous: bytes = b"",
) -> bytes:
    """`previous` is the announcement that stands. What only it has is withdrawn."""
    running = [{"topic": topics.availability}]
    seeing = [*running, {"topic": topics.camera}]
    components: dict[str, dict[str, Any]] = {}
    device = _identifier(topics.root)

    def add(key: str, platform: str, name: str, needs: list[Any], **options: Any) -> None:
        components[key] = {
            "platform": platform,
            "name": name,
            "unique_id": f"{device}_{key}",
            "availability": needs,
            "availability_mode": "all",
            **options,
        }

    if labels:
        options = {"event_types": labels, "value_template": EVENT, "qos": 1}
        add("event", "event", "Event", running, state_topic=topics.events, **options)
    add(
        "motion",
        "binary_sensor",
        "Motion",
        seeing,
        state_topic=topics.motion,
        device_class="motion",
    )
    for name in regions:
        key = f"region_{_identifier(name)}"
        add(key, "sensor", name, seeing, state_topic=topics.region(name), value_template=REGION)
    add(
        "health",
        "binary_sensor",
        "Health",
        running,
        device_class="problem",
        entity_category="diagnostic",
        state_topic=topics.health,
        value_template=PROBLEM,
        json_attributes_topic=topics.health,
        json_attributes_template=REASON,
    )
    if snapshots:
        add("snapshot", "image", "Snapshot", running, image_topic=topics.snapshot)
    return msgspec.json.encode(
        {
            "device": {"identifiers": [device], "name": camera, "model": "edge camera"},
            "origin": {"name": "edge", "sw_version": _version()},
            "components": _withdrawals(previous) | components,
        }
    )


class _Announcement(msgspec.Struct):
    components: dict[str, dict[str, Any]]


def _withdrawals(previous: bytes) -> dict[str, dict[str, Any]]:
    """A component that has nothing but its platform is removed."""
    try:
        components = msgspec.json.decode(previous, type=_Announcement).components
    except (ValueError, RecursionError):
        return {}
    return {key: {"platform": each.get("platform")} for key, each in components.items()}


def _identifier(name: str) -> str:
    """Only a few characters are allowed. The digest keeps `a/b` apart from `a b`."""
    plain = re.sub(r"[^a-zA-Z0-9]+", "_", name).strip("_")[:40]
    return f"{plain}_{hashlib.sha256(name.encode()).hexdigest()[:6]}"


@cache
def _version() -> str:
    return metadata.version("edge-events")
