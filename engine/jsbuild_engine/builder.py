"""The engine's front door: loads a workspace, builds targets in it, and stays warm for more."""

import dataclasses
import time
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from jsbuild_engine.blob_store import BlobStore
from jsbuild_engine.build import Build
from jsbuild_engine.errors import UsageError
from jsbuild_engine.executor import Executor
from jsbuild_engine.garbage import collect_if_due
from jsbuild_engine.head_start import start_likely
from jsbuild_engine.locks import lock_workspace, locked
from jsbuild_engine.observation import LOOKUP, Disk, Observations
from jsbuild_engine.places import CacheLayout
from jsbuild_engine.publisher import Publisher
from jsbuild_engine.remote_cache import RemoteCache, RemoteSettings
from jsbuild_engine.report import BuildReport, Listener, Span
from jsbuild_engine.runner import Runner
from jsbuild_engine.sandbox import choose_sandbox
from jsbuild_engine.target import Target, with_dependencies
from jsbuild_engine.target_graph import TargetGraph
from jsbuild_engine.workspace import Catalog, Workspace

_ATTEMPTS = 4
_REMOTE_THREADS = 32  # Look-ups wait on the network, so more run than `jobs` allows to execute.
_REMOTE_REST_SECONDS = 300  # For how long later builds do without a server that has failed.

Selector = Callable[[TargetGraph], list[Target]]


class BuildOptions(NamedTuple):
    jobs: int = 1
    keep_going: bool = False
    config: str | None = None
    remote_url: str | None = None  # In place of WORKSPACE's; "" for none.
    remote_upload: bool = False


class Builder:
    """A context manager: leaving it stops every child process."""

    def __init__(
        self,
        root: str,
        catalog: Catalog,
        cache: CacheLayout,
        options: BuildOptions,
        listener: Listener,
    ) -> None:
        self._root = root
        self._catalog = catalog
        self._cache = cache
        self._options = options
        self._listener = listener
        self._executor: Executor | None = None
        self._confined_as: object = None
        self._remote_failure: tuple[RemoteSettings, float] | None = None  # Whose, and when.

    def __enter__(self) -> "Builder":
        return self

    def __exit__(self, *_: object) -> None:
        if self._executor:
            self._executor.close()

    def build(
        self, select: Selector, publish: bool = True, presumed: Observations | None = None
    ) -> BuildReport:
        """A failed action is in the report; a wrong BUILD file or label is raised.

        Without `publish`, outputs stay in the cache's blob store. `presumed` holds answers that
        are likely to hold: they are confirmed while the build waits for a worker, or at its end.
        """
        self._cache.create()
        notice = self._listener.notice
        with lock_workspace(self._root, notice), locked(self._cache.root, shared=True):
            report, again = self._attempt(select, publish, disk := Disk(self._root, presumed))
            again |= not disk.confirm_presumed()
            for _ in range(_ATTEMPTS - 1):
                if again:
                    later, again = self._attempt(select, publish, Disk(self._root))
                    report = _after(report, later)
        new = (target for target in report.targets.values() if target.status != "cached")
        collect_if_due(self._cache, sum(b.size for target in new for b in target.outputs.values()))
        return report

    def _attempt(self, select: Selector, publish: bool, disk: Disk) -> tuple[BuildReport, bool]:
        start = time.time()
        workspace = Workspace(disk, self._catalog, self._cache, self._options.config)
        if self._executor is None:
            workspace.before_parsing = start_likely
        requested = select(TargetGraph(workspace))
        targets = with_dependencies(requested)
        self._listener.planned(targets)
        cache = self._cache.identity()
        executor = self._executor_for(workspace, cache)
        executor.begin_build()
        executor.spans.append(Span("jsbuild", "load", start, time.time()))
        store = BlobStore(self._cache.blobs)
        remote = self._connect(workspace, store)
        publisher = Publisher(workspace, store, enabled=publish)
        runner = Runner(workspace, store, executor, remote)
        build = Build(targets, runner, publisher, self._listener)
        threads = max(self._options.jobs, _REMOTE_THREADS if remote else 0)
        reports = build.run(threads, self._options.keep_going)
        stats: dict[str, int | str] = {**executor.counts, **(remote.close() if remote else {})}
        if remote and remote.has_failed:
            self._remote_failure = workspace.settings.remote_cache, time.monotonic()
        stats["sandbox"] = executor.sandbox.level
        observations, consistent = _merge(
            workspace.code_observations,
            workspace.files.observations(),
            *(outcome.observations for outcome in build.outcomes.values()),
            *runner.asked_by_failures,
            executor.read_by_failures,
            publisher.finish(),
        )
        consistent &= not build.worth_retrying
        uploads = self._options.remote_upload or workspace.settings.remote_cache.upload
        report = BuildReport(
            requested, reports, stats, observations, consistent, executor.spans, uploads
        )
        has_lost_cache = not report.succeeded and self._cache.identity() != cache
        return report, build.worth_retrying or has_lost_cache

    def _executor_for(self, workspace: Workspace, cache: object) -> Executor:
        """A worker's sandbox holds on to the cache's folders, even to deleted ones."""
        confined_as = workspace.settings.sandbox, workspace.roots, workspace.code_digest, cache
        if self._executor is None or confined_as != self._confined_as:
            self.__exit__()
            required = workspace.settings.sandbox.level == "required"
            sandbox = choose_sandbox(required, self._cache.state)
            self._executor = Executor(sandbox, self._options.jobs, self._listener)
            self._confined_as = confined_as
        return self._executor

    def _connect(self, workspace: Workspace, store: BlobStore) -> RemoteCache | None:
        settings, options = workspace.settings.remote_cache, self._options
        url = settings.url if options.remote_url is None else options.remote_url
        if not url:
            if options.remote_upload:
                raise UsageError("--remote-upload needs --remote-cache URL, or one in WORKSPACE")
            return None
        failed, when = self._remote_failure or (None, 0.0)
        if failed == settings and time.monotonic() - when < _REMOTE_REST_SECONDS:
            return None
        from jsbuild_engine.remote import connect

        upload = settings.upload or options.remote_upload
        settings = dataclasses.replace(settings, url=url, upload=upload)
        return connect(settings, workspace.files, store, self._listener.notice)


def _merge(*records: Observations) -> tuple[Observations, bool]:
    """All the answers about the workspace, and whether they agree with each other."""
    merged: Observations = {}
    consistent = True
    for record in records:
        for question, answer in record.items():
            if question[0] != LOOKUP and merged.setdefault(question, answer)[0] != answer[0]:
                consistent = False
    return merged, consistent


def _after(earlier: BuildReport, later: BuildReport) -> BuildReport:
    """The later attempt's report, with credit for the work of the earlier one."""
    for label, report in earlier.targets.items():
        now = later.targets.get(label)
        if now and now.status == "cached" and report.status in ("built", "remote"):
            later.targets[label] = now._replace(status=report.status, seconds=report.seconds)
    counts: Counter[str] = Counter()
    for stats in (earlier.stats, later.stats):
        counts.update({name: value for name, value in stats.items() if isinstance(value, int)})
    return later._replace(stats=later.stats | counts, spans=earlier.spans + later.spans)
