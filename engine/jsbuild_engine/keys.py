"""What an action's keys cover. They hold no absolute path, time or user."""

import dataclasses
import json
import marshal
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from jsbuild_engine.action import Action, Call, Result
from jsbuild_engine.observation import Observations, sha256
from jsbuild_engine.remote_cache import InputList
from jsbuild_engine.workspace import Workspace

_BY_VALUE = 2  # The last format of `marshal` in which equal values always give equal bytes.


class Inputs(NamedTuple):
    """An action's declared inputs, as they are in this build."""

    files: Result
    tables: Result
    generated: Result


def declared_parts(action: Action, inputs: Inputs, workspace: Workspace) -> dict[str, str]:
    """All that is known before the action runs, under names that `explain` shows."""
    parts = {"jsbuild's own code": workspace.code_digest}
    step = action.step
    if isinstance(step, Call):
        parts["the function"] = step.function
        arguments = _plain(step.arguments)
        for name, value in _flatten(arguments, ""):
            parts[f"setting {name}".rstrip()] = json.dumps(value)
        outside = sorted(map(workspace.files.relative, set(workspace.roots.values())))
        outside = [folder for folder in outside if folder.startswith("..")]
        parts["the readable folders"] = json.dumps(outside)
    else:
        parts["the command"] = json.dumps(step)
        parts["the system"] = f"{os.uname().sysname} {os.uname().machine}"
    for kind, blobs in (("input", inputs.files), ("generated file", inputs.generated)):
        for name, blob in blobs.items():
            parts[f"{kind} {name}"] = blob.digest + "x" * blob.executable
    parts |= {f"table {name}": "" for name in inputs.tables}
    for name, value in action.env.items():  # It may be a secret, and the parts are stored.
        parts[f"variable {name}"] = sha256(os.fsencode(value))
    return parts


def declared_key(parts: Mapping[str, str]) -> str:
    return sha256(json.dumps(parts, sort_keys=True).encode())


def list_key(inputs: InputList) -> str:
    return sha256(marshal.dumps(inputs, _BY_VALUE))


def result_key(key: str, inputs: InputList, answers: Observations) -> str:
    found = [answers[question][0] for question in inputs]
    return sha256(marshal.dumps((key, inputs, found), _BY_VALUE))


def _plain(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        return {name: _plain(item) for name, item in value._asdict().items()}
    if dataclasses.is_dataclass(value):
        return {f.name: _plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
    if isinstance(value, Mapping):  # As pairs: its order may reach an output.
        return [[name, _plain(item)] for name, item in value.items()]
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value


def _flatten(value: Any, name: str) -> list[tuple[str, Any]]:
    if not isinstance(value, dict):
        return [(name, value)]
    return [pair for k, item in value.items() for pair in _flatten(item, f"{name}.{k}".lstrip("."))]
