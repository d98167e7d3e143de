import posixpath
from dataclasses import dataclass

from jsbuild_engine.api import Artifact, Dependency, RuleContext, Source, attribute, rule
from jsbuild_rules.dependencies import generated_files, source_files


@dataclass(frozen=True, kw_only=True)
class Genrule:
    """Files that a shell line makes. It sees its inputs and nothing else of the workspace."""

    outs: tuple[str, ...] = attribute("The files or folders that it makes, in its package.")
    cmd: str = attribute("Run by bash in the package's folder, with `$SRCS` and `$OUTS` set.")
    srcs: tuple[str, ...] = attribute("Files, folders and globs that it reads.", ())
    env: tuple[str, ...] = attribute("Variables that it may see. A name may end in `*`.", ())
    deps: tuple[Dependency[object], ...] = attribute(
        "Targets whose files it reads, each as if in that target's package.", ()
    )


@rule("genrule")
def genrule(context: RuleContext, target: Genrule) -> None:
    package = context.label.package
    sources = [source.path for source in context.sources(target.srcs, "srcs")]
    inputs: dict[str, Artifact | Source] = {path: Source(path) for path in sources}
    inputs |= source_files(target.deps)
    inputs |= generated_files(target.deps)
    outs = {context.path(text, "outs"): posixpath.normpath(text) for text in target.outs}
    if not outs:
        raise context.error("outs", "outs is empty. Name the files that the command makes.")
    for path, name in outs.items():
        if name.split("/")[0] in ("", ".", ".."):
            raise context.error("outs", f'"{name}" must lie in the package')
        if path in inputs:
            raise context.error("outs", f'"{name}" is an input too. Give the output another name.')

    lists = {"SRCS": [posixpath.relpath(p, package or ".") for p in sources], "OUTS": outs.values()}
    action = context.run(
        "command",
        ["bash", "-e", "-o", "pipefail", "-c", target.cmd],
        inputs=inputs,
        outputs=list(outs.values()),
        env=context.environment(target.env) | {k: " ".join(paths) for k, paths in lists.items()},
    )
    context.publish(*map(action.output, outs.values()))
