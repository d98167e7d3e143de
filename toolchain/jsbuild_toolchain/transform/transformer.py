"""Decides what each file needs, and turns the worker's replies into `Compiled` values."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any, Literal

from jsbuild_engine.errors import BuildError, TransientError
from jsbuild_engine.job import Job
from jsbuild_engine.observation import sha256
from jsbuild_toolchain.module import HELPER_PREFIX, Compiled, Dependency, ModuleMap
from jsbuild_toolchain.options import CompileOptions, Mode
from jsbuild_toolchain.transform.babel_config import BabelConfigError, BabelConfigs
from jsbuild_toolchain.transform.babel_plugins import BabelRun, Plan
from jsbuild_toolchain.transform.calls import Calls, Scheduler, Work
from jsbuild_toolchain.transform.definitions import bad_expression, definitions, is_literal
from jsbuild_toolchain.transform.dialect import Dialect
from jsbuild_toolchain.transform.frames import source_error
from jsbuild_toolchain.transform.pool import Context, Reply

Kind = Literal["module", "script"]
Outcome = tuple[str, bytes, Compiled | BuildError]

_HELPERS = f"{HELPER_PREFIX}helpers/"
_LANGUAGES = {"ts": "ts", "mts": "ts", "cts": "ts", "tsx": "tsx"}
_VIEW_SPEC = b"codegenNativeComponent<"
# Each of React Native's files names Meta Platforms.
_PLATFORM = re.compile(rb"Platform(?![A-Za-z])")
_HELPER_IMPORT = re.compile(rb'"\./(\w+)\.js"')
# Faults that SWC's helpers have and Babel's no longer do.
_HELPER_MENDS = {
    # Once told to return, it abandons a `finally` at its first `await`.
    "_async_generator.js": (b"nextKey = key ===", b"nextKey = value.k && key ==="),
    # It asks the class's own `Symbol.hasInstance` about an object that is not made yet.
    "_class_call_check.js": (
        b"(instance instanceof Constructor)",
        b"{}.isPrototypeOf.call(Constructor.prototype, instance)",
    ),
}
_PLAIN = Dialect()


def app_context(job: Job, mode: Mode, project: str, added: Mapping[str, str]) -> Context:
    env = {"BABEL_ENV": mode, **job.env, **added, "NODE_ENV": mode}
    return Context(project, tuple(sorted(env.items())))


class Transformer:
    """Compiles the files of one job. Only that job's thread may use it.

    `project` is the absolute folder that Metro would take for its `projectRoot`.
    """

    def __init__(
        self, job: Job, options: CompileOptions, project: str, dialect: Dialect = _PLAIN
    ) -> None:
        self._job = job
        self._options = options
        self._dialect = dialect
        context = app_context(job, options.mode, project, dialect.env)
        self._calls = Calls(job, context, {"expo": dialect.expo} if dialect.expo else {})
        self._babel = BabelConfigs(job, options, project, self._calls, bool(dialect.expo))
        self._scheduler: Scheduler[Outcome] = Scheduler(job)
        self._definitions = definitions(options, job.env)
        self._requests: dict[tuple[object, ...], str] = {}
        self._check_definitions()

    def submit(self, path: str, kind: Kind = "module", source: bytes | None = None) -> None:
        """Starts compiling a file, generated code or a helper. Never waits for Node."""
        self._scheduler.start(self.outcome(path, kind, source))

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

    def outcome(
        self, path: str, kind: Kind, source: bytes | None, is_file: bool = False
    ) -> Work[Outcome]:
        """`submit` for a scheduler of the caller's. `is_file` says that `source` is the file's."""
        on_disk = is_file or (source is None and not path.startswith(HELPER_PREFIX))
        try:
            if source is None:
                source = self._job.files.read(path) if on_disk else self._helper(path)
            return path, source, (yield from self._compile(path, kind, source, on_disk))
        except (TransientError, BabelConfigError):
            raise
        except BuildError as error:
            return path, source or b"", error

    def _helper(self, path: str) -> bytes:
        name = path.removeprefix(_HELPERS)
        with open(f"{self._job.tool['packages']}/@swc/helpers/esm/{name}", "rb") as file:
            source = file.read()
        if name in _HELPER_MENDS:
            source = source.replace(*_HELPER_MENDS[name])
        return _HELPER_IMPORT.sub(rb'"@swc/helpers/_/\1"', source)

    def _compile(
        self, path: str, kind: Kind, source: bytes, on_disk: bool
    ) -> Work[Compiled | BuildError]:
        ours = path.startswith(HELPER_PREFIX)
        shown = path if ours else self._job.files.relative(path)
        extension = path.rpartition(".")[2]
        if extension == "json" and on_disk:
            from jsbuild_toolchain.transform.json_module import compile_json

            return compile_json(shown, source)
        plan = (yield from self._babel.plan(path)) if on_disk else None
        run = plan.run_for(shown, source) if plan else None
        # A plugin may add a use of any name.
        words = None if run and not run.shared_as else source
        request = self._request(kind, _LANGUAGES.get(extension, "js"), words, path, plan)
        request = self._in_dialect(request, path, source)
        value = yield from self._call(request, path, source, on_disk, run)
        # A decorator may stand where no pattern looks, and only a preset parses all of Flow.
        may_mend = plan and run != plan.whole and (plan.has_decorators or (run and run.shared_as))
        if plan and may_mend and isinstance(value, dict):
            run = plan.whole
            request = self._request(kind, _LANGUAGES.get(extension, "js"), None, path, plan)
            request = self._in_dialect(request, path, source)
            value = yield from self._call(request, path, source, on_disk, run)
        if isinstance(value, dict):
            raise self._failure(shown, source, value)
        computed_require, code, digest, map, dependencies, *rest = value
        if computed_require and not self._is_installed(path):
            message = "require() needs one string that is known at build time"
            cure = "to choose among a folder's files, use require.context"
            return source_error(shown, source, f"{message}; {cure}", computed_require)
        needs = tuple([Dependency(*fields) for fields in dependencies])
        if plan and (not run or run.shared_as):
            for plugin in plan.resolvers:
                needs = yield from self._renamed(needs, path, plugin, plan.resolves_relative)
        return Compiled(code, digest, ModuleMap(*map), needs, *rest)

    def _in_dialect(self, request: str, path: str, source: bytes) -> str:
        dialect = self._dialect
        changes: dict[str, Any] = {}
        if dialect.definitions and (added := dialect.definitions(path, source)):
            changes["define"] = {**added, **json.loads(request)["define"]}
        if dialect.expo and _PLATFORM.search(source):
            changes["anyPlatform"] = True
        if path in dialect.eager_files:
            changes["inlineRequires"] = False
        elif dialect.never_inlined is not None:
            changes["neverInlined"] = dialect.never_inlined
        return json.dumps(json.loads(request) | changes) if changes else request

    def _call(
        self, request: str, path: str, source: bytes, on_disk: bool, run: BabelRun | None
    ) -> Work[Any]:
        codegen = on_disk and self._options.platform != "node" and _VIEW_SPEC in source
        if not (run or codegen):
            return self._calls.plain(request, source, _keep, on_disk)
        whole = {**json.loads(request), "codegen": codegen}
        target = {"target": self._options.platform}
        if run:
            whole["babel"] = {
                "plugins": run.plugins,
                "addPreset": run.add_preset,
                "sharedAs": run.shared_as,
            }
            whole |= {} if run.shared_as else target
        return self._calls.in_project(whole, path, source, _keep, counted=True, aside=target)

    def _renamed(
        self, needs: tuple[Dependency, ...], path: str, plugin: int, relative_too: bool
    ) -> Work[tuple[Dependency, ...]]:
        """The dependencies as a module-resolver plugin would have written them."""
        asked = [d for d in needs if d.kind in ("import", "require")]
        specifiers = sorted(
            {
                d.specifier
                for d in asked
                if relative_too or not d.specifier.startswith(("./", "../"))
            }
        )
        if not specifiers:
            return needs
        request = {"operation": "rename", "target": self._options.platform}
        whole = {**request, "plugin": plugin, "specifiers": specifiers}
        reply = yield from self._calls.in_project(whole, path, b"", dict, counted=False)
        if "error" in reply:
            raise self._failure(self._job.files.relative(path), b"", reply)
        renamed = dict(zip(specifiers, reply["specifiers"], strict=True))
        return tuple(
            d._replace(specifier=renamed.get(d.specifier, d.specifier)) if d in asked else d
            for d in needs
        )

    def _is_installed(self, path: str) -> bool:
        return "/node_modules/" in path.removeprefix(self._job.files.root)

    def _failure(self, shown: str, source: bytes, reply: Reply) -> BuildError:
        message = reply["error"].replace(f"{self._job.files.root}/", "")
        return source_error(shown, source, message, reply.get("position"))

    def _request(
        self, kind: Kind, language: str, source: bytes | None, path: str, plan: Plan | None
    ) -> str:
        """Holds only the settings that this source can notice, so more builds share the result."""
        options = self._options
        node = options.platform == "node"
        platform = not node and (source is None or bool(_PLATFORM.search(source)))
        used = tuple([d for d in self._definitions if source is None or d.word in source])
        console = plan.kept_console if plan else None
        if console is not None and source is not None and b"console" not in source:
            console = None
        helper = path.startswith(_HELPERS)
        first_party = not (path.startswith(HELPER_PREFIX) or self._is_installed(path))
        variant = kind, language, platform, used, console, helper, first_party
        if variant not in self._requests:
            self._requests[variant] = json.dumps(
                {
                    "operation": "compile",
                    "kind": kind,
                    "language": language,
                    "node": node,
                    "helper": helper,
                    "firstParty": first_party,
                    "minify": options.minify,
                    "inlineRequires": options.inline_requires,
                    "joinable": options.joinable,
                    "platform": options.platform if platform else None,
                    "define": {d.name: d.expression for d in used},
                    "keepConsole": console,
                }
            )
        return self._requests[variant]


def _keep(reply: Reply) -> tuple[Any, ...]:
    """A reply as built-in values, which the memo can hold."""
    passed_on: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for specifier, exported, imported in reply["passedOn"]:
        passed_on.setdefault((specifier, "import"), []).append((exported, imported))
    dependencies = tuple(
        (
            f"{_HELPERS}{d['specifier']}.js" if d["kind"] == "helper" else d["specifier"],
            *(d["kind"], d["optional"], d["line"], d["column"], tuple(d["names"])),
            tuple(passed_on.get((d["specifier"], d["kind"]), ())),
        )
        for d in reply["dependencies"]
    )
    mappings, names, *state = reply["map"]
    starred = set(reply["starExports"])
    return (
        reply["computedRequire"],
        reply["code"],
        sha256(reply["code"].encode()),
        (mappings, tuple(names), *state),
        dependencies,
        None if reply["exports"] is None else tuple(reply["exports"]),
        tuple(i for i, d in enumerate(dependencies) if d[1] == "import" and d[0] in starred),
        reply["registersViews"],
        reply["joinable"],
    )
