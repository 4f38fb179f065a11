"""Turning a plot into a file for a paper, or into SVG inside a page."""

import html
import io
import re
import threading
import warnings
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
from matplotlib.figure import Figure
from rich.cells import chop_cells

from zhdb.base.progress import notes
from zhdb.formats.output import replacing
from zhdb.report import fonts
from zhdb.text.escaping import one_line

GREY = "#8a857c"
# Told apart with any common colour blindness.
COLOURS = ("#24608f", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#26231f")

_PAPER_WIDTH = 6.3  # inches: the text of an A4 page
_PAGE_WIDTH = 4.4  # the labels stay legible when a phone shrinks this
_LABEL_CELLS = 24  # a Chinese character takes two
_DRAWING = threading.Lock()  # Matplotlib's settings are global
_STYLE = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 9.5,
    "axes.prop_cycle": matplotlib.cycler(color=COLOURS),  # type: ignore[attr-defined]
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": "medium",
    "grid.color": "#e8e5df",
    "legend.frameon": False,
}
# No date, so that the same data gives the same file.
_METADATA = {
    "svg": dict.fromkeys(("Creator", "Date", "Format", "Type")),
    "pdf": {"CreationDate": None},
    "png": {},
}


class Plot(NamedTuple):
    title: str  # for a screen reader; a paper has its own caption
    draw: Callable[[Figure], object]
    height: float = 3.0  # inches


def save(plot: Plot, path: Path) -> None:
    format = path.suffix[1:].lower()
    data, missing = _drawn(plot, format, _PAPER_WIDTH, fonts.installed_families())
    with replacing(path) as draft:
        draft.write_bytes(data)
    if missing and format != "svg":
        notes.warning(f"No font here has {missing[:10]}, so {path} shows boxes. {fonts.ADVICE}")


def inline_svg(plot: Plot) -> str:
    """The browser sets its text. A missing glyph measures as wide as a Chinese one."""
    _, _, after_tag = _drawn(plot, "svg", _PAGE_WIDTH, [])[0].decode().partition("<svg")
    attributes, _, body = after_tag.partition(">")
    box = re.findall('viewBox="[^"]*"', attributes)[0]
    body = re.sub(r'<g id="[\w.]+_\d+"', "<g", body)  # the same in every plot
    return f'<svg {box} role="img" aria-label="{html.escape(plot.title)}">{body}'


def _drawn(plot: Plot, format: str, width: float, families: list[str]) -> tuple[bytes, str]:
    """The file, and the characters that no font has."""
    style: dict[Any, Any] = _STYLE | {
        "svg.hashsalt": plot.title,  # ids that differ between plots, and are the same on every run
        "font.family": ["DejaVu Sans", *families, "sans-serif"],
        "font.sans-serif": [*fonts.FAMILIES, "DejaVu Sans"] if families else ["DejaVu Sans"],
    }
    with _DRAWING, matplotlib.rc_context(style), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        plot.draw(figure := Figure((width, plot.height), layout="constrained"))
        figure.savefig(file := io.BytesIO(), format=format, dpi=300, metadata=_METADATA[format])
    glyphs = re.findall(r"Glyph (\d+)", " ".join(str(warning.message) for warning in caught))
    return file.getvalue(), "".join(dict.fromkeys(chr(int(glyph)) for glyph in glyphs))


def labels_of(values: Iterable[object]) -> list[str]:
    """On up to two lines. A longer one loses its middle, and is numbered if it then has a twin."""
    labels = []
    for value in values:
        name = one_line("(none)" if value is None else str(value))
        lines = chop_cells(name, _LABEL_CELLS) or ["(empty)"]
        ending = "…" + chop_cells(name[::-1], _LABEL_CELLS - 2)[0][::-1] if len(lines) > 2 else ""
        labels.append(f"{lines[0]}\n{ending}" if ending else "\n".join(lines))
    uses = Counter(labels)
    return [f"{label} [{n}]" if uses[label] > 1 else label for n, label in enumerate(labels, 1)]


def list_height(labels: list[str], bars: int = 1) -> float:
    """Of a plot with a row for each label."""
    lines = max((label.count("\n") + 1 for label in labels), default=1)
    return 1.0 + len(labels) * max(0.06 + 0.15 * lines, 0.1 * (bars + 1))


def at_most(limit: int, items: list[Any], noun: str) -> list[Any]:
    if len(items) > limit:
        notes.info(f"The plot shows the first {limit} of {len(items):,} {noun}.")
    return items[:limit]
