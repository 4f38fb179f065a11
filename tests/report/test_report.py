"""The report in a real browser."""

import pytest
from helpers import random_text


@pytest.mark.parametrize("width", [390, 1200])
def test_the_report_in_a_browser(examples, write, page, tmp_path, width):
    for number, name in enumerate(["<b>x", "$a^{$", "</svg><script>alert(1)</script>"]):
        examples.ingest(write(f"{number}.txt", random_text(number)), name=name)
    examples.report("report.html")
    events = []
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(error))
    page.on("request", lambda request: events.append(request.url))
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(address := (tmp_path / "report.html").as_uri())
    assert events == [address]
    assert page.locator("b, script").count() == 0
    assert page.locator("td").get_by_text("<b>x", exact=True).count() == 1
    labels = page.locator("svg text").all_text_contents()
    assert {"<b>x", "$a^{$", "渡口"} <= set(labels)
    assert page.locator("figure svg").count() == page.locator("figcaption").count() == 8
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("td").evaluate_all(
        "cells => cells.every(c => c.scrollWidth <= c.clientWidth)"
    )


def test_the_report_stands_alone_and_is_reproducible(examples, tmp_path):
    for name in ("a.html", "b.html"):
        examples.report(name)
    html = (tmp_path / "a.html").read_text("utf-8")
    assert html == (tmp_path / "b.html").read_text("utf-8")
    assert "http" not in html.replace("http-equiv", "")
    assert all(part in html for part in ("柳闻筝", "--segmenter adaptive", "exponent", "zhdb 0."))


def test_the_report_of_a_selection_leads_with_its_answer(examples, tmp_path):
    chosen = {"books": ["渡口", "药铺"], "where": "number = 2"}
    examples.report("report.html", **chosen)
    html = (tmp_path / "report.html").read_text("utf-8")
    best = examples.entropy(bound=True, **chosen)[0].bits_per_char
    assert f"<strong>{best:.2f} bits a character" in html
    assert (
        f"<strong>{sum(d.chars for d in examples.documents(**chosen))}</strong>characters" in html
    )
    assert "雪信" not in html
    assert all(f"<dfn>{term}</dfn>" in html for term in ("Entropy", "bit", "type", "Held out"))


def test_a_tiny_corpus_is_not_told_of_lines_that_are_not_drawn(make, tmp_path):
    make("江湖").report("report.html")
    html = (tmp_path / "report.html").read_text("utf-8")
    assert "Too little text" in html
    assert "solid line" not in html
