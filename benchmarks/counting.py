"""`count` beside DuckDB, and on one worker beside two."""

import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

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
            log = Path(stack.enter_context(TemporaryDirectory()), "log")
            with log.open("w") as file:
                process = stack.enter_context(subprocess.Popen(command, stderr=file))
            stack.callback(process.terminate)
            while not (
                ready := re.search(r"(?:Scheduler at|Registered to): +(\S+)\n", log.read_text())
            ):
                if process.poll() is not None:
                    raise SystemExit(log.read_text())
                time.sleep(0.1)
            return ready[1]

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
