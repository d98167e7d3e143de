"""A config's `resolveRequest`.

The function runs in Node, and its `context.resolveRequest` is answered by our resolver: the likely
answers travel with the request, and a run that lacks one asks for it and is repeated. So a reply
depends on nothing but the request and the config, and holds for as long as they do.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import Any

from jsbuild_engine.errors import BuildError, TransientError
from jsbuild_toolchain.metro_config.evaluation import resolve_options
from jsbuild_toolchain.metro_config.node_calls import NodeCalls
from jsbuild_toolchain.resolve import Resolution, ResolveError, ResolveOptions, Resolver
from jsbuild_toolchain.transform.calls import Work

# A specifier, its origin, whether it is an `import`, and the options that the caller changed.
_Question = Sequence[Any]

_MAX_ROUNDS = 100


class ResolveRequest:
    def __init__(
        self,
        node: NodeCalls,
        config: str,
        options: ResolveOptions,
        new_resolver: Callable[[ResolveOptions], Resolver],
    ) -> None:
        self._node = node
        self._config = config
        self._options = options
        self._new_resolver = new_resolver
        self._resolvers: dict[str, Resolver] = {}
        self._asset_endings = tuple(f".{extension}" for extension in options.asset_exts)
        self._request = {
            "operation": "resolveRequest",
            "config": node.portable(config),
            "platform": options.platform,
            "sourceExts": options.source_exts,
            "assetExts": options.asset_exts,
            "mainFields": options.main_fields,
            "conditions": options.conditions,
            "packageExports": options.package_exports,
        }

    def resolve(
        self, origin: str, imports: Sequence[tuple[str, bool]]
    ) -> Work[list[Resolution | BuildError]]:
        """Where each specifier leads. Each comes with whether it is an `import`."""
        shown = self._node.portable(origin)
        wanted: list[_Question] = [(text, shown, is_import, {}) for text, is_import in imports]
        answers: list[tuple[_Question, Any]] = []
        for _ in range(_MAX_ROUNDS):
            answers += [(question, self._answer(question)) for question in wanted]
            request = {**self._request, "imports": imports, "answers": answers}
            reply = yield from self._node.ask(request, origin, "resolveRequest failed")
            wanted = reply["wanted"]
            if not wanted:
                outcomes = zip(imports, reply["results"], strict=True)
                return [self._outcome(text, *result) for (text, _), result in outcomes]
        raise BuildError(
            f"{self._node.files.relative(self._config)}: resolveRequest calls "
            f"context.resolveRequest over {_MAX_ROUNDS} times for one import"
        )

    def _ask(self, question: _Question) -> Resolution | BuildError:
        specifier, origin, is_import, changes = question
        key = json.dumps(changes) if changes else ""
        if key not in self._resolvers:
            options = resolve_options(self._node, changes, self._options)
            self._resolvers[key] = self._new_resolver(options)
        absolute = self._node.absolute
        try:
            return self._resolvers[key].resolve(absolute(specifier), absolute(origin), is_import)
        except TransientError:
            raise
        except BuildError as error:
            return error

    def _answer(self, question: _Question) -> tuple[str, str] | None:
        found = self._ask(question)
        return None if isinstance(found, BuildError) else (found[0], self._node.portable(found[1]))

    def _outcome(self, specifier: str, kind: str, value: Any) -> Resolution | BuildError:
        files = self._node.files
        if kind == "unresolved":
            return self._ask(value)
        if kind == "empty":
            return Resolution("empty", "")
        if kind == "file":
            path = self._node.absolute(value)
            found = files.lookup(path)
            if found and found.is_file:
                is_asset = found.path.endswith(self._asset_endings)
                return Resolution("asset" if is_asset else "source", found.path)
            value = f"returned {files.relative(path)}, which is not a file in the workspace"
        where = f"resolveRequest in {files.relative(self._config)}"
        return ResolveError(lambda: f'cannot resolve "{specifier}": {where} {value}')
