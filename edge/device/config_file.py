"""Reading the config file.

YAML is only asked for the file's shape. Each value is then read as the type its key has, so a
camera named `007` or a label named `off` stays text, and each fault has a line number.
No message quotes a value, since it may be a password.
"""

import difflib
import os
import re
from pathlib import Path
from typing import Any, NoReturn, get_args, get_origin

import msgspec
import yaml
from msgspec import inspect as kinds

from edge.device.config import Config
from edge.errors import EdgeError

USUAL_PLACES = (Path("config.yaml"), Path("/etc/edge/config.yaml"))
MOST_BYTES = 256 * 1024
MOST_VALUES = 50_000
NOTHING = {"~", "null", "none"}
TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
HINTS = {
    r"'\t'": "indent with spaces, not tabs",
    "mapping values": "check the indent, and that a plain space follows each key's colon",
    # These would quote the value.
    "alias": "put quotes around a value that starts with *",
    "tag": "put quotes around a value that starts with !",
}
PLAIN_WORDS = {"int": "a whole number", "float": "a number", "str": "text", "array": "a list"}


def find_config(given: Path | None) -> Path:
    path = given or next((place for place in USUAL_PLACES if place.exists()), None)
    if path is None:
        raise EdgeError("no config.yaml here or in /etc/edge; name one with --config")
    return path


def load_config(path: Path | str) -> Config:
    path = Path(path)
    root = _parse(path)
    return _Reader(path).section(root, Config, "")


def _parse(path: Path) -> yaml.Node:
    try:
        with path.open("rb") as file:
            text = file.read(MOST_BYTES + 1)
        if len(text) > MOST_BYTES:
            raise EdgeError(f"{path}: larger than {MOST_BYTES // 1024} kB, so not a config")
        root = yaml.compose(text, yaml.BaseLoader)
    except OSError as error:
        raise EdgeError(f"{path}: cannot read the config ({error.strerror})") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = str(error.problem)
        cause = next((hint for sign, hint in HINTS.items() if sign in problem), problem)
        raise EdgeError(f"{path}, line {line}: not valid YAML: {cause}") from None
    except yaml.YAMLError:
        raise EdgeError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise EdgeError(f"{path}: nested too deeply to be a config") from None
    if root is None:
        raise EdgeError(f"{path}: empty; it needs at least `camera`")
    return root


class _Reader:
    def __init__(self, path: Path) -> None:
        self._path, self._folder = path, path.absolute().parent
        self._values = 0

    def section(self, node: yaml.Node, settings: Any, where: str) -> Any:
        fields = {field.name: field for field in msgspec.structs.fields(settings)}
        values: dict[str, Any] = {}
        nodes: dict[str, yaml.Node] = {}
        for key, value in self._pairs(node, where):
            name = re.sub(r"[- ]", "_", key.value.lower())
            nodes[name] = key
            place = f"{where}.{name}".lstrip(".")
            if name not in fields:
                self._refuse(key, "", _unknown(name, where))
            if name in values:
                self._refuse(key, place, "given twice")
            values[name] = self._field(value, fields[name], place)
        values = {name: value for name, value in values.items() if value is not msgspec.NODEFAULT}
        for name, field in fields.items():
            if field.required and name not in values:
                self._refuse(node, where, f"`{name}` is missing")
        try:
            return self._anchored(settings(**values))
        except (ValueError, EdgeError) as error:
            self._refuse(nodes.get(str(error).partition(":")[0], node), where, str(error))

    def _field(self, node: yaml.Node, field: msgspec.structs.FieldInfo, place: str) -> Any:
        word = node.value.lower() if isinstance(node, yaml.ScalarNode) and not node.style else None
        if word == "" or (word in NOTHING and not field.required):
            return msgspec.NODEFAULT
        kind = without_none(kinds.type_info(field.type))
        if isinstance(kind, kinds.StructType):
            return self.section(node, kind.cls, place)
        plain = self._plain(node, place)
        if isinstance(kind, kinds.BoolType):
            if str(plain).lower() not in TRUTH:
                self._refuse(node, place, "expected true or false")
            return TRUTH[plain.lower()]
        if not isinstance(plain, dict) or get_origin(wanted := _bare(field.type)) is not dict:
            return self._convert(plain, field.type, node, place)
        return {
            key.value: self._convert(
                plain[key.value], get_args(wanted)[1], value, f"{place}.{key.value}"
            )
            for key, value in node.value
        }

    def _convert(self, plain: Any, wanted: Any, node: yaml.Node, place: str) -> Any:
        try:
            return msgspec.convert(
                _numbers(plain, kinds.type_info(wanted)),
                wanted,
                dec_hook=lambda _, text: _path(text),
            )
        except msgspec.ValidationError as error:
            self._refuse(node, place, _in_plain_words(str(error)))

    def _plain(self, node: yaml.Node, place: str, depth: int = 0) -> Any:
        self._values += 1
        # Aliases can make a small file stand for a huge one, or an endless one.
        if self._values > MOST_VALUES or depth > 8:
            self._refuse(node, place, f"more than {MOST_VALUES} values, or nested too deeply")
        if isinstance(node, yaml.ScalarNode):
            if re.search(r"[\x00-\x1f\ud800-\udfff]", node.value):
                self._refuse(node, place, "holds a line break or another control character")
            return node.value
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, place, depth + 1) for item in node.value]
        plain = {}
        for key, value in self._pairs(node, place):
            if key.value in plain:
                self._refuse(key, f"{place}.{key.value}", "given twice")
            plain[key.value] = self._plain(value, place, depth + 1)
        return plain

    def _pairs(self, node: yaml.Node, where: str) -> list[tuple[yaml.Node, yaml.Node]]:
        if not isinstance(node, yaml.MappingNode) or not all(
            isinstance(key, yaml.ScalarNode) for key, _ in node.value
        ):
            self._refuse(node, where, "expected `key: value` lines, with a space after the colon")
        return node.value

    def _anchored(self, settings: Any) -> Any:
        """The settings with each relative path, given or default, taken from the file's folder."""
        paths: dict[str, Any] = {
            name: self._folder / value
            for name, value in msgspec.structs.asdict(settings).items()
            if isinstance(value, Path)
        }
        if getattr(settings, "is_file", False):
            paths["source"] = str(self._folder / _path(settings.source))
        return msgspec.structs.replace(settings, **paths)

    def _refuse(self, node: yaml.Node, place: str, cause: str) -> NoReturn:
        where = f"{self._path}, line {node.start_mark.line + 1}"
        raise EdgeError(": ".join(filter(None, (where, place, cause)))) from None


