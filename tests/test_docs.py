"""Every `sh`, `python` and `sql` example in the README and the manual runs, and finds something."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from helpers import EXAMPLES, ROOT, query, story

from zhdb import Corpus

PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, cli, write, capsys):
    shutil.copytree(EXAMPLES, "examples")
    shutil.copy(ROOT / "tests" / "data" / "fiction.txt", "gold.txt")
    write("names.txt", "青石镇 20 ns\n")
    write("呐喊.txt", story())
    write(
        "Pride_and_Prejudice.txt", "The old ferry crossed the river, and the river was high.\n" * 30
    )
    blocks = re.findall(r"^```(sh|python|sql)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    if any(language == "sql" for language, _ in blocks):
        Corpus().ingest("examples")
    names = {}
    for language, code in blocks:
        if language == "python":
            exec(code, names)
        elif language == "sql":
            assert query(Corpus(), code), code
        else:
            for program, *arguments in (
                shlex.split(line, comments=True) for line in code.splitlines()
            ):
                assert program == "zhdb"
                result = cli(*arguments)
                assert result.status == 0, (arguments, result.err)
                assert result.out + result.err, arguments


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text("utf-8"))
    assert [link for link in links if not Path(page.parent, link).exists()] == []
