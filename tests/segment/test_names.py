"""Names in real novels. The books and names called held out had no part in the tuning."""

import random
import re

import pytest
from helpers import DATA, counts_in, needs_data

from zhdb.formats.decoding import read_text

pytestmark = needs_data

AWKWARD = """
杨过 苏过 段思过 叶无过 罗悔过 萧不过 郭过 沐风过 何足道 韩守道 齐知道 莫问道
陆道 袁明道 蒋闻道 马东来 宋去来 林燕来 姚来 邓福来 江潮来 梁自在 许常在 柳如在
孔在 谭永在 彭安在 周一得 戴得 魏必得 孙难得 钟有得 崔晓得 风际中 田正中 穆人中
乔中 顾云中 贺守中 一灯 一尘 一枝花 一念生 一刀仙 一休 一阳子 不戒 不悔
不平生 不语僧 不归客 不三 不贪 小昭 小宝 小龙女 小鱼儿 小雨点 小东邪 小满
老残 老顽童 老刀把 老黑子 老渔 老不死 南海鳄神 公孙绿萼 东方不败 上官金虹 西门吹雪 独孤求败
黄河老祖 完颜洪烈 耶律楚材 无崖子 安娜斯塔 卡列宁 伊丽莎白 马克西姆 拉斯科尼 冉阿让 阿不都拉 多多罗
苏普 格里高利 可可托 任我行 向问天 胡说话 高兴来 白开水 常遇春 万人敌 都大锦 包不同
花满楼 过三拳 说不得 天下白
""".split()

CHARACTERS = {
    "啼笑因缘": "家树 凤喜 秀姑 寿峰 何丽娜 沈大娘 伯和 沈三玄 雅琴 刘将军",
    "二马": "马威 李子荣 玛力 温都太太 伊牧师 拿破仑 亚力山大 凯萨林",
    "生死场": "金枝 赵三 二里半 王婆 平儿 成业",
    "迷羊": "谢月英 李兰香 陈莲奎",
    "金粉世家": "燕西 清秋 玉芬 凤举 佩芳 鹤荪 鹏振 慧厂 梅丽 秀珠 道之 敏之 润之 小怜 翠姨 金铨",
    "骆驼祥子": "祥子 虎妞 刘四爷 小福子 曹先生 高妈 二强子 阮明",
    "赵子曰": "赵子曰 武端 莫大年 李景纯 欧阳天风 周少濂 李顺",
    "断鸿零雁记": "静子 雪梅 法忍",
}
HELD_OUT = ["金粉世家", "骆驼祥子", "赵子曰", "断鸿零雁记"]

# These, and the 老 of 老赵三, make a longer form of a name. Renaming drops them.
SURNAMES = "樊沈关陶金冷白吴王程邱老"


def novel(title):
    return read_text(DATA / "modern" / f"{title}.txt")


def uses(corpus, book, names):
    """For each name, its whole uses and all its uses. A full name is one word, and whole."""
    counts = counts_in(corpus, "book_words")
    return {
        name: (
            sum(counts.get((book, word), 0) for word in (name, *(s + name for s in SURNAMES))),
            corpus.kwic(name, books=book, limit=1).total,
        )
        for name in names
    }


def assert_whole(found):
    whole, total = map(sum, zip(*found.values(), strict=True))
    lowest = min(found, key=lambda name: found[name][0] / found[name][1])
    print(f"{len(found)} names: {whole / total:.2%} whole; lowest {lowest} {found[lowest]}")
    assert {name: pair for name, pair in found.items() if pair[0] < 0.93 * pair[1]} == {}
    assert whole >= 0.99 * total


@pytest.mark.parametrize(
    ("half", "title"), [(0, "啼笑因缘"), (1, "金粉世家")], ids=["tuning", "held out"]
)
def test_awkward_names_are_whole(make, half, title):
    names, text = random.Random(0).sample(AWKWARD, 100)[half::2], novel(title)
    characters = CHARACTERS[title].split()[:10]
    old_names = re.compile(f"[{SURNAMES}]?({'|'.join(characters)})")
    casts = [dict(zip(characters, names[at : at + 10], strict=True)) for at in range(0, 50, 10)]
    corpus = make(*(old_names.sub(lambda m, c=cast: c[m[1]], text) for cast in casts), tiny=False)
    found = [uses(corpus, str(book), cast.values()) for book, cast in enumerate(casts)]
    assert_whole({name: pair for book in found for name, pair in book.items()})


@pytest.mark.parametrize("held_out", [False, True], ids=["tuning", "held out"])
def test_real_characters_are_whole(make, held_out):
    titles = [title for title in CHARACTERS if (title in HELD_OUT) == held_out]
    corpus = make(*map(novel, titles), tiny=False)
    found = [
        uses(corpus, str(book), CHARACTERS[title].split()) for book, title in enumerate(titles)
    ]
    assert_whole({name: pair for book in found for name, pair in book.items()})
