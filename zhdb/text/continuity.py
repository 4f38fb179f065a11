"""Whether text runs on across some gaps, judged by the pairs of characters that would meet there.

In running text about half of all neighbouring pairs are familiar: they are common in Chinese, or
recur in the book. Where one headline ends and the next begins, few are.
"""

from functools import cache, cached_property
from importlib import resources

import numpy as np

from zhdb.base.arrays import Flags, Ints, Points, pack_fields
from zhdb.text.characters import HAN, among, kinds, to_points, to_text
from zhdb.text.script import simplify

PAUSES = "，。；：？！,.;?!"

_STUDIED_CHARS = 1_000_000
_SAMPLED_PAIRS = 3000
_CLOSING = "，。、；：？！”’」』）》"
_IF_CLOSING = 2.0  # nats: only a wrap puts such a mark at the start of a line
_PAIRS_BEFORE = 12
_SHUFFLES = (3, 7, 11)


@cache
def _common_pairs() -> Ints:
    text = resources.files(__package__).joinpath("common_pairs.txt").read_text("utf-8")
    points = to_points("".join(text.partition("\n")[2].split()))
    return np.sort(_pairs(points[0::2], points[1::2]))


def _pairs(firsts: Points, seconds: Points) -> Ints:
    return pack_fields([firsts, seconds], 21)


def _count_in(ordered: Ints, sought: Ints) -> Ints:
    return np.searchsorted(ordered, sought, "right") - np.searchsorted(ordered, sought)


def is_common(firsts: Points, seconds: Points) -> Flags:
    """Which pairs are common in Chinese, in either script."""
    simplified = to_points(simplify("\n".join(to_text(np.append(firsts, seconds))))[::2])
    return _count_in(_common_pairs(), _pairs(*np.split(simplified, 2))) > 0


class Continuity:
    def __init__(self, points: Points) -> None:
        self._points = points

    @cached_property
    def _counts(self) -> tuple[Ints, Ints]:
        """The book's pairs of characters, sorted, and the count of each character."""
        points = self._points[:_STUDIED_CHARS]
        return np.sort(_pairs(points[:-1], points[1:])), np.bincount(points)

    def _familiar_share(self, lasts: Ints, nexts: Ints) -> tuple[float, int]:
        """Among the pairs at these places that are of Han characters; and how many those are."""
        are_han = (kinds().take(self._points.take([lasts, nexts], mode="clip")) == HAN).all(axis=0)
        size = int(are_han.sum())
        step = size // _SAMPLED_PAIRS + 1
        lasts, nexts = lasts[are_han][::step], nexts[are_han][::step]
        if not size:
            return 0.0, 0
        (pairs, counts), (firsts, seconds) = (
            self._counts,
            self._points.take([lasts, nexts], mode="clip"),
        )
        is_own = (nexts == lasts + 1) & (nexts < _STUDIED_CHARS)
        seen = _count_in(pairs, _pairs(firsts, seconds)) - is_own
        by_chance = counts.take([firsts, seconds], mode="clip").prod(axis=0) / counts.sum()
        return float(np.mean((seen > 2 * by_chance) | is_common(firsts, seconds))), size

    def log_odds(self, lasts: Ints, nexts: Ints) -> float:
        """That the characters at `lasts` run on into those at `nexts`, and do not end something.

        Their pairs are compared with those just before them, which do run on, and with the same
        characters paired at random, which do not.
        """
        closing = _IF_CLOSING * int(among(self._points[nexts], _CLOSING).sum())
        share, size = self._familiar_share(lasts, nexts)
        before = (lasts[:, None] - np.arange(1, _PAIRS_BEFORE + 1)).ravel()
        if_joined = min(max(self._familiar_share(before, before + 1)[0], 0.2), 0.8)
        shuffled = [np.roll(nexts, shift % max(len(nexts) - 1, 1) + 1) for shift in _SHUFFLES]
        at_random, _ = self._familiar_share(
            np.tile(lasts, len(_SHUFFLES)), np.concatenate(shuffled)
        )
        # Pulled towards its usual value of one in twelve, for the sake of short texts.
        if_apart = min((size * at_random + 1) / (size + 12), 0.8 * if_joined)
        if_familiar, if_not = np.log([if_joined / if_apart, (1 - if_joined) / (1 - if_apart)])
        return float(closing + size * (share * if_familiar + (1 - share) * if_not))
