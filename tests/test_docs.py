"""Every example in the README and the manual runs, and prints what the page says it does.

A `console` block has commands after "$ ", each with its standard output. A `python` or `sql` block
may be followed by a `text` block with its output. ZHDB_UPDATE_DOCS=1 writes the outputs afresh.
"""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
from helpers import EXAMPLES, ROOT, query, story

from zhdb import Corpus

EXAMPLE = re.compile(
    r"^```(sh|console|python|sql)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.M | re.S
)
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
    text, names = page.read_text("utf-8"), {}
    if "```sql" in text:
        Corpus().ingest("examples")

    def run(line):
        program, *arguments = shlex.split(line, comments=True)
        result = cli(*arguments)
        assert (program, result.status) == ("zhdb", 0), (line, result.err)
        assert result.out + result.err, line
        return result.out

    def with_output(example):
        language, code, shown = example.groups()
        if language == "console":
            commands = re.findall(r"^\$ (.*)", code, re.M)
            session = "".join(f"$ {line}\n{run(line)}" for line in commands)
            return f"```console\n{session}```\n" if commands else example[0]
        if language == "python":
            capsys.readouterr()
            exec(code, names)
            output = capsys.readouterr().out
        elif language == "sql":
            assert query(Corpus(), code), code
            output = cli("sql", code).out
        else:
            output = "".join(map(run, code.splitlines()))
        return (
            example[0] if shown is None else f"```{language}\n{code}```\n\n```text\n{output}```\n"
        )

    true_text = EXAMPLE.sub(with_output, text)
    if os.environ.get("ZHDB_UPDATE_DOCS"):
        page.write_text(true_text, "utf-8")
    assert page.read_text("utf-8") == true_text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text("utf-8"))
    assert [link for link in links if not Path(page.parent, link).exists()] == []
