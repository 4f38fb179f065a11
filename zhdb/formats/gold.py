"""Sentences that someone has segmented: CoNLL-U, or words with spaces between them."""

import re
from pathlib import Path

from zhdb.errors import BadRequestError
from zhdb.formats.decoding import read_text
from zhdb.segment.evaluation import Sentence

_CONLLU_ROW = re.compile(r"^\d+(\t[^\t\n]*){9}$", re.MULTILINE)


def read_gold(path: Path, encoding: str | None = None) -> list[Sentence]:
    text = read_text(path, encoding)
    if _CONLLU_ROW.search(text):
        sentences = [_conllu_sentence(block) for block in re.split(r"\n\s*\n", text)]
    else:
        sentences = [_spaced_sentence(line) for line in text.split("\n")]
    if not any(sentence.words for sentence in sentences):
        raise BadRequestError(
            f"{path} holds no sentences. Give CoNLL-U, or words divided by spaces."
        )
    return [sentence for sentence in sentences if sentence.words]


def _conllu_sentence(block: str) -> Sentence:
    rows = [line.split("\t") for line in block.split("\n")]
    # Ids such as 1-2 and 1.1 mark multiword and empty tokens, which add no text.
    rows = [row for row in rows if len(row) > 1 and row[0].isdigit()]
    text = "".join(row[1] + ("" if "SpaceAfter=No" in row[-1] else " ") for row in rows)
    words = [row[1] for row in rows]
    if rows and not any("SpaceAfter=No" in row[-1] for row in rows):
        return _spaced_sentence(" ".join(words))._replace(words=words)
    return Sentence(text.strip(), words)


def _spaced_sentence(line: str) -> Sentence:
    words = line.split()
    # Only the spaces between Latin words were in the original.
    return Sentence(re.sub("(?<![A-Za-z]) | (?![A-Za-z])", "", " ".join(words)), words)
