"""The file: its schema and migrations, plain SQL on it, and `check`."""

import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from helpers import ALL_VIEWS, NGRAM_VIEWS, ROOT, dump, query, random_text
from sqlalchemy import create_engine

from zhdb import Corpus, ZhdbError
from zhdb.store import bulk, migrate, schema
from zhdb.store.connection import Store


def test_the_models_and_the_migrations_agree(make):
    with Store(make().path).reading() as connection:
        context = MigrationContext.configure(connection)
        assert compare_metadata(context, schema.metadata) == []
        assert context.get_current_revision() == schema.REVISION == migrate.known_revisions()[0]
        migrated = shape(connection)
        for name, view in schema.VIEWS.items():
            assert list(connection.exec_driver_sql(f"SELECT * FROM {name}").keys()) == view.c.keys()
    with create_engine("sqlite:///models.sqlite").begin() as connection:
        schema.metadata.create_all(connection)
        assert shape(connection) == migrated


def shape(connection):
    """What Alembic does not compare: keys, column order, WITHOUT ROWID and partial indexes."""
    run = connection.exec_driver_sql
    return [
        (
            run(f"PRAGMA table_info({name})").all(),
            "WITHOUT ROWID"
            in run("SELECT sql FROM sqlite_master WHERE name = ?", (name,)).scalar(),
            run(
                "SELECT sql FROM sqlite_master WHERE tbl_name = ? AND sql LIKE '%WHERE%'", (name,)
            ).all(),
        )
        for name in schema.metadata.tables
    ]


@pytest.fixture
def add_migration(tmp_path, monkeypatch):
    def add(body):
        folder = shutil.copytree(migrate.FOLDER, tmp_path / "100% migrations")
        header = f"from alembic import op\nrevision = 'next'\ndown_revision = '{schema.REVISION}'\n"
        (folder / "versions" / "next.py").write_text(f"{header}def upgrade():\n    {body}\n")
        monkeypatch.setattr(migrate, "FOLDER", folder)
        monkeypatch.setattr(schema, "REVISION", "next")

    return add


def test_an_older_store_is_upgraded_on_opening(make, add_migration):
    corpus = make("江湖")
    add_migration("op.execute('CREATE TABLE added (x)')")
    assert corpus.sql("SELECT count(*) AS n FROM added, books") == [{"n": 0}]
    assert query(corpus, "SELECT * FROM alembic_version") == [("next",)]


def test_a_failed_migration_rolls_back(make, add_migration):
    corpus = make("江湖")
    before = corpus.path.read_bytes()
    add_migration("op.execute('DROP VIEW books'); op.execute('DROP TABLE nonesuch')")
    with pytest.raises(ZhdbError, match="nonesuch"):
        corpus.books()
    assert corpus.path.read_bytes() == before


@pytest.mark.parametrize("script", sorted((ROOT / "tests" / "data").glob("format_*.sql")), ids=str)
def test_every_released_format_opens_whole(script, write):
    with closing(sqlite3.connect("old.sqlite")) as connection:
        connection.executescript(script.read_text("utf-8"))
    corpus = Corpus("old.sqlite")
    assert [(row.ngram, row.count) for row in corpus.top(2, limit=1)] == [("江湖 夜雨", 2)]
    assert corpus.kwic("夜雨", words=True).total == 2
    assert corpus.segment("江湖夜雨") == ["江湖", "夜雨"]
    corpus.ingest(write("new.txt", "江湖夜雨"))
    assert corpus.top(2)[0].count == 3
    assert corpus.check() == []


def test_a_store_of_the_first_release_keeps_everything_and_gains_chapters():
    corpus, views = Corpus("old.sqlite"), [*NGRAM_VIEWS, "books", "book_words", "dictionary"]
    with closing(sqlite3.connect(corpus.path)) as connection:
        connection.executescript((ROOT / "tests" / "data" / "edited_0001.sql").read_text("utf-8"))
    before, text = dump(corpus, views), query(corpus, "SELECT text FROM book_texts")
    documents = [(0, None, 2), (1, "第一回 江湖", 15), (2, "第二回 山水", 15)]
    assert [(d.number, d.title, d.chars) for d in corpus.documents()] == documents
    assert (dump(corpus, views), query(corpus, "SELECT text FROM book_texts")) == (before, text)
    assert str(corpus.settings()).endswith("--script simplified --ignore '廣告'")
    assert corpus.segment("沈青梧看山水") == ["沈青梧", "看", "山", "水"]
    assert corpus.kwic("少年", where="number = 2").total == 1
    corpus.rebuild()
    assert [(d.number, d.title, d.chars) for d in corpus.documents()] == documents
    assert corpus.check() == []


