"""Traditional characters to simplified ones, through OpenCC."""

from functools import cache
from pathlib import Path

import numpy as np
import opencc

from zhdb.base.arrays import Points
from zhdb.text.characters import HAN, kinds, plain_forms, to_points, to_text

# Variants that t2s leaves alone, though a simplified dictionary spells them otherwise. Text and
# dictionary are folded alike, so 著名 still finds its entry.
_VARIANTS = dict(zip("著妳牠祂衆麽甯幺", "着你它他众么宁么", strict=True))


@cache
def _converter(name: str = "t2s") -> opencc.OpenCC:
    # By its full path, since OpenCC would prefer a t2s.json in the working folder.
    return opencc.OpenCC(str(next(Path(opencc.__file__).parent.rglob(f"{name}.json"))))


def converter_version() -> str:
    return str(opencc.__version__)


def simplify(text: str) -> str:
    """OpenCC's t2s, which puts one character for each character."""
    simplified: str = _converter().convert(text)
    return simplified


def traditional(text: str) -> str:
    converted: str = _converter("s2t").convert(text)
    return converted


def folding_table() -> Points:
    """For each code point, the form under which the adaptive segmenter looks it up."""
    han = np.flatnonzero(kinds() == HAN).astype(np.uint32)
    # One to a line, so that no phrase rule applies.
    converted = simplify("\n".join(to_text(han)))[::2].translate(str.maketrans(_VARIANTS))
    table = plain_forms()[: han[-1] + 1].copy()
    table[han] = to_points(converted)
    return table[table]  # folding twice must change nothing, and t2s has a few two-step chains
