"""`count`, against `ingest` and `export`: on threads, through the exchange, and on a cluster."""

import json
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

import fsspec
import pyarrow.parquet
import pytest
from helpers import EXAMPLES, NGRAM_VIEWS, random_text, story

from zhdb import BadRequestError, ConflictError, Corpus, ZhdbError
from zhdb.indexing import count_files, count_tasks


@pytest.fixture
def files(write):
    """Novels, a second copy of one, records, and a table whose first word is always the same."""
    for seed in range(8):
        write(f"texts/{seed}.txt", random_text(seed, 400))
    write("texts/copy.txt", random_text(0, 400).encode("gb18030"))
    write("texts/more/story.txt", story() + "哈利·波特 paid 3.14")
    records = write(
        "reviews.jsonl", "\n".join(json.dumps({"text": f"的w{n}，的山"}) for n in range(300))
    )
    return ["texts", EXAMPLES, records]


def table(path):
    read = pyarrow.parquet.read_table(path)
    return (
        read.schema.types,
        read.column_names,
        sorted(zip(*read.to_pydict().values(), strict=True)),
    )


def assert_equals_the_store(rows, out, corpus, lowest=1):
    assert list(map(asdict, rows)) == [pytest.approx(asdict(row)) for row in corpus.entropy()]
    for view, exported in zip(
        NGRAM_VIEWS, corpus.export("views", "parquet", NGRAM_VIEWS), strict=True
    ):
        *columns, expected = table(exported)
        assert table(Path(out, view)) == (*columns, [row for row in expected if row[-1] >= lowest])
    assert {path.name for path in Path(out).iterdir()} == {*NGRAM_VIEWS, "_SUCCESS"}


@pytest.fixture
def in_small_tasks(monkeypatch):
    monkeypatch.setattr(count_files, "_BYTES_PER_BATCH", 15_000)
    monkeypatch.setattr(count_files, "_BYTES_PER_SHARD", 15_000)
    monkeypatch.setattr(count_tasks, "CHARS_PER_SPILL", 3000)


@pytest.mark.parametrize(
    "settings", [{}, {"preset": "classic"}, {"script": "simplified", "ignore": "江"}]
)
def test_count_equals_ingest_and_export(make, files, request, settings):
    corpus = make(tiny=False, **settings)
    corpus.ingest(files)
    assert_equals_the_store(Corpus("none").count(files, "out", **settings), "out", corpus)
    request.getfixturevalue("in_small_tasks")
    assert_equals_the_store(corpus.count(files, "out", min_count=2, **settings), "out", corpus, 2)
    assert_equals_the_store(corpus.count(files, "out", **settings), "out", corpus)
    assert not Path("none").exists()


def test_the_commonest_first_word_is_spread_over_the_parts(files, in_small_tasks):
    Corpus().count(files, "out")
    parts = [table(part)[2] for part in Path("out/word_3grams").iterdir()]
    sizes = [sum(row[0] == "的" for row in rows) for rows in parts]
    assert len(sizes) > 3
    assert max(sizes) < 2 * min(sizes)


def test_inputs_and_output_go_through_fsspec(make, cli, tmp_path):
    memory, root = fsspec.filesystem("memory"), f"memory://{tmp_path.name}"
    memory.pipe({f"{root}/in/a/渡口.txt": story().encode("gbk"), f"{root}/in/notes.md": b"no"})
    rows = cli("count", f"{root}/in", "--out", f"{root}/out", "--format", "json").rows
    memory.get(f"{root}/out", "fetched", recursive=True)
    make(story(), tiny=False)
    assert rows == cli("entropy", "--format", "json").rows
    assert len(table("fetched/char_3grams")[2]) == rows[-1]["types"]


def test_a_run_that_fails_leaves_nothing_that_looks_complete(
    files, write, in_small_tasks, monkeypatch
):
    with pytest.raises(BadRequestError, match=r"bad\.txt"):
        Corpus().count([*files, write("bad.txt", b"\0\1\2")], "out")
    assert list(Path("out").iterdir()) == []
    Corpus().count("texts/0.txt", "out")
    before = table("out/word_2grams")
    monkeypatch.setattr(count_tasks, "sum_shard", lambda *_: Path("no/folder").touch())
    with pytest.raises(ZhdbError, match="Nothing was counted"):
        Corpus().count(files, "out")
    assert (table("out/word_2grams"), len(list(Path("out").iterdir()))) == (before, 7)
    Path("out/_SUCCESS").unlink()
    with pytest.raises(ConflictError, match="another folder"):
        Corpus().count("texts/0.txt", "out")


@pytest.fixture
def cluster(tmp_path):
    """The address of a scheduler with two workers, each a process, and the first of those."""
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, "--scheduler-file", "dask.json"]
            local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            process = stack.enter_context(
                subprocess.Popen(command + local, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        distributed = pytest.importorskip("distributed")
        with distributed.Client(
            scheduler_file="dask.json", timeout=60, set_as_default=False
        ) as client:
            client.wait_for_workers(2, 120)
            address = client.scheduler.address
        yield address, workers[0]


@pytest.mark.parametrize("killed_while", [None, "Counting", "Summing"])
def test_on_a_cluster_even_if_a_worker_is_killed(
    make, files, in_small_tasks, cluster, killed_while
):
    corpus, (address, worker) = make(tiny=False), cluster
    corpus.ingest(files)

    def progress(task, done):
        if task == killed_while and done < 1:
            worker.kill()

    rows = Corpus(progress=progress).count(files, "out", scheduler=address)
    assert (worker.poll() is not None) == bool(killed_while)
    assert_equals_the_store(rows, "out", corpus)
