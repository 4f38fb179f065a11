"""A change in the analysis must come with a new version, or old stores would not recount."""

import hashlib

import pytest
from helpers import ALL_VIEWS, EXAMPLES, FICTION, dump, hard_wrap, story

from zhdb import parameters
from zhdb.segment import registry, version

# When this test fails, raise `_ANALYSIS` and enter the new digests under the new number.
DIGESTS = {
    2: {
        "trained": "886b372bd6ef",
        "adaptive": "0f733daba950",
        "jieba": "a8d006623dbb",
        "maxprob": "aff380986fe6",
        "maxmatch": "dcf7d425e7ef",
        "spaces": "323298263822",
    },
}

AWKWARD = (
    "Ｖｉｋｉｎｇｓ don't pay 1,000.5% 給\u200b他們。e\u0301 👍🏽 見https://example.org/a，⼤学"
)


@pytest.mark.parametrize("name", parameters.SEGMENTERS)
def test_the_analysis_changes_only_with_its_version(make, name):
    corpus = make(AWKWARD, hard_wrap(story() + "完", 27), tiny=False)
    if name == "trained":
        corpus.train(FICTION)
    corpus.rebuild(segmenter=name)
    corpus.ingest(EXAMPLES)
    counted = dump(corpus, [view for view in ALL_VIEWS if view not in ("books", "dictionary")])
    output = repr((counted, corpus.segment(AWKWARD + story("雪信"))))
    assert hashlib.sha256(output.encode()).hexdigest()[:12] == DIGESTS[version._ANALYSIS][name]


def test_every_segmenter_that_can_be_named_exists():
    assert tuple(registry.SEGMENTERS) == parameters.SEGMENTERS
