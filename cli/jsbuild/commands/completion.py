"""examples:
eval "$(jsbuild completion bash)"
jsbuild completion fish > ~/.config/fish/completions/jsbuild.fish
"""

from __future__ import annotations

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish"), help="the shell that loads it")


def run(options: argparse.Namespace) -> int:
    from argcomplete.shell_integration import shellcode

    print(shellcode(["jsbuild"], shell=options.shell))
    return 0
