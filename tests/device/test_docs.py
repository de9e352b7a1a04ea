"""The manual says what the code does."""

import json
import re
from pathlib import Path
from typing import get_args

import msgspec
import pytest

from docs import config_keys
from edge.device.config_file import load_config
from edge.device.mqtt.topics import Topics
from edge.messages import AnyMessage, Vitals

DOCS = Path(__file__).parents[2] / "docs"


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def test_config_page_has_every_key_as_it_is():
    assert config_keys.PAGE.read_text("utf-8") == config_keys.page(), "python -m docs.config_keys"


@pytest.mark.parametrize("page", ["config.md", "cameras.md"])
def test_examples_of_a_config_load(tmp_path, page):
    texts = examples(page, "yaml")
    assert texts
    for text in texts:
        camera = "" if text.startswith("camera:") else "camera: {name: a, source: picamera}\n"
        (tmp_path / "config.yaml").write_text(camera + text.replace("TOKEN", "x" * 16))
        load_config(tmp_path / "config.yaml")


def test_messages_page_has_every_field_and_topic():
    page = (DOCS / "messages.md").read_text("utf-8")
    fields = {name for kind in (*get_args(AnyMessage), Vitals) for name in kind.__struct_fields__}
    topics = [topic for topic in vars(Topics("edge", "hall")).values() if topic != "edge/hall"]
    assert [name for name in fields if f"`{name}`" not in page] == []
    assert [topic for topic in topics if f"`{topic}" not in page] == []


def test_example_of_a_message_is_one():
    (text,) = examples("messages.md", "json")
    message = msgspec.json.decode(text, type=AnyMessage)
    assert json.loads(msgspec.json.encode(message)) == json.loads(text)
