"""Writes cli.md and build-reference.md from the commands and the rules.

.venv/bin/python scripts/write_reference.py [FOLDER]     (default: docs)
"""

from __future__ import annotations

import argparse
import inspect
import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from jsbuild.arguments import add_build_arguments, add_workspace_arguments
from jsbuild.commands import COMMANDS
from jsbuild.dispatch import parser_of
from jsbuild_engine import yaml_file
from jsbuild_engine.attributes import Schema, schema_of
from jsbuild_engine.workspace_file import WorkspaceSettings
from jsbuild_rules.catalog import CATALOG
from jsbuild_rules.settings import BundleAttributes

TEMPLATES = Path(__file__).with_name("reference")
NOTICE = "<!-- Made by scripts/write_reference.py from the code and scripts/reference/. -->\n"
SCALARS = {"string": "text", "boolean": "`true`, `false`", "integer": "number"}


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join(f"| {' | '.join(c.replace('|', '&#124;') for c in line)} |" for line in lines)


def option_rows(actions: Iterable[argparse.Action]) -> list[tuple[str, str]]:
    rows = []
    for action in actions:
        value = str(action.metavar or ",".join(map(str, action.choices or [action.dest.upper()])))
        forms = {0: "", "?": f"[{value}]", "*": f"[{value}...]", "+": f"{value}..."}
        usage = f"{', '.join(action.option_strings)} {forms.get(action.nargs, value)}"
        if action.dest != "help" and action.help != argparse.SUPPRESS:
            rows.append((f"`{usage.strip()}`", (action.help or "").replace("%%", "%")))
    return rows


def shared_rows(add_arguments) -> list[tuple[str, str]]:
    add_arguments(parser := argparse.ArgumentParser())
    return option_rows(parser._actions)


def command_section(name: str) -> str:
    parser = parser_of(name)
    notes, _, examples = (parser.epilog or "").partition("examples:\n")
    parts = [f"### {name}", COMMANDS[name], notes.strip()]
    parts.append(
        "```sh\n"
        + re.sub(r"(?<=\S) {3,}(?=[^\s#])", "    # ", inspect.cleandoc(f"\n{examples}"))
        + "\n```"
    )
    positional, optional, *named = parser._action_groups
    rows = option_rows([*positional._group_actions, *optional._group_actions])
    closing = ""
    for kind, add in (("building", add_build_arguments), ("loading", add_workspace_arguments)):
        if set(shared := shared_rows(add)) <= set(rows):
            rows = [row for row in rows if row not in shared]
            closing = f"It also takes the [options for {kind}](#shared-options)."
    parts += [table(("argument", "meaning"), rows) if rows else "", closing]
    parts += [table((g.title or "", ""), option_rows(g._group_actions)) for g in named]
    return "\n\n".join(filter(None, parts))


def cli_parts() -> dict[str, str]:
    loading = shared_rows(add_workspace_arguments)
    shared = [
        (*row, "loading and building" if row in loading else "building")
        for row in shared_rows(add_build_arguments)
    ]
    return {
        "overview": table(("command", ""), ((f"[{n}](#{n})", s) for n, s in COMMANDS.items())),
        "shared": table(("option", "meaning", "for"), shared),
        "commands": "\n\n".join(map(command_section, COMMANDS)),
    }


def kind_of(schema: Schema) -> str:
    if "x-shorthand" in schema:
        return f"mapping, or its `{schema['x-shorthand']}` alone"
    if "anyOf" in schema:
        return f"one or more: {kind_of(schema['anyOf'][0])}"
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    if schema.get("type") == "object":
        return "mapping"
    return "label" if schema.get("format") == "label" else SCALARS.get(schema.get("type"), "any")


def attribute_rows(schema: Schema, start: str = "") -> Iterator[tuple[str, str, str, str]]:
    for name, field in schema.get("properties", {}).items():
        default = field.get("default", "")
        shown = "" if default == "" else f"`{json.dumps(default).strip(chr(34))}`"
        need = "required" if name in schema["required"] else shown
        yield f"`{start}{name}`", kind_of(field), need, field.get("description", "")
        full = field["anyOf"][-1] if "anyOf" in field else field
        item = full.get("items", {})
        for record in (full, item["anyOf"][-1] if "anyOf" in item else item):
            yield from attribute_rows(record, f"{start}{name}.")
        yield from attribute_rows(full.get("additionalProperties") or {}, f"{start}{name}.NAME.")


def build_parts() -> dict[str, str]:
    head = ("name", "value", "default", "meaning")
    shared = list(attribute_rows(schema_of(BundleAttributes)))
    rules = []
    for name, rule in CATALOG.rules.items():
        rows = list(attribute_rows(schema_of(rule.attributes)))
        doc = inspect.getdoc(rule.attributes)
        if issubclass(rule.attributes, BundleAttributes):
            rows = [row for row in rows if row not in shared]
            doc = f"{doc} It has the [attributes of bundles](#attributes-of-bundles), and these:"
        rules.append(f"### {name}\n\n{doc}\n\n{table(head, rows)}")
    limits = {
        "size of a file": f"{yaml_file.MAX_BYTES:,} bytes",
        "nesting of lists and mappings": f"{yaml_file.MAX_DEPTH} levels",
        "keys and values, with aliases expanded": f"{yaml_file.MAX_VALUES:,}",
        "characters, with aliases expanded": f"{yaml_file.MAX_CHARACTERS:,}",
    }
    return {
        "rules": "\n\n".join(rules),
        "bundles": table(head, shared),
        "workspace": table(head, attribute_rows(schema_of(WorkspaceSettings))),
        "limits": table(("what", "limit"), limits.items()),
    }


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "docs"
    for name, parts in (("cli.md", cli_parts()), ("build-reference.md", build_parts())):
        text = (TEMPLATES / name).read_text("utf-8")
        for part, content in parts.items():
            text = text.replace(f"<!-- {part} -->", content)
        (folder / name).write_text(NOTICE + text, "utf-8")


if __name__ == "__main__":
    main()
