"""contexts.txt and classifier.txt: how names behave, from the labelled strings of the novels."""

import json
import math
import random
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from awkward import awkward_names, renamed
from corpus import DATA, HERE, default_tables, read_novels
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from zhdb.base.arrays import Floats
from zhdb.segment.adaptive.segmenter import AdaptiveSegmenter
from zhdb.text.characters import to_points

_SPEAKS = 0.02  # a name is a person's if this share of its uses come before a verb of speech
_CONTEXT_PRIOR = 8  # pseudo-counts that pull a rare character's score towards 0
_RENAMINGS = 10  # of each novel
_RENAMED_PEOPLE = 30
_EXCERPT_CHARS = (6000, 20_000, 60_000)
_FORMULAS = 60
_FREQUENT = 30
_MOST_NEGATIVES = 12  # for each new name, among the strings that overlap it
_HIDDEN_UNITS = 48

Example = tuple[Floats, bool]


def _labelled(name: str) -> set[str]:
    return set((HERE / name).read_text("utf-8").partition("\n")[2].split())


NAMES, NOT_NAMES = _labelled("names.txt"), _labelled("not_names.txt")


def people_in(text: str) -> dict[str, int]:
    """The labelled names that speak in this text, and their counts."""
    counts = {name: text.count(name) for name in sorted(NAMES)}
    return {
        name: count
        for name, count in counts.items()
        if count >= 5 and len(re.findall(f"{name}[道说曰笑]", text)) >= _SPEAKS * count
    }


def build_contexts(folder: Path) -> None:
    overall, sides = Counter[str](), [Counter[str](), Counter[str]()]
    for text in read_novels(folder).values():
        overall.update(text)
        people = people_in(text)
        longest_first = "|".join(sorted(people, key=len, reverse=True))
        for match in re.finditer(longest_first, text):
            weight = min(1, 100 / people[match[0]])  # so that no hero's habits pass for the rule
            for side, at in zip(sides, (match.start() - 1, match.end()), strict=True):
                side[text[at : at + 1]] += weight  # type: ignore[assignment]
    lines = ["# A character, and its log ratio before a name and after one. Fitted.\n"]
    totals = [side.total() / overall.total() for side in sides]
    for character, count in sorted(overall.items()):
        scores = [
            math.log((side[character] + _CONTEXT_PRIOR) / (count * share + _CONTEXT_PRIOR))
            for side, share in zip(sides, totals, strict=True)
        ]
        if "一" <= character <= "鿿" and max(map(abs, scores)) >= 0.25:
            lines.append(f"{character} {scores[0]:.1f} {scores[1]:.1f}\n")
    (DATA / "contexts.txt").write_text("".join(lines), "utf-8")


def examples_in(segmenter: AdaptiveSegmenter, text: str, rng: random.Random) -> Iterator[Example]:
    """From the novel, from excerpts of it, and from copies with awkward names."""
    yield from _as_labelled(segmenter, text, set())
    for size in _EXCERPT_CHARS:
        start = rng.randrange(max(len(text) - size, 1))
        yield from _as_labelled(segmenter, text[start : start + size], set())
    yield from _from_formulas(segmenter, text, rng)
    for copy in range(_RENAMINGS):
        size = len(text) >> (copy % 4)
        start = rng.randrange(len(text) - size + 1)
        part = text[start : start + size]
        people = people_in(part)
        alone = [
            name for name in people if not any(name in other and name != other for other in people)
        ]
        fresh = (name for name in awkward_names(rng) if 20 * part.count(name) < 100)
        new_names = dict(
            zip(rng.sample(alone, min(len(alone), _RENAMED_PEOPLE)), fresh, strict=False)
        )
        new_names = {
            old: new for old, new in new_names.items() if 5 * part.count(new) < people[old]
        }
        if new_names:
            yield from _as_labelled(segmenter, renamed(part, new_names), set(new_names.values()))


def _from_formulas(
    segmenter: AdaptiveSegmenter, text: str, rng: random.Random
) -> Iterator[Example]:
    """Short texts that say little but one name, in a few frames, as minutes and reports do."""
    people, awkward = list(people_in(text)), awkward_names(rng)
    for name in rng.choices(people, k=_FORMULAS) if people else ():
        frames = re.findall(f"(\\w{{0,6}}){name}(\\w{{0,7}}\\W?)", text)
        befores, afters = (
            rng.choices(side, k=rng.randint(3, 12)) for side in zip(*frames, strict=True)
        )
        new_name = next(awkward) if rng.random() < 0.7 else name
        lines = [before + new_name + after for before in befores for after in afters]
        if max(Counter(b[-1:] for b in befores if b).values(), default=0) > len(befores) / 2:
            continue  # it would be fair to take that character for a part of the name
        evidence = segmenter.evidence(to_points("\n".join(lines)))
        words = evidence.words.strings()
        others = [i for i, word in enumerate(words) if word != new_name and word not in NAMES]
        for index in rng.sample(others, min(len(others), _MOST_NEGATIVES)):
            yield evidence.features[index], False
        if new_name in words:
            yield from [(evidence.features[words.index(new_name)], True)] * 2


def _as_labelled(segmenter: AdaptiveSegmenter, text: str, new_names: set[str]) -> Iterator[Example]:
    evidence = segmenter.evidence(to_points(text))
    words, negatives = evidence.words.strings(), Counter[str]()
    pieces = {
        n[a:b]: n
        for n in sorted(new_names)
        for a in range(len(n))
        for b in range(a + 2, len(n) + 1)
    }
    holds_name = re.compile("|".join(sorted(new_names)))
    for index in np.argsort(-evidence.counts, kind="stable").tolist():
        word, features = words[index], evidence.features[index]
        if not new_names:
            if word in NAMES or word in NOT_NAMES:
                # An error on a frequent string spoils more counts.
                times = 3 if evidence.counts[index] >= _FREQUENT else 1
                yield from [(features, word in NAMES)] * times
        elif word in new_names:
            yield features, True
        elif name := pieces.get(word) or ((match := holds_name.match(word)) and match[0]):
            negatives[name] += 1
            if negatives[name] <= _MOST_NEGATIVES:
                yield features, False


def fit(examples: list[Example]) -> dict[str, Floats]:
    features, labels = map(np.array, zip(*examples, strict=True))
    mean, deviation = (
        features.mean(axis=0, dtype=np.float64),
        features.std(axis=0, dtype=np.float64),
    )
    network = MLPClassifier(
        [_HIDDEN_UNITS],
        alpha=0.05,
        batch_size=256,
        max_iter=60,
        learning_rate_init=0.003,
        random_state=0,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit((features - mean) / deviation, labels)
    hidden = network.coefs_[0] / deviation[:, None]  # so that raw features go straight in
    return {
        "hidden": hidden,
        "hidden_bias": network.intercepts_[0] - mean @ hidden,
        "output": network.coefs_[1][:, 0],
        "output_bias": network.intercepts_[1][0],
    }


def build_classifier(folder: Path) -> None:
    segmenter, rng = AdaptiveSegmenter(default_tables()), random.Random(0)
    texts = read_novels(folder).values()
    layers = fit([example for text in texts for example in examples_in(segmenter, text, rng)])
    rounded = json.dumps({name: np.round(values, 4).tolist() for name, values in layers.items()})
    header = "# The layers of the classifier of names, over the columns of features.py. Fitted.\n"
    (DATA / "classifier.txt").write_text(header + rounded.replace("], ", "],\n") + "\n", "utf-8")
