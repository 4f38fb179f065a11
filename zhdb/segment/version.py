"""The version of the analysis: everything in the program that decides a count."""

import zlib
from functools import cache

from zhdb.text.characters import kinds
from zhdb.text.script import converter_version

# Raise this with any change to cleaning, to a segmenter or to the compiled arrays.
_ANALYSIS = 2


@cache
def analysis_version() -> str:
    """The libraries' tables count too: a new Unicode release adds Han characters."""
    return f"{_ANALYSIS}-unicode{zlib.crc32(kinds().data):08x}-opencc{converter_version()}"
