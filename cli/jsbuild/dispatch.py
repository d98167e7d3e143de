"""Parses the command line, runs one command, and turns errors into messages and exit codes."""

from __future__ import annotations

import argparse
import os
import signal
import sys
from functools import partial
from importlib import import_module
from typing import NoReturn

from jsbuild.commands import COMMANDS
from jsbuild_engine.errors import BuildError, JsbuildError, UsageError, did_you_mean
from jsbuild_engine.places import BUILD_FILE

_HELP_WIDTH = 80  # To find the terminal's, argparse would import shutil for every build.
_EXAMPLES = """
examples:
  jsbuild init                  describe the app in this folder
  jsbuild //app:business_ios    build one target, and the base that it needs
  jsbuild //...                 build everything
  jsbuild COMMAND --help        the options of a command
"""


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{self.prog}: {message}\n  see `{self.prog} --help`")


def parser_of(name: str) -> Parser:
    module = import_module(f"jsbuild.commands.{name}")
    parser = Parser(
        prog=f"jsbuild {name}",
        description=COMMANDS[name],
        epilog=_indented(module.__doc__ or ""),
        formatter_class=partial(argparse.RawDescriptionHelpFormatter, width=_HELP_WIDTH),
        allow_abbrev=False,
    )
    module.add_arguments(parser)
    parser.set_defaults(run=module.run)
    return parser


def _indented(doc: str) -> str:
    """The formatter takes the indent from a docstring's lines."""
    before, title, examples = doc.partition("examples:\n")
    lines = (f"  {line.strip()}".rstrip() for line in examples.splitlines())
    return before + title + "\n".join(lines)


def dispatch(arguments: list[str]) -> int:
    if "_ARGCOMPLETE" in os.environ:
        from jsbuild.completion import complete

        complete()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return _run(arguments)
    except KeyboardInterrupt:
        return _fail(BuildError("interrupted"), arguments, 130)
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        return _fail(BuildError.from_os(error), arguments, BuildError.exit_code)
    except JsbuildError as error:
        return _fail(error, arguments, error.exit_code)


def _run(arguments: list[str]) -> int:
    first = arguments[0] if arguments else ""
    if first == "help" and arguments[1:2] and arguments[1].isalpha():
        return _run([arguments[1], "--help"])
    if first in ("", "-h", "--help", "help"):
        print(_overview(), file=sys.stdout if first else sys.stderr)
        return 0 if first else UsageError.exit_code
    if first in ("--version", "-v"):
        from importlib.metadata import version

        print("jsbuild", version("jsbuild"))
        return 0
    if first not in COMMANDS and first.isalpha():
        hint = did_you_mean(first, COMMANDS)
        if hint or not os.path.exists(BUILD_FILE):  # Beside one, it may name a target.
            hint = hint or " `jsbuild --help` lists them."
            raise UsageError(f'no command "{first}".{hint} A target is written ":{first}".')
    name, rest = (first, arguments[1:]) if first in COMMANDS else ("build", arguments)
    parser = parser_of(name)
    end = rest.index("--") if name == "run" and "--" in rest else len(rest)
    parser.set_defaults(passed_on=rest[end + 1 :])
    options, unknown = parser.parse_known_intermixed_args(rest[:end])
    if unknown:
        flag = unknown[0].partition("=")[0]
        if not flag.startswith("-"):
            parser.error(f'"{unknown[0]}" is one argument too many')
        parser.error(f"no option {flag}.{did_you_mean(flag, parser._option_string_actions)}")
    if first not in COMMANDS and (late := [word for word in options.labels if word in COMMANDS]):
        raise UsageError(f'"{late[0]}" must come first: jsbuild {late[0]} [OPTIONS]')
    options.command_line = arguments
    return int(options.run(options))


def _overview() -> str:
    commands = "".join(f"  {name:<13}{summary}\n" for name, summary in COMMANDS.items())
    return f"usage: jsbuild [COMMAND] LABEL... [OPTIONS]\n\ncommands:\n{commands}{_EXAMPLES}"


def _fail(error: JsbuildError, arguments: list[str], status: int) -> int:
    from jsbuild.errors_text import print_error

    print_error(str(error), as_json="--json" in arguments and arguments[0] != "run")
    return status
