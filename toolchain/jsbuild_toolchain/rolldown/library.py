"""The action that bundles a library."""

from __future__ import annotations

import os
from typing import Any

from jsbuild_engine.errors import BuildError
from jsbuild_engine.job import Job
from jsbuild_engine.observation import OUTPUT_FOLDER
from jsbuild_toolchain.rolldown.feed import Feed
from jsbuild_toolchain.rolldown.imports import LibraryResolver
from jsbuild_toolchain.rolldown.own_imports import check_imports
from jsbuild_toolchain.rolldown.plugins import Plugins
from jsbuild_toolchain.rolldown.request import LibraryRequest
from jsbuild_toolchain.rolldown.session import Session, open_session
from jsbuild_toolchain.rolldown.type_exports import without_types
from jsbuild_toolchain.rolldown.typescript import transform_option
from jsbuild_toolchain.transform.pool import Reply

_ENDINGS = {"cjs": "cjs", "es": "mjs"}


def build(job: Job, request: LibraryRequest) -> None:
    files, sources = job.files, request.sources
    folder = os.path.normpath(f"{files.root}/{sources.package}")
    # Only plugins read by themselves, so only with them does Node record.
    turn: dict[str, Any] = {"operation": "library"}
    turn |= {"project": folder, "env": {}} if request.plugins else {}
    plugins = Plugins(files, sources)
    with open_session(job) as session:
        resolver = LibraryResolver(files, sources)
        settings = {
            "root": files.root,
            "folder": folder,
            "entry": resolver.entry,
            "out": job.out,
            "published": f"{files.root}/{OUTPUT_FOLDER}/{sources.package}/{sources.name}",
            "outputs": [(form, f"{sources.name}.{_ENDINGS[form]}") for form in request.formats],
            "external": request.external,
            "addons": request.addons._asdict(),
            "transform": transform_option(resolver.tsconfig),
            "plugins": [plugins.locate(plugin) for plugin in request.plugins],
        }
        session.send({**turn, "settings": settings})
        feed = Feed(files, resolver, set(request.external))
        # Node starts meanwhile.
        answers = feed.answer([], [resolver.entry])
        reply = session.receive()
        if "error" not in reply:
            reply = _converse(session, turn, feed, answers)
        plugins.follow_imports(session.files_read())
    if "error" in reply:
        raise BuildError(f"{sources.label}: {reply['error'].replace(f'{files.root}/', '')}")
    if reply["errors"] or reply["warnings"]:
        from jsbuild_toolchain.rolldown.logs import Logs

        logs = Logs(files, resolver, sources.label)
        for warning in logs.check(reply["errors"], reply["warnings"]):
            job.warn(warning)
    check_imports(job, sources.label, resolver.entry, reply["imports"], feed.sent)
    if request.plugins and _holds(job.out, os.fsencode(files.root)):
        files.depend_on_location()


def _converse(session: Session, turn: dict[str, Any], feed: Feed, answers: dict[str, Any]) -> Reply:
    """Answers Node until the build has ended."""
    rewritten: dict[str, str] = {}
    answers["start"] = rewritten
    while True:
        session.send(turn, answers)
        reply = session.receive()
        if "questions" in reply:
            answers = feed.answer(reply["questions"], reply["paths"])
        elif reply.get("errors") and (
            more := without_types(reply["errors"], feed.sent | rewritten)
        ):
            rewritten |= more
            answers = {**feed.answer([], []), "start": rewritten}
        else:
            return reply


def _holds(folder: str, text: bytes) -> bool:
    for parent, _, names in os.walk(folder):
        for name in names:
            with open(f"{parent}/{name}", "rb") as file:
                if text in file.read():
                    return True
    return False