def test_a_writer_of_another_version_recounts_first(make):
    corpus = make("江湖。", "山水。")
    query(corpus, "UPDATE store_state SET analysis = 'other'")
    query(corpus, "UPDATE word_counts_1 SET count = 99")
    corpus.remove("1")
    assert dump(corpus) == dump(make("江湖。"))
    assert corpus.check() == []


def newer(corpus):
    query(corpus, "UPDATE alembic_version SET version_num = '9999'")


def foreign(corpus):
    corpus.path.unlink()
    query(corpus, "CREATE TABLE books (title)")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (newer, "newer zhdb"),
        (foreign, "not a zhdb store"),
        (
            lambda corpus: corpus.path.write_text("my only copy of a novel\n" * 9),
            "not a zhdb store",
        ),
        (lambda corpus: corpus.path.write_text("x"), "not a zhdb store"),
    ],
)
def test_what_is_not_ours_is_refused_untouched(make, cli, write, spoil, message):
    corpus = make("江湖")
    spoil(corpus)
    before = corpus.path.read_bytes()
    for command in (["books"], ["init"], ["ingest", write("a.txt", "山")], ["dict", "add", "山"]):
        result = cli(*command)
        assert result.status == 1
        assert message in result.err
    assert corpus.path.read_bytes() == before


@pytest.mark.parametrize(
    "command",
    [
        "books",
        "entropy",
        "top",
        "check",
        "rebuild",
        "remove a",
        "segment a",
        "dict show",
        "report a",
    ],
)
def test_a_mistyped_store_is_an_error(cli, tmp_path, command):
    result = cli(*command.split(), "--db", "typo.sqlite")
    assert result.status == 1
    assert "There is no store" in result.err
    assert not list(tmp_path.iterdir())


def test_init_does_not_overwrite_a_store(make):
    with pytest.raises(ZhdbError, match="already a store"):
        make("江湖").init(preset="classic")


@pytest.mark.parametrize("view", ["word_1", "word_2", "word_3", "char_1", "char_2", "char_3"])
def test_lookups_use_an_index(make, view):
    corpus = make(random_text(0))
    for known in range(1, min(int(view[-1]), 2) + 1):
        where = " AND ".join(f"{view[0]}{place} = '的'" for place in range(1, known + 1))
        plan = query(corpus, f"EXPLAIN QUERY PLAN SELECT * FROM {view}grams WHERE {where}")
        assert [step for *_, step in plan if step.startswith("SCAN") and " j " not in step] == []


@pytest.mark.skipif(not shutil.which("sqlite3"), reason="the sqlite3 shell is not installed")
def test_the_views_answer_in_the_sqlite_shell(make):
    corpus = make("少年看见师父")
    script = (
        "".join(f"SELECT count(*) FROM {view};" for view in ALL_VIEWS)
        + "SELECT * FROM word_3grams;"
    )
    shown = subprocess.check_output(["sqlite3", corpus.path, script], encoding="utf-8").split()
    assert shown == ["3", "2", "1", "6", "5", "4", "3", "1", "23", "少年|看见|师父|1"]


def test_no_statement_needs_more_variables_than_sqlite_promises(make, write, monkeypatch):
    connect = sqlite3.connect

    def limited(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 32_766)
        return connection

    monkeypatch.setattr(sqlite3, "connect", limited)
    corpus, words = make(), [f"w{number}" for number in range(40_000)]
    corpus.ingest(
        [write(name, " ".join(words[::step])) for name, step in (("a.txt", 1), ("b.txt", -1))]
    )
    corpus.dictionary.import_file(write("d.txt", "\n".join(words)))
    corpus.remove("a")
    assert len(corpus.top(limit=None)) == 40_000
    assert max(bulk._ROWS_PER_STATEMENT) < 40_000


