"""The sandboxed process in which `Call` actions run, each on a thread. It serves many builds."""

from __future__ import annotations

import gc
import os
import pickle
import threading
from importlib import import_module
from typing import Any

from jsbuild_engine.errors import BuildError, JsbuildError, SettingError, TransientError
from jsbuild_engine.file_system import RecordingFileSystem
from jsbuild_engine.job import Job, Memo
from jsbuild_engine.observation import LOOKUP, Disk
from jsbuild_engine.rule_files import load_rule_file, path_of, users_code
from jsbuild_engine.table import Table
from jsbuild_engine.worker_protocol import Channel, Reply, Request


def main() -> None:
    channel = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # Whatever a job prints must not reach the channel.
    # Jobs make many small tuples and few cycles: frequent collections would only rescan them.
    gc.set_threshold(200_000, 20, 20)
    gc.freeze()
    gc.enable()
    threading.excepthook = _give_up
    disks: dict[str, Disk] = {}
    for number, fields in channel:
        request = Request(*fields)
        if request.build not in disks:
            disks = {request.build: Disk(request.root)}
        disks[request.build].stamps.update(request.stamps)
        arguments = [channel, number, request, disks[request.build]]
        threading.Thread(target=_serve, args=arguments, daemon=True).start()
    os._exit(0)


def _give_up(failure: threading.ExceptHookArgs) -> None:
    """Some job would wait for a dead thread for ever."""
    try:
        threading.__excepthook__(failure)
    finally:
        os._exit(1)


def _serve(channel: Channel, number: int, request: Request, disk: Disk) -> None:
    job = Job(
        files=RecordingFileSystem(disk, request.roots, request.generated),
        memo=Memo(request.memo, request.code_digest),
        out=f"{request.folder}/out",
        scratch=f"{request.folder}/scratch",
        inputs=request.inputs,
        env=request.env,
        tool=request.tool,
        jobs=request.jobs,
    )
    message, transient, attribute = None, False, None
    try:
        job.tables = {name: Table.from_blob(path) for name, path in request.tables.items()}
        _call(request, job)
    except SettingError as error:
        message, attribute = str(error), error.attribute
    except JsbuildError as error:
        message, transient = str(error), isinstance(error, TransientError)
    except OSError as error:
        message = str(BuildError.from_os(error))
    except BaseException:
        import traceback

        message = f"a fault in jsbuild itself; please report it:\n{traceback.format_exc()}"
    observations = job.files.observations()
    for name, table in job.tables.items():
        keys = tuple(sorted(table.asked))
        observations[LOOKUP, name, keys] = table.digest(keys), None
    reply = Reply(message, transient, attribute, observations, job.warnings, job.counts, job.spans)
    channel.send((number, tuple(reply)))


def _call(request: Request, job: Job) -> None:
    name, _, function = request.function.rpartition(":")
    path = path_of(name)
    module: Any = load_rule_file(job.files, path) if path else import_module(name)
    with users_code(name, job.files, BuildError):
        getattr(module, function)(job, pickle.loads(request.arguments))
