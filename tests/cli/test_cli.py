"""The command line: formats, errors, help, and users' text staying text."""

import csv
import io
import json
import os
import subprocess
import sys

import pytest
import typer
from helpers import ROOT, dump, query, run_zhdb
from rich.cells import cell_len

from zhdb.cli.app import app, run

REPORTS = {
    "entropy": "unit n tokens types singletons joint conditional",
    "entropy --by-book --held-out": "book held_out held_out_per_char equal_joint",
    "top": "ngram count per_million books dispersion",
    "top -n 5 --unit char": "ngram count",
    "books": "name chars words encoding",
    "discover": "word count score books cohesion left_entropy right_entropy example",
    "collocations 柳闻筝": "word count score",
    "keywords 渡口": "word count score log_ratio",
    "kwic 柳闻筝": "book chapter left match right",
    "dict show": "word frequency pos source corpus_count",
}


def test_every_report_in_every_format(examples, cli):
    for command, keys in REPORTS.items():
        rows = cli(*command.split(), "--format", "json").rows
        assert set(keys.split()) <= rows[0].keys()
        for format, delimiter in (("csv", ","), ("tsv", "\t")):
            shown = cli(*command.split(), "--format", format).out
            assert list(csv.DictReader(io.StringIO(shown), delimiter=delimiter)) == [
                {key: "" if value is None else str(value) for key, value in row.items()}
                for row in rows
            ]
        for format in ("table", "markdown"):
            assert len(cli(*command.split(), "--format", format).out.splitlines()) == len(rows) + 2


@pytest.mark.parametrize("texts", [(), ("你好。",), ("好",)])
def test_every_report_survives_too_little_text(make, cli, texts):
    make(*texts)
    for command in [
        *REPORTS,
        "entropy --max-order 8 --held-out",
        "keywords 0",
        "check",
        "report r.html",
    ]:
        result = cli(*command.split())
        assert "nan" not in result.out.lower()
        assert (
            result.status == 0 or "too little text" in result.err or "no book named" in result.err
        )


def test_contexts_line_up_for_double_width_characters(make, cli):
    make("ab山。\n江湖，x山\n山")
    lines = cli("kwic", "山").out.splitlines()[2:]
    assert len(lines) == 3
    assert len({cell_len(line.partition("山")[0]) for line in lines}) == 1
    assert "3 matches in total; 1 shown" in cli("kwic", "山", "--limit", "1").err


def test_segment_writes_a_line_for_each_line(make, cli, write):
    make()
    path = write("in.txt", "他看见江湖。\r\n\r\n  少年 said hi\r\n师父".encode("gbk"))
    assert cli("segment", "--file", path).out == "他 看见 江湖 。\n\n少年 said hi\n师父\n"
    assert cli("segment", "少年看山水", "--delimiter", " / ").out == "少年 / 看 / 山水\n"
    piped = run_zhdb("segment", "--segmenter", "jieba", input="他看见江湖\n".encode() * 100_000)
    assert piped.stdout.decode() == "他 看见 江湖\n" * 100_000


def test_the_store_is_named_by_option_then_environment(make, cli, monkeypatch):
    _, by_environment, by_option = make("山"), make("水"), make("江")
    assert cli("top", "--format", "json").rows[0]["ngram"] == "山"
    monkeypatch.setenv("ZHDB_DB", str(by_environment.path))
    assert cli("top", "--format", "json").rows[0]["ngram"] == "水"
    assert cli("top", "--format", "json", "--db", by_option.path).rows[0]["ngram"] == "江"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("remove 渡囗", "Did you mean '渡口'?"),
        ("top --book 药店", "Did you mean '药铺'?"),
        ("top -n 9", "from 1 to 8"),
        ("top --limit -1", "at least 0"),
        ("entropy --unit byte", "word, char"),
        ("entropy --against nothing.txt", "nothing.txt"),
        ("rebuild --segmenter best", "adaptive, trained, jieba"),
        ("rebuild --ignore (", "no regular expression"),
        ("segment --file nothing.txt", "nothing.txt"),
        ("sql SELEKT", "syntax error"),
        ("report no/such/folder.html", "cannot be written"),
        ("report zhdb.sqlite", "is a database"),
        ("dict export zhdb.sqlite", "is a database"),
        ("export out --view words", "word_1grams"),
        ("ingest . --name=", "one book"),
    ],
)
def test_a_failure_is_one_sentence_that_names_the_way_out(examples, cli, command, message):
    result = cli(*command.split())
    assert (result.status, result.out) == (1, "")
    assert message in result.err


