"""Language models, beside KenLM on ready-made tokens."""

import re
import shutil
from itertools import groupby
from pathlib import Path

import kenlm
from peers import read
from timing import Job, alternate, alternate_calls, compare

from zhdb import Corpus

_LINES = 100_000


def building(corpus: Corpus, unit: str, ours: Job, work: Path, repeats: int) -> None:
    """`ours` writes a 5-gram model."""
    jobs = {f"lm, {unit}": ours}
    if lmplz := shutil.which("lmplz"):
        with (work / "clauses.txt").open("w", encoding="utf-8") as file:
            for tokens in corpus.paragraphs():
                for is_word, words in groupby(tokens, lambda token: token[0].isalnum()):
                    clause = list(words) if is_word else []
                    if clause:
                        print(*(clause if unit == "word" else "".join(clause)), file=file)
        paths = ["--text", work / "clauses.txt", "--arpa", work / "theirs.arpa"]
        jobs["lmplz"] = Job([lmplz, "-o", "5", "-S", "2G", "--discount_fallback", *paths])
    else:
        print("lmplz is not on PATH.")
    timings = alternate(jobs, repeats)
    if lmplz:
        compare(timings, f"lm, {unit}", "lmplz", 1)


def scoring(corpus: Corpus, unit: str, arpa: Path, files: list[Path], repeats: int) -> None:
    """The lines are clauses of the novels, every other one backwards so that it is new."""
    clauses = [c for file in files for c in re.findall("[一-龥]{8,}", read(file))][:_LINES]
    lines = [clause[::-1] if n % 2 else clause for n, clause in enumerate(clauses)]
    cut = corpus.segmenter().cut
    spaced = [" ".join(cut(line) if unit == "word" else line) for line in lines]
    config = kenlm.Config()
    config.show_progress = False
    ours, theirs = corpus.language_model(unit, 5), kenlm.Model(str(arpa), config)
    for row, line in zip(ours.score_many(lines), spaced, strict=True):
        if abs(row.bits + theirs.score(line) * 3.321928095) > 1e-3 * row.tokens:
            raise SystemExit(f"KenLM disagrees on {line}")
    timings = alternate_calls(
        {
            "score_many": lambda: ours.score_many(lines),
            "score, in a loop": lambda: list(map(ours.score, lines)),
            "kenlm, on ready-made tokens": lambda: list(map(theirs.score, spaced)),
            "kenlm, with the cutting": lambda: [
                theirs.score(" ".join(cut(line) if unit == "word" else line)) for line in lines
            ],
        },
        repeats,
    )
    compare(timings, "score_many", "kenlm, on ready-made tokens", 1)
    compare(timings, "score, in a loop", "kenlm, with the cutting", 1)