def test_a_removed_book_leaves_no_text_in_the_file(make):
    corpus = make("江湖。", "我的秘密日记。" * 5000)
    corpus.remove("1")
    assert "秘密".encode() not in corpus.path.read_bytes()


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE word_counts_2 SET count = 70 WHERE gram = (SELECT min(gram) FROM word_counts_2)",
        "UPDATE char_counts_1 SET continued = 0",
        "UPDATE char_counts_2 SET count = 'many'",
        "DELETE FROM char_counts_3 WHERE gram = (SELECT max(gram) FROM char_counts_3)",
        "INSERT INTO word_counts_3 VALUES (1 << 50, 1, 1)",
        "DELETE FROM word_singles_3",
        "UPDATE char_singles_3 SET radix = radix + 1",
        "UPDATE char_singles_3 SET radix = 0",
        "UPDATE char_singles_3 SET items = '[1,,x]'",
        "UPDATE word_singles_3 SET mask = 0",
        "UPDATE word_singles_3 SET high = 0",
        "UPDATE histograms SET ngrams = ngrams + 1 WHERE counts_table = 'word_counts_3'",
        "UPDATE book_word_counts SET count = 77 WHERE word_id = 1",
        "INSERT INTO book_word_counts VALUES (99, 1, 1)",
        "UPDATE stored_books SET words = words + 1",
        "UPDATE vocabulary SET text = '错' WHERE text = '江湖'",
        "UPDATE alphabet SET text = '错' WHERE text = '江'",
        "UPDATE book_streams SET stream = substr(stream, 6)",
        "UPDATE book_streams SET marks = x'00'",
        "DELETE FROM book_streams",
        "DELETE FROM book_lessons",
        "UPDATE entries SET frequency = 1 WHERE word = '江湖'",
        "UPDATE compiled_arrays SET npy = x'00'",
    ],
)
def test_check_finds_damage_and_rebuild_mends_it(make, cli, damage):
    corpus = make(random_text(0, 200))
    expected = dump(corpus)
    query(corpus, damage)
    result = cli("check")
    assert result.status == 1
    assert "rebuild" in result.err
    corpus.rebuild()
    assert cli("check").status == 0
    assert dump(corpus) == expected or "entries" in damage


def test_a_removal_never_writes_a_negative_count(make):
    corpus = make("江湖，江湖")
    query(corpus, "UPDATE char_counts_2 SET count = 1")
    with pytest.raises(ZhdbError, match="rebuild"):
        corpus.remove("0")
    assert len(corpus.books()) == 1


@pytest.mark.parametrize(
    "statement",
    [
        *(
            "DELETE FROM stored_books",
            "DROP VIEW books",
            "CREATE TEMP TABLE t (x)",
            "VACUUM",
            "COMMIT",
        ),
        *(
            "ATTACH 'new.db' AS new",
            "VACUUM INTO 'new.db'",
            "PRAGMA query_only = OFF",
            "REINDEX",
            "",
        ),
        *(
            "PRAGMA journal_mode = DELETE",
            "SELECT 1; DELETE FROM entries",
            "UPDATE sqlite_master SET sql = ''",
        ),
        *(
            "WITH t AS (SELECT 1) INSERT INTO barred_words SELECT * FROM t",
            "SELECT load_extension('x')",
        ),
    ],
)
def test_user_sql_can_only_read(make, tmp_path, statement):
    corpus = make("江湖")
    before = corpus.path.read_bytes(), sorted(tmp_path.iterdir())
    with pytest.raises(ZhdbError):
        corpus.sql(statement)
    assert (corpus.path.read_bytes(), sorted(tmp_path.iterdir())) == before


def test_user_sql_reads_freely(make):
    corpus = make("江湖")
    assert corpus.sql("SELECT w1, w1 FROM word_1grams WHERE w1 = ?", ["江湖"]) == [
        {"w1": "江湖", "w1_2": "江湖"}
    ]
    assert corpus.sql("SELECT sum(value) AS n FROM json_each('[1, 2]')") == [{"n": 3}]
    assert corpus.sql("PRAGMA table_info(books)")[0]["name"] == "name"
