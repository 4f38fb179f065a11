"""Sentences that someone has segmented: CoNLL-U, or words with spaces between them."""

import re
from pathlib import Path

from zhdb.errors import BadRequestError
from zhdb.formats.decoding import read_text
from zhdb.formats.tagged import without_pos_tags
from zhdb.segment.evaluation import Sentence

_IDS = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?")
_CONLLU_ROW = re.compile(r"^\d+(\t[^\t\n]*){9}$", re.MULTILINE)


def read_gold(path: Path, encoding: str | None = None) -> list[Sentence]:
    text = read_text(path, encoding)
    if _CONLLU_ROW.search(text):
        sentences = [_conllu_sentence(block) for block in re.split(r"\n\s*\n", text)]
    else:
        sentences = [_spaced_sentence(line) for line in without_pos_tags(text)[0].split("\n")]
    if not any(sentence.words for sentence in sentences):
        raise BadRequestError(
            f"{path} holds no sentences. Give CoNLL-U, or words divided by spaces."
        )
    return [sentence for sentence in sentences if sentence.words]


def _conllu_sentence(block: str) -> Sentence:
    rows = [row for line in block.split("\n") if len(row := line.split("\t")) > 1]
    forms = {int(row[0]): row[1] for row in rows if row[0].isdecimal()}
    pieces, words, covered = [], [], 0
    for row in rows:
        ids = _IDS.fullmatch(row[0])  # 1.1 is an empty node, which adds no text
        if ids and int(ids[1]) > covered:
            covered = int(ids[2] or ids[1])  # 1-2 is the text of the words 1 and 2
            parts = [form for number, form in forms.items() if int(ids[1]) <= number <= covered]
            words += parts if "".join(parts) == row[1] else [row[1]]
            pieces.append(row[1] + ("" if "SpaceAfter=No" in row[-1] else " "))
    if not any("SpaceAfter=No" in row[-1] for row in rows):
        return _spaced_sentence("".join(pieces))._replace(words=words)
    return Sentence("".join(pieces).strip(), words)


def _spaced_sentence(line: str) -> Sentence:
    words = line.split()
    # Only the spaces between Latin words were in the original.
    return Sentence(re.sub("(?<![A-Za-z]) | (?![A-Za-z])", "", " ".join(words)), words)