def keys(settings: Any = Config, prefix: str = "") -> dict[str, tuple[Any, kinds.Field]]:
    """Every key, such as `mqtt.url`, with the class it belongs to and its field."""
    found: dict[str, tuple[Any, kinds.Field]] = {}
    for field in kinds.type_info(settings).fields:  # type: ignore[attr-defined]
        found[prefix + field.name] = settings, field
        if isinstance(kind := without_none(field.type), kinds.StructType):
            found |= keys(kind.cls, f"{prefix}{field.name}.")
    return found


def _unknown(name: str, where: str) -> str:
    if ":" in name:  # What follows the colon is a value.
        return f"put a space after the colon of `{name.partition(':')[0]}`"

    def likeness(key: str) -> float:
        section, _, last = key.rpartition(".")
        return difflib.SequenceMatcher(None, name[:80], last).ratio() + 0.3 * (section == where)

    place = f"{where}.{name[:80]}".lstrip(".")
    return f"unknown key `{place}`; the nearest valid one is `{max(keys(), key=likeness)}`"


def _numbers(plain: Any, kind: kinds.Type) -> Any:
    """`plain` with its text read as numbers wherever `kind` has them."""
    kind = without_none(kind)
    if isinstance(plain, list):
        numeric = isinstance(kind, kinds.NamedTupleType | kinds.TupleType)
        inner = kinds.FloatType() if numeric else getattr(kind, "item_type", kinds.AnyType())
        return [_numbers(item, inner) for item in plain]
    if isinstance(kind, kinds.FloatType | kinds.IntType | kinds.LiteralType) and re.fullmatch(
        r"[-+]?(\d{1,20}(\.\d*)?|\.\d+)([eE][-+]?\d\d?)?", str(plain)
    ):
        number = float(plain)
        return int(number) if number.is_integer() else number
    return plain


def _path(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path's raises for an unknown user)


def without_none(kind: kinds.Type) -> kinds.Type:
    return kind.types[0] if isinstance(kind, kinds.UnionType) else kind


def _bare(annotation: Any) -> Any:
    """`X`, given `X` or `X | None`."""
    return get_args(annotation)[0] if type(None) in get_args(annotation) else annotation


def _in_plain_words(complaint: str) -> str:
    complaint = re.sub(r", got `.*?`| \| null", "", complaint)
    complaint = re.sub(r" - at `\$\[(\d+)\].*", lambda at: f" in item {int(at[1]) + 1}", complaint)
    words = PLAIN_WORDS | {"object": "`name: value` lines"}
    complaint = re.sub(r"`(\w+)`", lambda name: words.get(name[1], name[0]), complaint)
    return complaint[0].lower() + complaint[1:]