def all_commands():
    group = typer.main.get_command(app)
    for name, command in group.commands.items():
        yield name, command
        for inner, subcommand in getattr(command, "commands", {}).items():
            yield f"{name} {inner}", subcommand


@pytest.mark.parametrize(
    ("name", "command"), list(all_commands()), ids=lambda value: str(value)[:12]
)
def test_every_command_has_an_example_and_is_in_the_manual(cli, name, command):
    assert f"Example: zhdb {name}" in cli(*name.split(), "--help").out
    manual = (ROOT / "docs" / "commands.md").read_text("utf-8")
    assert f"`{name}" in manual
    assert [
        o for p in command.params for o in p.opts if o.startswith("-") and o not in manual
    ] == []


def test_the_launcher_runs_the_same_program():
    assert subprocess.check_output([sys.executable, ROOT / "cli.py", "--version"]).startswith(
        b"zhdb 0."
    )


def test_a_report_loads_neither_numba_nor_alembic(make):
    make("江湖。", "山水。")
    for command in ("entropy", "top", "kwic 江湖", "keywords 0", "dict show", "remove 0"):
        loaded = run_zhdb(
            *command.split(), env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
        ).stderr
        assert b"sqlalchemy" in loaded
        assert b"numba" not in loaded
        assert b"alembic" not in loaded


def test_control_codes_never_reach_the_terminal(make, cli, write):
    make()
    evil = "\x1b]0;x\x07\x9b31m\u202e"
    shown = [cli("ingest", write(f"{evil}.txt", f"山{evil}水，" * 9), f"missing{evil}")]
    shown += [cli("segment", f"山{evil}"), cli("remove", f"x{evil}")]
    for format in ("table", "csv", "tsv", "json", "markdown"):
        shown += [cli(*command, "--format", format) for command in (["books"], ["kwic", "山"])]
    assert not set("\x1b\x07\x9b\u202e") & set("".join(out + err for _, out, err in shown))
    assert cli("books", "--format", "json").rows[0]["name"] == evil


def test_text_is_never_sql_markup_or_a_formula(make, cli, write):
    corpus = make()
    names = ["=1+1", "+x", "-x", "@x", "'); DROP TABLE entries; --", "<b>|[x](y)"]
    for number, name in enumerate(names):
        corpus.ingest(write(f"{number}.txt", f"山{number}"), name=name)
        assert len(corpus.top(books=name, contains="'")) == 0
    cells = [row[0] for row in csv.reader(io.StringIO(cli("books", "--format", "csv").out))]
    assert set(cells[1:]) == {"'=1+1", "'+x", "'-x", "'@x", *names[4:]}
    assert r"\<b\>\|\[x\](y)" in cli("books", "--format", "markdown").out
    assert (
        cli("sql", "SELECT -1 AS '=a', x'00ff' AS b", "--format", "csv").out == "'=a,b\n-1,00ff\n"
    )
    assert cli("sql", "SELECT 1e999 AS a", "--format", "json").rows == [{"a": None}]
    assert query(corpus, "SELECT count(*) FROM entries") == [(23,)]


@pytest.mark.parametrize("encoding", ["gbk", "ascii"])
def test_a_console_that_cannot_show_everything(make, monkeypatch, encoding):
    make("山，山，𠮷")

    def shown(*arguments):
        console = io.TextIOWrapper(io.BytesIO(), encoding)
        monkeypatch.setattr(console, "isatty", lambda: True)
        monkeypatch.setattr(sys, "stdout", console)
        monkeypatch.setattr(sys, "argv", ["zhdb", *arguments])
        with pytest.raises(SystemExit, match="0"):
            run()
        return console.buffer.getvalue().decode(encoding)

    assert [row["ngram"] for row in json.loads(shown("top", "--format", "json"))] == ["山", "𠮷"]
    assert r"\U00020bb7" in shown("top")
    assert r"\U00020bb7" in shown("segment", "山𠮷")
    assert "Example" in shown("kwic", "--help")


def test_segment_prints_a_books_stored_tokens(make, cli):
    text = "　　他看見江湖……Ｈｉ！\n\n广告\n“师父”，3.14。"
    corpus = make(text, script="simplified", ignore=["广告"])
    shown = cli("segment", "--book", "0").out
    assert shown == "他 看见 江湖 …… Hi ！\n“ 师父 ” ， 3.14 。\n"
    assert dump(make(shown, segmenter="spaces")) == dump(corpus)
    assert cli("segment", "山", "--book", "0").status == 1
    make(text, preset="classic")
    assert (
        cli("segment", "--book", "0", "--db", "2.sqlite", "--delimiter", "/").out.count("\n") == 3
    )
