"""`zhdb serve` on loopback, beside the same commands and beside Datasette."""

import http.client
import itertools
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Timer
from urllib.parse import quote

import psutil
from timing import Job, Timing, alternate, compare, run

ZHDB = [sys.executable, "-m", "zhdb"]
WORD = "心里"
LOOK_UP = "SELECT count FROM word_2grams WHERE w1 = '笑' AND w2 = '道'"

_COMMANDS = {
    f"/api/dictionary?words={WORD}": ["dict", "show", WORD],
    f"/api/sql?query={LOOK_UP}": ["sql", LOOK_UP],
    "/api/entropy": ["entropy"],
    "/api/top": ["top"],
    "/api/segment?text=他们离开了华山。": ["segment", "他们离开了华山。"],
}
_PAGES = (f"/word?q={WORD}", "/word?q=的", f"/concordance?q={WORD}", "/concordance?q=的")


@contextmanager
def serving(command: Sequence[object]) -> Iterator[tuple[int, psutil.Process]]:
    with subprocess.Popen(
        [*map(str, command), "--port", "0"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            ports = (re.search(r"http://127\.0\.0\.1:(\d+)", line) for line in server.stderr or ())
            yield int(next(filter(None, ports))[1]), psutil.Process(server.pid)
        finally:
            server.terminate()


def requests(port: int, paths: Sequence[str]) -> Iterator[float]:
    """The seconds that each takes, over and over, on one connection."""
    connection = http.client.HTTPConnection("127.0.0.1", port)
    for path in itertools.cycle(quote(path, "/?=&") for path in paths):
        began = time.perf_counter()
        connection.request("GET", path)
        response = connection.getresponse()
        body = response.read()
        if response.status != 200:
            raise SystemExit(f"{path}: {response.status} {body[:300]!r}")
        yield time.perf_counter() - began


def load(port: int, paths: Sequence[str], clients: int, seconds: float) -> float:
    """Requests a second."""
    Timer(seconds, (stop := Event()).set).start()

    def client(_: int) -> int:
        return sum(
            1 for _ in itertools.takewhile(lambda _: not stop.is_set(), requests(port, paths))
        )

    with ThreadPoolExecutor(clients) as pool:
        return sum(pool.map(client, range(clients))) / seconds


def against_commands(store: Path, repeats: int) -> None:
    commands = _COMMANDS | {"books": ["books"]}
    jobs = {name: Job([*ZHDB, *command, "--db", store]) for name, command in commands.items()}
    timings = alternate({f"CLI {name}": job for name, job in jobs.items()}, 3 * repeats)
    with serving([*ZHDB, "serve", "--db", store]) as (port, _):
        for path in (*_COMMANDS, *_PAGES):
            median = statistics.median(itertools.islice(requests(port, [path]), 10, 60))
            timings[path] = Timing(median, 0, "")
            print(f"{1000 * median:8.1f} ms  {path}")
            yardstick, most = ("books", 1 / 5) if path in _PAGES else (path, 1 / 50)
            compare(timings, path, f"CLI {yardstick}", most)


def against_datasette(store: Path) -> None:
    servers = {
        "zhdb": ([*ZHDB, "serve", "--db", store], f"/api/sql?query={LOOK_UP}"),
        "Datasette": (
            [sys.executable, "-m", "datasette", store],
            f"/{store.stem}.json?sql={LOOK_UP}",
        ),
    }
    for clients in (1, 8):
        timings = {}
        for name, (command, path) in servers.items():
            with serving(command) as (port, _):
                load(port, [path], 1, 2)
                timings[name] = Timing(1 / (rate := load(port, [path], clients, 4)), 0, "")
                print(f"{rate:8.0f} a second, {clients} at once  {name}")
        compare(timings, "zhdb", "Datasette", 0.5)


def during_writes(store: Path, folder: Path) -> None:
    """16 clients for a minute, while another process adds a novel at a time."""
    finished = Event()

    def write() -> int:
        files = itertools.takewhile(lambda _: not finished.is_set(), sorted(folder.iterdir()))
        return len([run(Job([*ZHDB, "ingest", file, "--db", store])) for file in files])

    with serving([*ZHDB, "serve", "--db", store]) as (port, server), ThreadPoolExecutor(1) as pool:
        written = pool.submit(write)
        try:
            for _ in range(6):
                rate, memory = load(port, [*_COMMANDS, *_PAGES], 16, 10), server.memory_info()
                own = memory.rss - getattr(memory, "shared", 0)
                print(f"{rate:8.0f} a second {own / 1e6:6.0f} MB")
        finally:
            finished.set()
        print(f"  -> no request failed while {written.result()} novels were added")
