"""A rule of one's own: joins a folder of <language>.json files into one, and checks them."""

import json
from dataclasses import dataclass

from jsbuild_engine.api import BuildError, Job, RuleContext, attribute, rule


@dataclass(frozen=True, kw_only=True)
class Translations:
    """Every language's strings, in `<name>.json`."""

    folder: str = attribute("Holds one <language>.json for each language.")
    reference: str = attribute("The language that the others must cover.", "en")


@rule("translations")
def translations(context: RuleContext, target: Translations) -> None:
    output = f"{context.label.name}.json"
    arguments = (context.path(target.folder, "folder"), target.reference, output)
    context.publish(context.call("join", join, arguments).output(output))


def join(job: Job, arguments: tuple[str, str, str]) -> None:
    """Runs in the sandbox. What it reads and lists through `job.files` becomes its inputs."""
    folder, reference, output = arguments
    path = f"{job.files.root}/{folder}"
    languages = {
        name.removesuffix(".json"): json.loads(job.files.read(f"{path}/{name}"))
        for name in job.files.names(path)
        if name.endswith(".json")
    }
    for language, strings in languages.items():
        if missing := sorted(languages[reference].keys() - strings.keys()):
            raise BuildError(f"{folder}/{language}.json: add {', '.join(missing)}")
    job.write(output, json.dumps(languages).encode())
