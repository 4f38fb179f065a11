"""--plot: each kind of plot, in each format."""

import xml.etree.ElementTree as ET

import pytest
from helpers import random_text

from zhdb.report import fonts
from zhdb.report.figures import labels_of

PLOTS = {
    "entropy --held-out": {"held out", "bits per word", "bits per character"},
    "entropy --by-book": {"渡口", "at equal size"},
    "top --min-length 3": {"柳闻筝", "count"},
    "top --by number --min-length 3": {"柳闻筝", "number = 2"},
    "freq 梅花 _船": {"梅花", "_船", "雪信"},
    "freq 梅花 _船 --by number": {"梅花", "_船", "number"},
    "freq 梅花 --by book": {"梅花", "药铺"},
    "freq 柳闻筝(.) --regex --by match": {"道", "的"},
    "compare": {"渡口", "Burrows’s Delta, 100 commonest words"},
    "compare --chart map --measure cosine": {"渡口", "药铺", "雪信"},
}


def texts_in(path):
    return {text.text for text in ET.parse(path).iter("{http://www.w3.org/2000/svg}text")}


@pytest.mark.parametrize("command", PLOTS)
def test_a_plot_has_its_labels_and_changes_no_row(examples, cli, command):
    drawn = cli(*command.split(), "--plot", "plot.svg")
    assert (drawn.status, drawn.out) == (0, cli(*command.split()).out)
    assert texts_in("plot.svg") >= PLOTS[command]


@pytest.mark.parametrize("command", ["entropy", "entropy --by-book", "top", "freq 山"])
def test_a_plot_of_nothing(make, cli, command):
    make()
    assert cli(*command.split(), "--plot", "plot.svg").status == 0


@pytest.mark.parametrize(("name", "start"), [("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF")])
def test_chinese_shows_or_a_font_is_named(examples, cli, tmp_path, monkeypatch, name, start):
    result = cli("top", "--plot", name)
    assert (tmp_path / name).read_bytes().startswith(start)
    assert ("Install Noto Sans CJK" in result.err) == (not fonts.installed_families())
    monkeypatch.setattr(fonts, "FAMILIES", ())
    assert "Install Noto Sans CJK" in cli("top", "--plot", name).err
    assert cli("top", "--plot", "a.svg").err == ""


def test_another_suffix_is_refused_before_any_work(cli):
    assert ".svg, .pdf, .png" in cli("top", "--plot", "a.jpg").err


def test_long_names_keep_distinct_labels(make, write):
    corpus, stem = make(), "二十年目睹之怪现状"
    for number, part in enumerate("上中下"):
        corpus.ingest(write(f"{number}.txt", random_text(number)), name=f"{stem}（{part}）")
    corpus.compare(plot="plot.svg")
    assert texts_in("plot.svg") >= {f"{stem}（{part}）" for part in "上中下"}
    assert len(set(labels_of(f"{stem * 2}{part}{stem * 2}" for part in "上中下"))) == 3
