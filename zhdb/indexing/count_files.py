"""`count`: the six count tables of some files, with no store. It plans the tasks and runs them."""

import json
import math
import os
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from zhdb.base import limits
from zhdb.base.progress import Progress, notes
from zhdb.base.threads import in_blocks, map_ahead
from zhdb.errors import BadRequestError, ConflictError, ZhdbError
from zhdb.formats.remote import Input, file_system, is_remote
from zhdb.indexing import count_tasks
from zhdb.indexing.count_tasks import Job, Tallies, Written
from zhdb.indexing.new_books import Options
from zhdb.parameters import UNITS
from zhdb.settings import Settings
from zhdb.stats.entropy import pooled
from zhdb.stats.ngrams import STORED_ORDERS

TABLES = [f"{unit}_{n}grams" for unit in UNITS for n in STORED_ORDERS]

_FINISHED = "_SUCCESS"  # the name that Spark and Hadoop give it
_BYTES_PER_BATCH = 48 * limits.MIB
_BYTES_PER_SHARD = 24 * limits.MIB
_MOST_SHARDS = 60_000
_RETRIES = 2
_PATIENCE_SECONDS = 10


class _Runner(NamedTuple):
    # From a task's name, its function and each task's arguments, to their results in order.
    run: Callable[[str, Callable[..., Any], list[tuple[Any, ...]]], list[Any]]
    slots: int  # tasks that run at once


def count_files(
    inputs: list[Input],
    out: str,
    settings: Settings,
    options: Options,
    min_count: int,
    scheduler: str | None,
    progress: Progress,
) -> Tallies:
    if settings.segmenter == "trained":
        raise BadRequestError("`count` has no store, and so no trained segmenter. Use `ingest`.")
    size = sum(given.size for given in inputs)
    with (
        _on_cluster(scheduler, progress) if scheduler else _on_threads(progress) as (run, slots),
        _replacing_tables(out, asdict(settings) | {"min_count": min_count}) as folder,
    ):
        if size <= _BYTES_PER_BATCH and not scheduler:
            job = Job(settings, options, folder, min_count, 1, is_local=True)
            (written,) = run("Counting", count_tasks.count_whole, [(job, inputs)])
        else:
            shards = min(math.ceil(size / _BYTES_PER_SHARD / slots) * slots or 1, _MOST_SHARDS)
            job = Job(settings, options, folder, min_count, shards, is_local=not scheduler)
            written = _count_and_sum(job, inputs, _Runner(run, slots))
        _drop_failed_attempts(folder, written)
        if not any(found := [part.tallies for part in written]):
            raise BadRequestError("These files have no countable text.")
    keys = {key for some in found for key in some}
    return {
        key: list(map(pooled, zip(*(some[key] for some in found if key in some), strict=True)))
        for key in keys
    }


def _count_and_sum(job: Job, inputs: list[Input], runner: _Runner) -> list[Written]:
    run, slots = runner
    surveys = run("Reading", count_tasks.survey, [(job, b) for b in _batches(inputs, slots)])
    digests = (digest for some in surveys for digest in some)
    distinct = {digest: given for digest, given in zip(digests, inputs, strict=True) if digest}
    if repeats := len(inputs) - len(distinct):
        notes.info(f"Passed over {repeats:,} files that repeat another, or hold only markup.")
    batches = [(job, batch) for batch in _batches(list(distinct.values()), slots)]
    spills = [spill for some in run("Counting", count_tasks.count_batch, batches) for spill in some]
    shards = []
    for unit in UNITS:
        addresses = [spill.address for spill in spills if spill.unit == unit]
        edges = np.array([spill.edges for spill in spills if spill.unit == unit])
        shards += [
            (job, unit, n, addresses, edges[:, n : n + 2]) for n in range(job.shards) if addresses
        ]
    return run("Summing", count_tasks.sum_shard, shards)


def _drop_failed_attempts(folder: str, written: list[Written]) -> None:
    (files, root), names = file_system(folder), {part.name for part in written}
    for table in TABLES:
        for path in files.find(f"{root}/{table}"):
            if path.rpartition("/")[2] not in names:
                files.rm_file(path)


def _batches(inputs: list[Input], slots: int) -> list[list[Input]]:
    """In order, and about as many for each slot."""
    size = sum(given.size for given in inputs)
    count = math.ceil(size / _BYTES_PER_BATCH / slots) * slots
    return list(in_blocks(inputs, lambda given: given.size, math.ceil(size / max(count, 1))))


@contextmanager
def _on_threads(progress: Progress) -> Iterator[_Runner]:
    def run(name: str, task: Callable[..., Any], calls: list[tuple[Any, ...]]) -> list[Any]:
        progress(name, 0)
        # The other tasks use every core by themselves.
        results = []
        for result in (map_ahead if name == "Summing" else map)(lambda given: task(*given), calls):
            results.append(result)
            progress(name, len(results) / len(calls))
        return results

    yield _Runner(run, 1)


@contextmanager
def _on_cluster(address: str, progress: Progress) -> Iterator[_Runner]:
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise ZhdbError(
            '--scheduler needs Dask. Install zhdb with: pip install ".[cluster]"'
        ) from None

    def run(name: str, task: Callable[..., Any], calls: list[tuple[Any, ...]]) -> list[Any]:
        # As partials, so that Dask does not search the arguments for its own keys.
        futures = client.map(
            count_tasks.on_worker, [partial(task, *c) for c in calls], pure=False, retries=_RETRIES
        )
        results = {}
        for future, result in distributed.as_completed(futures, client.loop, with_results=True):
            results[future.key] = result
            future.release()  # or the loss of its worker would run it again
            progress(name, len(results) / len(calls))
        return [results[future.key] for future in futures]

    try:
        client = distributed.Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ZhdbError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        if not (slots := sum(client.nthreads().values())):
            notes.info("Waiting for a worker.")
            client.wait_for_workers(1)
        try:
            yield _Runner(run, max(slots, 1))
        except (distributed.KilledWorker, CancelledError) as error:
            raise ZhdbError(f"The cluster gave up: {error} Each thread needs 2 GB.") from None


@contextmanager
def _replacing_tables(out: str, description: dict[str, Any]) -> Iterator[str]:
    """A hidden folder to write in. Only if all goes well do its tables take their places."""
    out = out.rstrip("/") if is_remote(out) else Path(out).expanduser().absolute().as_posix()
    files, root = file_system(out)
    name, marker = f".zhdb-{os.urandom(6).hex()}.part", f"{root}/{_FINISHED}"
    try:
        old = [table for table in TABLES if files.exists(f"{root}/{table}")]
        if old and not (files.exists(marker) and b'"segmenter"' in files.cat_file(marker)):
            raise ConflictError(
                f"{out} has a {old[0]} that no finished `count` wrote. Name another folder."
            )
        for folder in (*TABLES, "spills"):
            files.makedirs(f"{root}/{name}/{folder}", exist_ok=True)
        yield f"{out}/{name}"
        if old:
            files.rm_file(marker)
        for table in TABLES:
            if table in old:
                files.rm(f"{root}/{table}", recursive=True)
            files.mv(f"{root}/{name}/{table}", f"{root}/{table}", recursive=True)
        files.pipe_file(marker, json.dumps(description, ensure_ascii=False).encode())
    except OSError as error:
        raise ZhdbError(
            f"{error.filename or out}: {error.strerror or error}. Nothing was counted."
        ) from None
    finally:
        with suppress(OSError):
            files.rm(f"{root}/{name}", recursive=True)
