"""Decides what each file needs, and turns the worker's replies into `Compiled` values."""

from __future__ import annotations

import json
import re
from typing import Any, Literal

from jsbuild_engine.errors import BuildError, InputChangedError
from jsbuild_engine.job import Job
from jsbuild_toolchain.module import HELPER_PREFIX, Compiled, Dependency, ModuleMap
from jsbuild_toolchain.options import CompileOptions
from jsbuild_toolchain.transform.calls import Calls, Scheduler, Work
from jsbuild_toolchain.transform.definitions import bad_expression, definitions, is_literal
from jsbuild_toolchain.transform.frames import source_error
from jsbuild_toolchain.transform.json_module import compile_json
from jsbuild_toolchain.transform.pool import Context, Reply

Kind = Literal["module", "script"]
Outcome = tuple[str, bytes, Compiled | BuildError]

_HELPERS = f"{HELPER_PREFIX}helpers/"
_LANGUAGES = {"ts": "ts", "mts": "ts", "cts": "ts", "tsx": "tsx"}
_HELPER_IMPORT = re.compile(rb'"\./(\w+)\.js"')


class Transformer:
    """Compiles the files of one job. Only that job's thread may use it.

    `project` is the absolute folder that Metro would take for its `projectRoot`.
    """

    def __init__(self, job: Job, options: CompileOptions, project: str) -> None:
        self._job = job
        self._options = options
        env = {**job.env, "NODE_ENV": options.mode, "BABEL_ENV": options.mode}
        self._calls = Calls(job, Context(project, tuple(sorted(env.items()))))
        self._scheduler: Scheduler[Outcome] = Scheduler(job)
        self._definitions = definitions(options, job.env)
        self._requests: dict[tuple[object, ...], str] = {}
        self._check_definitions()

    def submit(self, path: str, kind: Kind = "module", source: bytes | None = None) -> None:
        """Starts compiling a file, generated code or a helper. Never waits for Node."""
        self._scheduler.start(self._outcome(path, kind, source))

    def next(self) -> Outcome | None:
        """The path, source and result of any finished submission. None when none is left."""
        return self._scheduler.next()

    def _check_definitions(self) -> None:
        checks: Scheduler[Reply] = Scheduler(self._job)
        for name, expression in self._options.define:
            if not is_literal(expression):
                request = json.dumps({"operation": "expression", "expression": expression})
                checks.start(self._calls.plain(request, b"", dict, counted=False))
                if reason := (checks.next() or {}).get("error"):
                    raise bad_expression(name, expression, reason)

    def _outcome(self, path: str, kind: Kind, source: bytes | None) -> Work[Outcome]:
        on_disk = source is None and not path.startswith(HELPER_PREFIX)
        try:
            if source is None:
                source = self._job.files.read(path) if on_disk else self._helper(path)
            return path, source, (yield from self._compile(path, kind, source, on_disk))
        except InputChangedError:
            raise
        except BuildError as error:
            return path, source or b"", error

    def _helper(self, path: str) -> bytes:
        name = path.removeprefix(_HELPERS)
        with open(f"{self._job.tool['packages']}/@swc/helpers/esm/{name}", "rb") as file:
            return _HELPER_IMPORT.sub(rb'"@swc/helpers/_/\1"', file.read())

    def _compile(
        self, path: str, kind: Kind, source: bytes, on_disk: bool
    ) -> Work[Compiled | BuildError]:
        ours = path.startswith(HELPER_PREFIX)
        shown = path if ours else self._job.files.relative(path)
        extension = path.rpartition(".")[2]
        if extension == "json" and on_disk:
            return compile_json(shown, source)
        extras: dict[str, Any] = {}
        if on_disk and b"codegenNativeComponent<" in source:
            extras["codegen"] = True
        request = self._request(kind, _LANGUAGES.get(extension, "js"), source, path)
        if extras:
            whole = {**json.loads(request), **extras}
            key = json.dumps([whole, shown])
            work = self._calls.in_project(key, {**whole, "file": path}, source, _keep, True)
        else:
            work = self._calls.plain(request, source, _keep, on_disk)
        value = yield from work
        if isinstance(value, dict):
            message = value["error"].replace(f"{self._job.files.root}/", "")
            return source_error(shown, source, message, value.get("position"))
        code, map, dependencies, exports, stars, registers_views, computed_require = value
        if computed_require and "node_modules/" not in shown:
            message = "require() needs one string that is known at build time"
            cure = "to choose among a folder's files, use require.context"
            return source_error(shown, source, f"{message}; {cure}", computed_require)
        needs = tuple([Dependency(*fields) for fields in dependencies])
        return Compiled(code, ModuleMap(*map), needs, exports, stars, registers_views)

    def _request(self, kind: Kind, language: str, source: bytes, path: str) -> str:
        """Holds only the settings that this source can notice, so more builds share the result."""
        options = self._options
        node = options.platform == "node"
        platform = not node and b"Platform" in source
        used = tuple([d for d in self._definitions if d.word in source])
        helper = path.startswith(_HELPERS)
        variant = kind, language, platform, used, helper
        if variant not in self._requests:
            self._requests[variant] = json.dumps(
                {
                    "operation": "compile",
                    "kind": kind,
                    "language": language,
                    "node": node,
                    "helper": helper,
                    "minify": options.minify,
                    "inlineRequires": options.inline_requires,
                    "platform": options.platform if platform else None,
                    "define": {d.name: d.expression for d in used},
                }
            )
        return self._requests[variant]


def _keep(reply: Reply) -> tuple[Any, ...]:
    """A reply as built-in values, which the memo can hold."""
    dependencies = tuple(
        (
            f"{_HELPERS}{d['specifier']}.js" if d["kind"] == "helper" else d["specifier"],
            *(d["kind"], d["optional"], d["line"], d["column"], tuple(d["names"])),
        )
        for d in reply["dependencies"]
    )
    mappings, names, *state = reply["map"]
    starred = set(reply["starExports"])
    return (
        reply["code"],
        (mappings, tuple(names), *state),
        dependencies,
        None if reply["exports"] is None else tuple(reply["exports"]),
        tuple(i for i, d in enumerate(dependencies) if d[1] == "import" and d[0] in starred),
        reply["registersViews"],
        reply["computedRequire"],
    )
