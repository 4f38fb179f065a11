"""Subtitles: SubRip (.srt), WebVTT and SubStation Alpha."""

import re

from zhdb.errors import BadRequestError
from zhdb.formats.html import dropped_between, without_tags

SIGNATURE = re.compile(r"\s*(?:WEBVTT\b|\[Script Info\]|\d+[ \t]*\n\d+:\d\d:\d\d[,.]\d+ *-->)")


def read_subtitles(source: str) -> tuple[str, int]:
    import pysubs2  # slow to load, and seldom needed

    try:
        cues = pysubs2.SSAFile.from_string(source)
    except (pysubs2.Pysubs2Error, ValueError) as error:
        raise BadRequestError(f"it is not a readable subtitle file ({error})") from None
    # Blank lines after each cue, so that no two are taken for one wrapped line.
    text, _ = without_tags("\n\n\n".join(cue.plaintext for cue in cues if cue.is_text))
    return text, dropped_between(source, text)
