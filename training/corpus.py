"""The novels that the files are fitted on, and the tables that the files now give."""

from functools import cache
from pathlib import Path

import numpy as np

from zhdb.dictionary.jieba_data import TAG, default_dictionary
from zhdb.dictionary.lexicon import Entries
from zhdb.formats.decoding import read_text
from zhdb.segment.tables import Tables, compile_language, compile_tables
from zhdb.settings import Settings
from zhdb.text.characters import folded, to_text
from zhdb.text.cleaning import clean
from zhdb.text.script import folding_table
from zhdb.text.spans import Spans

HERE = Path(__file__).parent
DATA = HERE.parent / "zhdb" / "segment" / "adaptive" / "data"

CLASSICS = (
    "三侠五义 三国演义 东周列国志 二十年目睹之怪现状 儒林外史 儿女英雄传 呐喊 呼兰河传 孽海花 "
    "官场现形记 封神演义 彷徨 水浒传 红楼梦 老残游记 西游记 说岳全传 镜花缘 隋唐演义"
)
MODERN = "二马 啼笑因缘 生死场 迷羊"
TITLES = f"{CLASSICS} {MODERN}".split()


@cache
def read_novels(folder: Path) -> dict[str, str]:
    """Each title's text as `adaptive` sees it. They may be anywhere under `folder`."""
    files, fold = {path.stem: path for path in folder.rglob("*.txt")}, folding_table()
    cleaned = {title: clean(read_text(files[title]), Settings()).points for title in TITLES}
    return {title: to_text(folded(points, fold)) for title, points in cleaned.items()}


def default_tables() -> Tables:
    words, frequencies, tags = default = default_dictionary()
    rows = list({word: row for row, word in enumerate(words)}.values())
    is_chosen = np.zeros(len(rows), np.bool_)
    listed = Spans.of([words[row] for row in rows])
    entries = Entries(listed, np.array(frequencies)[rows], np.array(tags, TAG)[rows], is_chosen, 0)
    return compile_tables(entries, compile_language(default), np.zeros(0))
