"""Each segmenter by its name in the settings."""

from collections.abc import Callable

from zhdb.segment.adaptive.segmenter import AdaptiveSegmenter
from zhdb.segment.jieba import jieba_segmenter
from zhdb.segment.maxmatch import maxmatch_segmenter
from zhdb.segment.maxprob import maxprob_segmenter
from zhdb.segment.segmenter import Segmenter
from zhdb.segment.spaces import spaces_segmenter
from zhdb.segment.tables import Tables
from zhdb.segment.trained.segmenter import TrainedSegmenter
from zhdb.settings import Settings

SEGMENTERS: dict[str, Callable[[Tables], Segmenter]] = {
    "adaptive": AdaptiveSegmenter,
    "trained": TrainedSegmenter,
    "jieba": jieba_segmenter,
    "maxprob": maxprob_segmenter,
    "maxmatch": maxmatch_segmenter,
    "spaces": spaces_segmenter,
}


def comparable(tables: Tables) -> list[str]:
    """The segmenters that can cut raw text with these tables."""
    untrained = () if len(tables.trained) else ("trained",)
    return [n for n in SEGMENTERS if n not in untrained and not Settings(n).is_presegmented]
