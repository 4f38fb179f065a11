"""Names that are hard to find, and novels whose characters have been given them."""

import random
import re
from collections.abc import Iterator, Mapping

_SURNAMES = (
    "杨赵钱孙周吴郑冯陈卫蒋沈韩朱秦许何吕施孔严华金魏陶姜谢方任袁柳史唐雷贺罗常于时黄万高风向连"
)
_GIVEN = (
    "青云山海天明文武英秀兰芳平安宁远思忠义龙虎凤春秋雪月华光正全立冲真灵清元伯仲飞玉石松竹梅行心生"
)
_WORDS = """高山 流水 长风 明月 白云 青山 无忌 不群 自在 如意 平凡 未来 天下 东方
希望 胜利 太平 自然 从容 清楚 一心 得意 安心 大方 小心 永远 光明 和平
无双 知道 可以 中原 来回 非常 无言 向前 问天 我行 足道 际中""".split()
_COMPOUND_SURNAMES = "公孙 欧阳 司马 上官 慕容 南宫 东方 西门 令狐 独孤 南海 北山".split()
_FOREIGN = "阿巴卡达尔斯特克里洛夫娜莉亚维奇德罗曼尼拉安格林伊万诺得来道多可比利马"
_ENDINGS, _STARTS = "过道来在得中", "一不小老"
_OTHER_ENDINGS, _OTHER_STARTS = "了说上下去是有的着笑心见大人好", "大无又也可自有三七十那他子向和"


def awkward_names(rng: random.Random) -> Iterator[str]:
    """Without end, each kind in turn."""

    def given() -> str:
        return "".join(rng.choices(_GIVEN, k=rng.randint(1, 2)))

    def pick(options: str | list[str]) -> str:
        return rng.choice(options)

    while True:
        yield pick(_SURNAMES) + pick(_ENDINGS)
        yield pick(_SURNAMES) + pick(_GIVEN) + pick(_ENDINGS)
        yield pick(_STARTS) + given()
        yield pick(_COMPOUND_SURNAMES) + "".join(rng.choices(_GIVEN + _ENDINGS, k=2))
        yield "".join(rng.choices(_FOREIGN, k=rng.randint(2, 6)))
        yield pick(_SURNAMES) + pick(_WORDS)
        yield pick(_WORDS) + pick([*_WORDS, *_GIVEN])
        yield pick(_STARTS) + pick(_GIVEN) + pick(_ENDINGS + _OTHER_ENDINGS)
        yield pick(_SURNAMES + _GIVEN) + pick(_GIVEN) * rng.randint(0, 1) + pick(_OTHER_ENDINGS)
        yield pick(_OTHER_STARTS) + given()
        yield pick(_SURNAMES) + pick(_STARTS + _ENDINGS) + pick(_GIVEN)
        yield pick(_GIVEN) + pick(_GIVEN + _ENDINGS)
        yield pick(_STARTS) + pick(_GIVEN + _ENDINGS)
        yield pick(_WORDS)


def renamed(text: str, new_names: Mapping[str, str]) -> str:
    longest_first = sorted(new_names, key=len, reverse=True)
    return re.sub("|".join(longest_first), lambda match: new_names[match[0]], text)
