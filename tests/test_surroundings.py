"""Other processes, locales, platforms and library versions."""

import multiprocessing
import os
import pickle
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest
from helpers import FICTION, ROOT, run_zhdb, story

from zhdb import BadRequestError, Corpus, IngestError, ZhdbError
from zhdb.cli import app
from zhdb.errors import MismatchError
from zhdb.store import bulk, files
from zhdb.store.connection import Store


def test_corpora_segmenters_and_errors_cross_processes(make):
    corpus = make(story())
    corpus.train(FICTION)
    segmenters = [corpus.segmenter(name) for name in ("adaptive", "trained", "jieba", "spaces")]
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(corpus.top) == corpus.top()
        assert [pool.apply(s.cut, ["柳闻筝来了"]) for s in segmenters] == [
            s.cut("柳闻筝来了") for s in segmenters
        ]
        with pytest.raises(IngestError) as refused:
            pool.apply_async(corpus.ingest, ["nothing.txt"]).get(60)
    assert refused.value.outcomes[0].source == "nothing.txt"
    assert "rebuild" in str(pickle.loads(pickle.dumps(MismatchError())))


def test_an_empty_list_of_books_is_not_all_of_them(make):
    corpus = make("山", "水")
    for call in (lambda: corpus.top(books=[]), lambda: corpus.keywords("0", against=iter(()))):
        with pytest.raises(BadRequestError, match="empty"):
            call()


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_pipe_gets_utf8_in_any_locale(make, encoding):
    make("他们")
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    for command in ("segment 他", "top --format csv", "top", "dict export"):
        assert "他".encode() in run_zhdb(*command.split(), env=environment).stdout


def test_a_very_long_token_is_cut_short_in_a_table_only(make, cli):
    make("a" * 100_000 + "，山")
    assert max(map(len, cli("top").out.splitlines())) < 300
    assert len(cli("top", "--format", "markdown").out) < 110_000
    assert cli("top", "--format", "json").rows[0]["ngram"] == "a" * 100_000


def test_a_stray_opencc_file_is_not_read(make, write):
    make("他們", script="simplified")
    write("t2s.json", "{")
    assert b"1 match" in run_zhdb("kwic", "他们").stderr


SUM = "from zhdb.text.intern import intern; from zhdb.text.spans import Spans\n"
SUM += "print(len(intern(Spans.of(['a', 'b', 'a']))[0]))"


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_an_empty_cache_file_is_replaced(tmp_path, pattern):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    for _ in range(2):
        assert subprocess.check_output([sys.executable, "-c", SUM], env=environment).strip() == b"2"
        next(tmp_path.rglob(pattern)).write_bytes(b"")


def test_it_works_with_numba_switched_off(make):
    corpus = make(story())
    code = "import zhdb; c = zhdb.Corpus(); c.rebuild()\n"
    code += "print(ascii([c.segment('柳闻筝来了', s) for s in ('adaptive', 'jieba')]))"
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    expected = [corpus.segment("柳闻筝来了", name) for name in ("adaptive", "jieba")]
    assert subprocess.check_output(
        [sys.executable, "-c", code], env=environment, text=True
    ).strip() == ascii(expected)
    assert corpus.check() == []


def test_windows_arguments_and_network_paths(make, monkeypatch):
    options = {}
    monkeypatch.setattr(app, "app", lambda **given: options.update(given))
    app.run()
    assert options["windows_expand_args"] is False
    assert (
        files.as_uri(PureWindowsPath(r"\\nas\share\a b.sqlite"))
        == "file:////nas/share/a%20b.sqlite"
    )
    assert files.as_uri(PureWindowsPath(r"C:\x#.sqlite")) == "file:///C:/x%23.sqlite"


def test_too_old_an_sqlite_is_named(make, monkeypatch):
    corpus = make()
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 22, 0))
    with pytest.raises(ZhdbError, match=r"needs SQLite 3\.31"):
        corpus.books()


@pytest.mark.parametrize("joined", ["1,2,many", "1,2.5", "1,2x"])
def test_damaged_numbers_are_never_parsed_in_part(joined):
    with pytest.raises(MismatchError):
        bulk.parse_integers(joined)


def test_a_removal_beside_a_reader_is_synced_and_says_when_the_text_goes(make, cli):
    corpus = make("江湖。", "我的秘密日记。" * 5000)
    with Store(corpus.path).writing() as connection:
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2  # FULL
    with closing(sqlite3.connect(corpus.path)) as reader:
        reader.executescript("BEGIN; SELECT * FROM books")
        assert "removed text stays in the file until" in cli("remove", "1").err
    assert [path.name for path in Path().glob("zhdb.sqlite*")] == ["zhdb.sqlite"]
    assert "秘密".encode() not in corpus.path.read_bytes()


AS_A_USER = """
import os, sys, zhdb
for store in sys.argv[2:]:  # loads every module while they can all be read
    zhdb.Corpus(store).remove("0")
path = sys.argv[1]
if os.geteuid() == 0:  # whom no permission stops
    os.chown(path, 65534, 65534), os.chown(os.path.dirname(path), 65534, 65534), os.setuid(65534)
os.chmod(path, 0o444)
print(len(zhdb.Corpus(path).books()), len(os.listdir(os.path.dirname(path))))
os.chmod(path, 0o644)
"""


@pytest.mark.skipif(os.name != "posix", reason="this needs POSIX permissions")
def test_a_store_that_was_read_only_for_a_while(make):
    with tempfile.TemporaryDirectory() as folder:
        path = shutil.copy(make("江湖", "山水").path, folder)
        code = AS_A_USER + "zhdb.Corpus(path).remove('0'); print(len(zhdb.Corpus(path).books()))"
        assert subprocess.check_output(
            [sys.executable, "-c", code, path, "zhdb.sqlite"]
        ).split() == [b"2", b"1", b"1"]


def test_an_older_store_is_read_where_it_cannot_be_upgraded(monkeypatch):
    with closing(sqlite3.connect("old.sqlite")) as connection:
        connection.executescript((ROOT / "tests" / "data" / "format_0001.sql").read_text("utf-8"))
    before = Path("old.sqlite").read_bytes()
    monkeypatch.setattr(files, "is_writable", lambda path: path.name != "old.sqlite")
    assert Corpus("old.sqlite").kwic("夜雨").total == 2
    assert Path("old.sqlite").read_bytes() == before
