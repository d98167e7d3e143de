"""One module to a command, with `add_arguments` and `run`. Its docstring ends its `--help`."""

COMMANDS = {
    "build": "Build targets. The command's name may be left out.",
    "watch": "Build targets, and again whenever one of their inputs changes.",
    "run": "Build bundles and load them in Node, bases first.",
    "list": "Show the targets that a pattern stands for.",
    "graph": "Draw the targets that a target depends on.",
    "affected": "Show the targets that the changes since a git revision affect.",
    "explain": "Say why a target was last built, and what has changed since.",
    "why": "Show the import chain that brings a module into a bundle.",
    "check": "Check business bundles against a base, from their manifests alone.",
    "inspect": "Show what is in bundles, and what it weighs.",
    "symbolicate": "Turn a stack trace on standard input back into source positions.",
    "bundle": "React Native's own `bundle` command, for Gradle and Xcode.",
    "init": "Write WORKSPACE and BUILD.yaml for the app in this folder.",
    "fetch": "Install the toolchain now, so that builds need no network.",
    "gc": "Shrink the local cache to its size limit.",
    "clean": "Remove this workspace's outputs.",
    "doctor": "Check Node, the toolchain, the sandbox and the remote cache.",
    "schema": "Print a JSON Schema of BUILD.yaml or WORKSPACE, for editors.",
    "completion": "Print the script that completes commands and labels in a shell.",
}
