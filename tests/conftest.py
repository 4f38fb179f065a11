import itertools
import json
import os
import shutil
import sys
import warnings
from typing import NamedTuple

import pytest
from helpers import EXAMPLES, TINY

from zhdb import Corpus
from zhdb.cli import app


@pytest.fixture(autouse=True)
def _isolated(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ZHDB_DB", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture(scope="session")
def _templates(tmp_path_factory):
    """Empty stores, each made once: compiling a dictionary takes longer than most tests."""
    folder, made = tmp_path_factory.mktemp("templates"), {}
    (folder / "tiny.txt").write_text("".join(f"{w} {f}\n" for w, f in TINY.items()), "utf-8")

    def template(tiny, settings):
        key = repr((tiny, sorted(settings.items())))
        if key not in made:
            made[key] = folder / f"{len(made)}.sqlite"
            Corpus(made[key]).init(folder / "tiny.txt" if tiny else None, **settings)
        return made[key]

    return template


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def make(tmp_path, _templates, write):
    """A new store that holds these texts as books named 0, 1, 2… The first is the default store."""
    numbers = itertools.count()

    def make(*texts, tiny=True, **settings):
        number = next(numbers)
        path = tmp_path / (f"{number}.sqlite" if number else "zhdb.sqlite")
        shutil.copy(_templates(tiny, settings), path)
        corpus = Corpus(path)
        corpus.ingest([write(f"texts{number}/{i}.txt", text) for i, text in enumerate(texts)])
        return corpus

    return make


@pytest.fixture
def examples(make):
    corpus = make(tiny=False)
    corpus.ingest(EXAMPLES)
    return corpus


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch):
    def cli(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["zhdb", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            app.run()
        return Outcome(stopped.value.code or 0, *capsys.readouterr())

    return cli


@pytest.fixture(scope="session")
def jieba_with(tmp_path_factory):
    """jieba itself, with its own dictionary or that in a file."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import jieba

    def tokenizer(dictionary=None):
        made = jieba.Tokenizer(dictionary and str(dictionary))
        made.FREQ, made.total = made.gen_pfdict(made.get_dict_file())  # not its shared cache
        made.initialized = True
        return made

    return tokenizer


@pytest.fixture
def page():
    """A page in a real browser."""
    from playwright.sync_api import sync_playwright

    names = (os.environ.get("ZHDB_TEST_BROWSER", "chromium"), "chromium-browser", "google-chrome")
    browser = next(filter(None, map(shutil.which, names)), None)
    if browser is None:
        pytest.skip("no Chromium is on PATH; name one in ZHDB_TEST_BROWSER")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        running = playwright.chromium.launch(executable_path=browser, args=quiet)
        yield running.new_page()
        running.close()
