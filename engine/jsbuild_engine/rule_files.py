"""Users' rules: Python files that WORKSPACE lists."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from jsbuild_engine.errors import JsbuildError, UsageError
from jsbuild_engine.file_system import FileSystem

_loaded: dict[tuple[str, bytes], ModuleType] = {}


def module_name(path: str) -> str:
    """No importable module has a name like this, and it has no dots to be taken for a parent."""
    return "//" + path.replace("%", "%25").replace(".", "%2E")


def path_of(module: str) -> str | None:
    """The rule file that a module's name stands for, if any."""
    return module[2:].replace("%2E", ".").replace("%25", "%") if module.startswith("//") else None


def load_rule_file(files: FileSystem, path: str) -> ModuleType:
    """Runs the bytes that were recorded, once for each version of the file."""
    source = files.read(f"{files.root}/{path}")
    module = _loaded.get((path, source)) or ModuleType(module_name(path))
    sys.modules[module.__name__] = module
    if (path, source) not in _loaded:
        with users_code(module.__name__, files, UsageError):
            exec(compile(source, path, "exec", dont_inherit=True), module.__dict__)
        _loaded[path, source] = module
    return module


@contextmanager
def users_code(module: str, files: FileSystem, kind: type[JsbuildError]) -> Iterator[None]:
    """Guards a rule file's reads, and turns its exceptions into messages with a file and line."""
    path = path_of(module)
    if path is None:
        yield
        return
    from jsbuild_engine.read_guard import recorded_reads_only

    try:
        with recorded_reads_only(files):
            yield
    except JsbuildError:
        raise
    except (Exception, SystemExit) as error:
        import traceback

        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == path]
        line = error.lineno if isinstance(error, SyntaxError) else (lines or [1])[-1]
        raise kind(f"{path}:{line}: {type(error).__name__}: {error}") from None
