"""Timing whole processes side by side."""

import os
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil

_SECONDS_BETWEEN_SAMPLES = 0.05
_OUTPUT_KEPT = 1 << 20


class Job(NamedTuple):
    command: Sequence[object]
    prepare: Callable[[], object] = lambda: None  # before each run, and not timed


class Timing(NamedTuple):
    seconds: float
    megabytes: float  # peak resident memory, less mapped files
    output: str


def run(job: Job) -> Timing:
    job.prepare()
    if hasattr(os, "sync"):
        os.sync()  # so that no job pays for the writes of the one before
    peak, finished = 0, threading.Event()

    def watch(process: psutil.Process) -> None:
        nonlocal peak
        with suppress(psutil.Error):
            while not finished.wait(_SECONDS_BETWEEN_SAMPLES):
                memory = process.memory_info()
                peak = max(peak, memory.rss - getattr(memory, "shared", 0))

    with tempfile.TemporaryFile() as output:
        began = time.perf_counter()
        process = psutil.Popen(list(map(str, job.command)), stdout=output, stderr=subprocess.PIPE)
        threading.Thread(target=watch, args=[process]).start()
        errors = process.communicate()[1]
        seconds = time.perf_counter() - began
        finished.set()
        if process.returncode:
            raise SystemExit(f"{job.command[:4]} failed: {errors.decode()}")
        output.seek(0)
        return Timing(seconds, peak / 1e6, output.read(_OUTPUT_KEPT).decode(errors="ignore"))


def alternate(jobs: Mapping[str, Job], repeats: int) -> dict[str, Timing]:
    """Run the jobs in turn, so that a slow spell falls on all of them. Prints the medians."""
    runs: dict[str, list[Timing]] = {name: [] for name in jobs}
    for _ in range(repeats):
        for name, job in jobs.items():
            runs[name].append(run(job))
    medians = {}
    for name, timings in runs.items():
        seconds, megabytes, outputs = zip(*timings, strict=True)
        medians[name] = Timing(statistics.median(seconds), max(megabytes), outputs[0])
        print(f"{medians[name].seconds:8.2f} s {max(megabytes):6.0f} MB  {name}", flush=True)
    return medians


def alternate_calls(calls: Mapping[str, Callable[[], object]], repeats: int) -> dict[str, Timing]:
    """As `alternate`, for calls in this process."""
    runs: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(repeats):
        for name, call in calls.items():
            began = time.perf_counter()
            call()
            runs[name].append(time.perf_counter() - began)
    medians = {name: Timing(statistics.median(seconds), 0, "") for name, seconds in runs.items()}
    for name, timing in medians.items():
        print(f"{timing.seconds:8.3f} s            {name}", flush=True)
    return medians


def compare(timings: Mapping[str, Timing], name: str, yardstick: str, most: float) -> None:
    ratio = timings[name].seconds / timings[yardstick].seconds
    verdict = "met" if ratio <= most else "MISSED"
    print(f"  -> {name} / {yardstick} = {ratio:.3g} (at most {most:.2g}: {verdict})", flush=True)
