"""`count` beside DuckDB, and on one worker beside two."""

import re
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from timing import Job, Timing, alternate, compare


def count(folder: Path, out: Path, *options: object) -> Job:
    return Job(
        [
            sys.executable,
            "-m",
            "zhdb",
            "count",
            folder,
            "--out",
            out,
            "--preset",
            "classic",
            *options,
        ]
    )


@contextmanager
def cluster(workers: int) -> Iterator[str]:
    """The address of a scheduler on loopback. Each worker has one thread and 2 GB."""
    with ExitStack() as stack:

        def start(*arguments: str) -> str:
            local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", *arguments, *local]
            process = stack.enter_context(
                subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
            )
            stack.callback(process.terminate)
            ready = (
                re.search(r"(?:Scheduler at|Registered to): +(\S+)", line)
                for line in process.stderr or ()
            )
            address = next(filter(None, ready))[1]
            threading.Thread(
                target=list, args=[ready], daemon=True
            ).start()  # so that its log never fills
            return address

        address = start("scheduler", "--port", "0")
        for _ in range(workers):
            start("worker", address, "--nthreads", "1", "--memory-limit", "2GB")
        yield address


def on_workers(folder: Path, out: Path) -> None:
    timings: dict[str, Timing] = {}
    for workers in (1, 2):
        with cluster(workers) as address:
            timings |= alternate(
                {f"{workers} at work": count(folder, out, "--scheduler", address)}, 1
            )
    compare(timings, "2 at work", "1 at work", 1 / 1.6)
