"""Runs Home Assistant's core and MQTT integration, and prints states, calls and complaints as JSON.

This file is run by Home Assistant's own Python: CONFIG_FOLDER BROKER_PORT AUTOMATIONS_AS_JSON.
"""

import asyncio
import json
import logging
import sys
from unittest.mock import Mock

from homeassistant import bootstrap, config_entries, core, loader
from homeassistant.setup import async_setup_component


class Complaints(logging.Handler):
    def emit(self, record):
        if record.name.startswith("homeassistant"):
            print(json.dumps({"complaint": self.format(record)}), flush=True)


@core.callback
def show(change):
    state = change.data["new_state"]
    news = {"state": state.state, **state.attributes} if state else {"state": "removed"}
    print(json.dumps({"entity": change.data["entity_id"], **news}, default=str), flush=True)


@core.callback
def show_call(call):
    print(json.dumps({"called": call.service, **call.data}), flush=True)


async def main(folder, port, automations):
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    # MQTT depends on the web server, which would open a port. It is not needed here.
    hass.http = Mock()
    sys.modules["homeassistant.components.hassio"] = Mock()  # Only the set-up dialogue uses it.
    hass.config.components.update({"http", "file_upload"})
    hass.bus.async_listen("state_changed", show)
    assert await async_setup_component(hass, "mqtt", {})
    from homeassistant.components.mqtt.config_flow import FlowHandler

    entry = config_entries.ConfigEntry(
        domain="mqtt",
        title="test",
        data={"broker": "127.0.0.1", "port": int(port), "protocol": "5"},
        version=FlowHandler.VERSION,
        minor_version=FlowHandler.MINOR_VERSION,
        source="user",
        options={},
        unique_id=None,
        discovery_keys={},
        subentries_data=[],
    )
    await hass.config_entries.async_add(entry)
    hass.services.async_register("light", "toggle", show_call)
    hass.services.async_register("notify", "notify", show_call)
    assert await async_setup_component(hass, "automation", {"automation": json.loads(automations)})
    await hass.async_start()
    logging.getLogger().addHandler(Complaints(logging.WARNING))
    print(json.dumps({"ready": True}), flush=True)
    await asyncio.Event().wait()


asyncio.run(main(*sys.argv[1:]))
