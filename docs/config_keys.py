"""Writes the last section of config.md from the settings classes: python -m docs.config_keys"""

import ast
import inspect
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect as kinds

from edge.device.config_file import keys, without_none

PAGE = Path(__file__).with_name("config.md")
HEADING = "## Every key\n"
WORDS = {
    kinds.BoolType: "true or false",
    kinds.CustomType: "path",
    kinds.DictType: "`name: value` lines",
    kinds.ListType: "list",
    kinds.StrType: "text",
    kinds.StructType: "section",
    kinds.TupleType: "[width, height]",
}


def page() -> str:
    lines = [PAGE.read_text("utf-8").partition(HEADING)[0] + HEADING.rstrip()]
    rows = sorted(keys().items(), key=lambda row: ("." in row[0], not _is_first(row[0])))
    for section, members in groupby(rows, key=lambda row: row[0].rpartition(".")[0]):
        lines += ["", f"### `{section}`" if section else "### At the top", ""]
        lines += ["| key | takes | default | meaning |", "|---|---|---|---|"]
        for _, (settings, field) in members:
            cells = _takes(field.type), _default(field), _meanings(settings)[field.name]
            lines.append(f"| `{field.name}` | {' | '.join(cells)} |")
    return "\n".join([*lines, ""])


def _is_first(key: str) -> bool:
    return key.partition(".")[0] in ("camera", "bundle", "state_dir")


def _takes(kind: Any) -> str:
    kind = without_none(kind)
    if isinstance(kind, kinds.LiteralType):
        return ", ".join(map(str, kind.values))
    if isinstance(kind, kinds.IntType | kinds.FloatType):
        return f"{kind.ge:g} to {kind.le:,.0f}" if kind.le else f"{kind.ge:g} or more"
    return WORDS[type(kind)]


def _default(field: kinds.Field) -> str:
    value = field.default
    if field.required:
        return "required"
    if value in (None, msgspec.NODEFAULT) or isinstance(value, msgspec.Struct):
        return ""
    return f"`{value:g}`" if isinstance(value, float) else f"`{str(value).lower()}`"


def _meanings(settings: type) -> dict[str, str]:
    """The string under each field, which Python itself does not keep."""
    classes = (each for each in settings.__mro__ if each.__module__.startswith("edge."))
    bodies = (ast.parse(inspect.getsource(each)).body[0].body for each in classes)
    return {
        field.target.id: " ".join(text.value.value.split())
        for body in bodies
        for field, text in pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr)
    }


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
