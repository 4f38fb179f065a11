"""Keeping users' text as text where a terminal or a spreadsheet would obey it."""

import json
import re

_CONTROLS = "\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff"  # and bidi overrides
_CONTROL = re.compile(f"[{_CONTROLS}]")
_CONTROL_OR_LAYOUT = re.compile(f"[{_CONTROLS}\t\n]")
FORMULA_START = r"^\s*[=+@-]"
_FORMULA = re.compile(FORMULA_START)


def _escape(match: re.Match[str]) -> str:
    return match[0].encode("unicode_escape").decode("ascii")


def printable(text: str) -> str:
    """Control characters written as escapes; tabs and line breaks stay."""
    return text if text.replace("\n", "").isprintable() else _CONTROL.sub(_escape, text)


def one_line(text: str) -> str:
    return text if text.isprintable() else _CONTROL_OR_LAYOUT.sub(_escape, text)


def for_reading(value: object) -> str:
    """A table's cell."""
    if value is None or isinstance(value, bool):
        return "yes" if value else ""
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:,.3f}" if abs(value) >= 0.001 or value == 0 else f"{value:.2e}"
    if isinstance(value, dict | list):
        value = json.dumps(value, ensure_ascii=False)
    return value.hex() if isinstance(value, bytes) else one_line(str(value))


def json_safe(encoded: str) -> str:
    """JSON must escape only the first 32 controls, but terminals obey others too."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", encoded)


def spreadsheet_safe(cell: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the cell as a formula."""
    return "'" + cell if _FORMULA.match(cell) else cell
