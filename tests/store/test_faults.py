"""Kills, interrupts, full disks, other writers and read-only media."""

import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from helpers import ALL_VIEWS, ZHDB, dump, random_text, run_zhdb

from zhdb import BusyError, Corpus
from zhdb.store.connection import Store

pytestmark = pytest.mark.skipif(os.name != "posix", reason="these use POSIX signals and limits")

KILLS = int(os.environ.get("ZHDB_TEST_KILLS", "6"))

# Says when its imports are done, so that a kill lands in the work. Each book is a transaction, and
# the worker prints "(" once it has changed rows in one and ")" before it asks to commit.
WORKER = """
import os, sys, zhdb, zhdb.indexing.ingest as ingest, zhdb.store.counts as counts
ingest._BYTES_PER_TRANSACTION = 1
apply_changes = counts.apply_changes
def marked(connection, *arguments):
    assert connection.connection.driver_connection.total_changes
    os.write(1, b"(")
    apply_changes(connection, *arguments)
    os.write(1, b")")
counts.apply_changes = marked
corpus = zhdb.Corpus(sys.argv[1])
corpus.segment("山")
print(flush=True)
corpus.ingest("in")
corpus.dictionary.add("的江")
corpus.rebuild()
"""
WRITES = 6


@pytest.fixture
def novels(write):
    rare = [chr(0x4E00 + 7 * number) for number in range(300)]
    return [write(f"in/{seed}.txt", random_text(seed, 2000, rare)) for seed in range(4)]


def start(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([str(argument) for argument in arguments], **pipes, **options)


def test_kills_at_random_moments(make, novels):
    unbroken = make()
    with start(sys.executable, "-c", WORKER, unbroken.path) as worker:
        worker.stdout.readline()
        began = time.monotonic()
        assert worker.stdout.read() == "()" * WRITES
    duration, rng = time.monotonic() - began, random.Random(0)
    sizes = {book.name: book.chars for book in unbroken.books()}
    kills = inside_writes = 0
    while kills < KILLS or inside_writes < KILLS // 2:
        assert kills < 10 * KILLS, "the kills keep missing the writes"
        corpus = make()
        with start(sys.executable, "-c", WORKER, corpus.path) as worker:
            worker.stdout.readline()
            if kills % 3:  # aim at a write; the other kills may also land in a commit
                marks = worker.stdout.read(2 * rng.randrange(WRITES) + 1)
                time.sleep(rng.random() * 0.01)
            else:
                marks = ""
                time.sleep(rng.random() * duration * 0.8)
            worker.send_signal(rng.choice([signal.SIGKILL] * 3 + [signal.SIGINT]))
            marks += worker.stdout.read()
        kills, inside_writes = kills + 1, inside_writes + marks.endswith("(")
        if marks.endswith("("):
            assert len(corpus.books()) == min(marks.count(")"), len(novels))
        assert corpus.check() == []
        assert all(book.chars == sizes[book.name] for book in corpus.books())
        corpus.ingest("in")
        corpus.dictionary.add("的江")
        assert dump(corpus, ALL_VIEWS) == dump(unbroken, ALL_VIEWS)


def test_a_kill_while_the_store_is_being_created(write):
    write("a.txt", "江湖")
    with start(*ZHDB, "ingest", "a.txt") as process:
        while not Path("zhdb.sqlite-wal").exists() and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert Corpus().ingest("a.txt")[0].name == "a"
    assert Corpus().check() == []


def test_four_writers_and_four_readers(make, novels):
    expected = make()
    expected.ingest(novels)
    corpus = make()
    writers = [start(*ZHDB, "ingest", path, "--db", corpus.path) for path in novels]

    def read():
        while any(writer.poll() is None for writer in writers):
            (row,) = corpus.sql(
                "SELECT (SELECT total(words) FROM books) - total(count) AS off FROM word_1grams"
            )
            assert row["off"] == 0
            assert all(r.per_char <= r.conditional for r in corpus.entropy())
            time.sleep(0.05)

    with ThreadPoolExecutor(4) as executor:
        for reader in [executor.submit(read) for _ in range(4)]:
            reader.result()
    assert [(writer.communicate(), writer.returncode)[1] for writer in writers] == [0] * 4
    assert corpus.check() == []
    assert dump(corpus, ALL_VIEWS) == dump(expected, ALL_VIEWS)


def test_two_writers_can_race_to_create_a_store(write):
    writers = [start(*ZHDB, "ingest", write(f"{text}.txt", text)) for text in ("江湖", "山水")]
    assert [(writer.communicate(), writer.returncode)[1] for writer in writers] == [0, 0]
    assert len(Corpus().books()) == 2


def test_a_second_writer_waits_and_says_so_while_readers_go_on(make):
    corpus = make("江湖", "山水")
    with Store(corpus.path).writing() as connection:
        connection.exec_driver_sql("UPDATE stored_books SET damaged = 5")
        waiting, impatient = (start(*ZHDB, "remove", name) for name in "01")
        for process in (waiting, impatient):
            assert "Waiting for another writer" in process.stderr.readline()
        impatient.send_signal(signal.SIGINT)
        assert "Traceback" not in impatient.communicate()[1]
        assert impatient.returncode == 130
        assert [book.damaged for book in corpus.books()] == [0, 0]
    waiting.communicate()
    assert [(book.name, book.damaged) for book in corpus.books()] == [("1", 5)]


def test_a_waiting_writer_can_be_given_a_deadline(make, cli):
    corpus = make("江湖")
    with Store(corpus.path).writing():
        with pytest.raises(BusyError, match="Another writer"):
            Corpus(timeout=0.3).remove("0")
        assert "after 0 s" in cli("dict", "add", "山", "--timeout", "0").err
    Corpus(timeout=0).remove("0")
    assert corpus.books() == []


def test_a_long_lived_corpus_sees_another_process(make):
    corpus = make("他看夜雨")
    assert corpus.segment("夜雨", "maxprob") == ["夜", "雨"]
    assert run_zhdb("dict", "add", "夜雨").returncode == 0
    assert corpus.segment("夜雨", "maxprob") == ["夜雨"]
    assert corpus.dictionary.show("夜雨")[0].corpus_count == 1


def test_a_full_disk(make, novels):
    import resource

    corpus = make("江湖")
    before = dump(corpus, ALL_VIEWS)
    result = run_zhdb(
        "ingest",
        "in",
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (600_000,) * 2),
    )
    assert result.returncode == 1
    assert "disk is full" in result.stderr
    assert "Traceback" not in result.stderr
    assert dump(corpus, ALL_VIEWS) == before
    corpus.ingest(novels)
    assert corpus.check() == []


