"""The web view."""

import json
import re
import subprocess
import urllib.parse
import urllib.request

import pytest
from helpers import ZHDB, random_text, story

from zhdb.store.views import SAVED_QUERIES


@pytest.fixture
def served(make):
    corpus = make(random_text(0, 2000), "少年看见师父", story())
    with subprocess.Popen(
        [*ZHDB, "serve", "--port", "0"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            addresses = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stderr)
            yield corpus, next(filter(None, addresses))[0] + "/zhdb"
        finally:
            server.terminate()


def test_saved_queries_answer_and_follow_an_ingest(served, write):
    corpus, address = served

    def ask(name, **parameters):
        encoded = urllib.parse.urlencode(parameters | {"_shape": "arrays"})
        with urllib.request.urlopen(f"{address}/{name}.json?{encoded}") as response:
            return json.load(response)["rows"]

    assert all(ask(name, word="少年", book="1") for name in SAVED_QUERIES)
    assert [row[-1] for row in ask("frequent_word_pairs")] == [
        r.count for r in corpus.top(2, limit=100)
    ]
    assert ask("what_follows", word="ferry") == []
    corpus.ingest(write("new.txt", "ferry boat"))
    assert ask("what_follows", word="ferry") == [["boat", 1]]


def test_the_web_view_in_a_browser(served, page):
    page.goto(served[1])
    page.click("text=A book's most frequent words")
    page.fill("input[name=book]", "1")
    page.click("input[type=submit]")
    page.wait_for_selector("td.col-word")
    assert set(page.locator("td.col-word").all_text_contents()) == {"少年", "看见", "师父"}
