import pytest
from helpers import DATA, needs_data

from zhdb.formats.sources import Source
from zhdb.text.chapters import divide, find_chapters

BODY = "\n那一夜风雪很大，他独自走到渡口，等了许久也不见船来。\n"


def titles(text, pattern=None):
    return [chapter.title for chapter in find_chapters(text, pattern)]


@pytest.mark.parametrize(
    "heading",
    (
        "楔子|序章|卷二|三十章|004 进城|第十二节|第13话|第拾肆回|第　一　回|"
        "第一百十九回|番外 第1章|尾声|后记"
    ).split("|"),
)
def test_each_kind_of_heading_starts_a_chapter(heading):
    assert titles(BODY + heading + BODY) == [heading]


@pytest.mark.parametrize(
    "headings",
    [["一　灭门", "二　聆秘", "三　救难"], ["1", "2", "3", "4"], ["（一）", "（二）", "（三）"]],
)
def test_bare_numbers_are_headings_in_a_series(headings):
    assert titles("".join(heading + BODY * 5 for heading in headings)) == headings


def test_a_numbered_list_is_no_series():
    assert titles(BODY * 30 + "一、买米\n二、买油\n三、买盐" + BODY * 30) == []


@pytest.mark.parametrize(
    "contents",
    [
        "第一回 风\n第二回 雪\n第三回 夜\n第四回 归",
        "第一回 风　　第二回 雪\n第三回 夜　　第四回 归",
    ],
)
def test_the_contents_are_document_0(contents):
    headings = ["第一回 风", "第二回 雪", "第三回 夜", "第四回 归"]
    part, found = divide(f"目录\n{contents}\n\n" + "".join(h + BODY for h in headings), "书")
    assert (part.first, found) == (0, [None, *headings])
    assert part.text[part.chapters[1] :].startswith("第一回 风" + BODY)


def test_a_sentence_that_starts_with_a_number_is_no_heading():
    lines = ["第一回 风", "第二回中已经说过，他不会来了。", "第二回他又来了，带着伞。", "第二回 雪"]
    text = "".join(line + BODY for line in lines)
    assert titles(text) == ["第一回 风", "第二回 雪"]


def test_a_pattern_overrides():
    assert titles(f"第一回 风{BODY}  ◆春{BODY}◆夏{BODY}", "◆") == ["◆春", "◆夏"]


@needs_data
@pytest.mark.parametrize(
    ("name", "count"),
    {
        "红楼梦": 120,
        "三国演义": 120,
        "水浒传": 120,
        "西游记": 100,
        "镜花缘": 100,
        "儒林外史": 56,
    }.items(),
)
def test_real_novels_get_their_chapters(name, count):
    part, found = divide(Source(DATA / "novels" / f"{name}.txt").read(None).text, name)
    assert part.first + len(found) - 1 == count
    assert "第五十回" in found[50 - part.first] or "第五○回" in found[50 - part.first]