READER = """
import os, sys, zhdb
def ask(corpus):
    print(corpus.top()[0].ngram, corpus.segment("江湖"), corpus.sql("SELECT 1"))
    try:
        corpus.remove("0")
    except zhdb.ZhdbError as error:
        print(error)
ask(zhdb.Corpus("zhdb.sqlite"))  # loads every module while they can all be read
if os.geteuid() == 0:  # whom no permission stops
    os.setuid(65534)
ask(zhdb.Corpus(sys.argv[1]))
"""


def test_a_store_on_a_read_only_medium(make):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(shutil.copy(make("江湖").path, folder))
        path.chmod(0o444)
        Path(folder).chmod(0o555)
        lines = subprocess.check_output(
            [sys.executable, "-c", READER, path], encoding="utf-8"
        ).splitlines()
        assert lines[0] == lines[1] == "江湖 ['江湖'] [{'1': 1}]"
        assert "read-only" in lines[2]
        assert list(Path(folder).iterdir()) == [path]


ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"


@pytest.mark.parametrize("format", ["table", "csv", "json"])
def test_sql_streams_and_ends_quietly_when_the_pipe_closes(make, format):
    make()
    with start(*ZHDB, "sql", ENDLESS, "--format", format) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 0)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no /dev/full")
def test_output_to_a_full_disk_is_a_failure(make):
    make("江湖")
    with Path("/dev/full").open("w") as full:
        result = subprocess.run([*ZHDB, "top"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr) == (
        1,
        "Error: The output: No space left on device.\n",
    )


def test_sql_can_be_given_a_deadline(make, cli):
    with pytest.raises(BusyError, match=r"after 0\.1 s"):
        make().sql(ENDLESS, timeout=0.1)
    assert "was stopped" in cli("sql", f"{ENDLESS} WHERE i < 0", "--timeout", "0.1").err
    assert Corpus().sql("SELECT 1 AS n", timeout=5) == [{"n": 1}]


def test_sql_stops_on_ctrl_c(make):
    make()
    with start(*ZHDB, "sql", f"{ENDLESS} WHERE i <= 5000", "--format", "csv") as process:
        for _ in range(1500):
            process.stdout.readline()
        time.sleep(0.2)  # by now it is inside SQLite, looking for a row that never comes
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=30)[1]
        assert process.returncode == 130
