from urllib.parse import unquote

from hypothesis import example, given
from hypothesis import strategies as st

from edge.device.names import escaped


def test_plain_names_are_unchanged():
    assert [escaped(name) for name in ("Küche 2", "cam.1-a_b")] == ["Küche 2", "cam.1-a_b"]


@given(st.text(min_size=1))
@example("../a/+/#")
@example("=<script>%2F\n")
def test_any_name_becomes_one_harmless_level_that_can_be_read_back(name):
    level = escaped(name)
    assert not set(level) & set("/\\+#<>=$\0\n") and not level.startswith(".")
    assert unquote(level) == name
