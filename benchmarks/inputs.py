"""Inputs of other sizes and shapes, all made from the corpus under test."""

import csv
import itertools
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import opencc
import rjieba
from peers import read

_RUN = 3  # tokens


def grow(files: list[Path], times: int, folder: Path, seed: int = 1) -> Path:
    """Copies of each book, respliced from short runs of its words so that each has new n-grams."""
    folder.mkdir()
    random = np.random.default_rng(seed)
    for file in files:
        tokens = rjieba.cut(read(file))
        runs = np.array(["".join(tokens[i : i + _RUN]) for i in range(len(tokens))], object)
        for copy in range(times):
            text = "".join(random.choice(runs, len(tokens) // _RUN))
            (folder / f"{file.stem} {copy}.txt").write_text(text, "utf-8")
    return folder


def join(files: list[Path], megabytes: int, path: Path) -> Path:
    with path.open("wb") as joined:
        for file in files:
            if joined.tell() < megabytes * 1e6:
                joined.write(read(file).encode())
    return path


def shred(files: list[Path], pieces: int, folder: Path) -> Path:
    folder.mkdir()
    text = "".join(map(read, files))
    size = len(text) // pieces
    for piece in range(pieces):
        (folder / f"{piece:05}.txt").write_text(text[piece * size : (piece + 1) * size], "utf-8")
    return folder


def in_traditional_script(files: list[Path], folder: Path) -> Path:
    folder.mkdir()
    converter = opencc.OpenCC("s2t")
    for file in files:
        (folder / file.name).write_text(converter.convert(read(file)), "utf-8")
    return folder


def in_latin_letters(files: list[Path], folder: Path) -> Path:
    """Shaped like English: each character becomes a syllable, and spaces divide the words."""
    folder.mkdir()
    syllables = [c + v + end for c in "bcdfghklmnprstvw" for v in "aeiou" for end in ("", "n", "r")]
    spelling = {point: syllables[point % len(syllables)] for point in range(0x4E00, 0xA000)}
    for file in files:
        (folder / file.name).write_text(
            " ".join(rjieba.cut(read(file))).translate(spelling), "utf-8"
        )
    return folder


def as_records(files: Sequence[Path], count: int, path: Path) -> Path:
    """Sentences of the novels as a CSV with a `shelf` from 0 to 99, and as a .txt beside it."""
    sentences = [s for file in files for s in re.findall(r"[^\s。]{8,60}。", read(file))]
    texts = list(itertools.islice(itertools.cycle(sentences), count))
    with path.open("w", encoding="utf-8", newline="") as table:
        rows = ((n % 100, n % 2, text) for n, text in enumerate(texts))
        csv.writer(table).writerows(itertools.chain([("shelf", "label", "text")], rows))
    path.with_suffix(".txt").write_text("\n".join(texts), "utf-8")
    return path
