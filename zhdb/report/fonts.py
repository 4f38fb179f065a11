"""Finding a font that has the Chinese characters of a plot."""

import re
from contextlib import suppress
from pathlib import Path

from matplotlib import font_manager

# Sans-serif fonts with mainland forms first. An SVG file names them all, for any machine to show.
FAMILIES = (
    *("Noto Sans CJK SC", "Source Han Sans SC", "Noto Sans SC", "PingFang SC", "Hiragino Sans GB"),
    *("Microsoft YaHei", "SimHei", "Heiti SC", "Heiti TC", "STHeiti", "WenQuanYi Micro Hei"),
    *("WenQuanYi Zen Hei", "Noto Sans CJK JP", "Droid Sans Fallback", "Arial Unicode MS"),
    *("Noto Serif CJK SC", "Noto Serif CJK JP", "Songti SC", "SimSun", "AR PL UMing CN"),
)
ADVICE = (
    "Install Noto Sans CJK SC (on Debian or Ubuntu: apt install fonts-noto-cjk), "
    "or write an .svg file."
)

_LIKELY_FILE = re.compile(r"(?i)cjk|han|sc\b|wqy|hei|song|sim|msyh|pingfang|uming|fallback")


def installed_families() -> list[str]:
    if not _known():
        # Matplotlib lists the fonts once, and would never see one that was installed since.
        for path in font_manager.findSystemFonts():
            if _LIKELY_FILE.search(Path(path).name):
                with suppress(OSError, RuntimeError):
                    font_manager.fontManager.addfont(path)
    return _known()[:2]


def _known() -> list[str]:
    names = {font.name for font in font_manager.fontManager.ttflist}
    return [family for family in FAMILIES if family in names]
