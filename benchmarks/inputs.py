"""Inputs of other sizes and shapes, all made from the corpus under test."""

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
