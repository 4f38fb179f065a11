"""Each page, in a real browser."""

import csv
from pathlib import Path
from urllib.parse import urlencode

import pytest
from helpers import EXAMPLES, story

from zhdb.web.cookbook import RECIPES

HOSTILE = "<script>alert(1)</script>\"'"


@pytest.fixture
def visit(page, serve):
    """Opens the app, and at the end checks that nothing failed or came from elsewhere."""
    events = []

    def visit(*options):
        server = serve(*options)
        page.on("dialog", events.append)
        page.on("pageerror", events.append)
        page.on(
            "console", lambda message: "status of 4" in message.text or events.append(message.text)
        )
        page.on("request", lambda r: r.url.startswith(server.address) or events.append(r.url))
        page.goto(f"{server.address}/?lang=en" + (f"&token={server.token}" if server.token else ""))
        return server

    yield visit
    assert events == []


def search(page, text):
    page.fill("header input[name=q]", text)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def column(page, number):
    return [
        text.strip() for text in page.locator(f"main td:nth-child({number})").all_text_contents()
    ]


def test_from_a_search_to_the_passage(library, visit, page):
    visit()
    assert (
        f"{library.entropy(bound=True)[0].bits_per_char:.2f} bits a character"
        in page.inner_text("main")
    )
    search(page, " 柳聞箏 ")
    assert page.inner_text("h1") == "柳闻筝"
    assert "“柳聞箏” was not found" in page.inner_text(".notice")
    page.click("text=See all 25")
    page.select_option("select[name=sort]", "left")
    page.click("main form button")
    expected = library.kwic("柳闻筝", words=True, sort="left", width=20)
    assert page.locator("td.left").all_text_contents() == [row.left for row in expected]
    page.locator("td.source a").last.click()
    assert page.inner_text("mark") == "柳闻筝"
    assert expected[-1].left + "柳闻筝" + expected[-1].right in page.inner_text("article")
    page.click("article a >> text=了")
    assert page.inner_text("h1") == "了"
    search(page, "《雪信》")
    page.click("text=第二章")
    assert (
        page.inner_text("article").split() == story("雪信")[story("雪信").index("第二章") :].split()
    )
    search(page, "把(.).*了")
    assert page.locator("td.match").count() == library.kwic("把.+了", regex=True).total
    search(page, '"把" [tag="v"]')
    assert "attribute `tag`" in page.inner_text("[role=alert]")


def test_a_selection_stays_in_the_address(library, visit, page):
    visit()
    page.click("nav >> text=Keywords")
    page.click("text=pick books or fields")
    page.check("input[name='is.label'][value='1']")
    page.fill("input[name='max.price']", "9")
    page.click("text=Apply")
    where = "label = 1 AND price <= 9"
    assert column(page, 1) == [row.word for row in library.keywords(where=where, limit=50)]
    page.locator("text=Change").last.click()
    page.check("input[name='vs.books'][value='渡口']")
    page.click("text=Apply")
    assert column(page, 1) == [
        r.word for r in library.keywords(where=where, against="渡口", limit=50)
    ]
    page.click("nav >> text=Frequencies")
    page.goto(page.url)
    rows = library.top(where=where, limit=None)
    assert column(page, 2) == [row.ngram for row in rows]
    with page.expect_download() as download:
        page.click("text=Download all")
    with Path(download.value.path()).open(encoding="utf-8-sig") as file:
        assert [row["ngram"] for row in csv.DictReader(file)] == [row.ngram for row in rows]


def test_the_other_pages(library, visit, page):
    visit()
    page.click("nav >> text=Frequencies")
    page.click("a[rel=next]")
    assert column(page, 2) == [row.ngram for row in library.top(limit=100)[50:]]
    page.click("nav >> text=Styles")
    page.wait_for_load_state()
    assert column(page, 3) == [f"{row.distance:.3f}" for row in library.compare()]
    assert page.locator("main img").evaluate("image => image.naturalWidth") > 0
    page.click("nav >> text=New words")
    assert column(page, 1) == [row.word for row in library.discover()]
    page.click("nav >> text=Segmenter")
    page.fill("textarea", "柳闻筝笑道")
    page.click("text=Cut it")
    assert page.locator(".tokens a").all_text_contents() == ["柳闻筝", "笑", "道"]
    page.click("nav >> text=SQL")
    for recipe in RECIPES:
        page.click(f'li a:text-is("{recipe.english}")')
        assert (page.locator("[role=alert]").count(), bool(column(page, 1))) == (0, True)
    page.click("text=中文")
    page.click("nav >> text=概览")
    assert page.inner_text("h1") == "语料概览"


def test_a_keyboard_reaches_the_content(library, visit, page):
    visit()
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    assert page.evaluate("document.activeElement.textContent") == "Change"


@pytest.mark.parametrize("language", ["zh", "en"])
def test_hostile_text_stays_text_and_every_page_fits_a_phone(library, visit, page, language):
    library.ingest([{HOSTILE[:-2]: HOSTILE, "text": f"柳闻筝{HOSTILE}"}], name=HOSTILE, text="text")
    address = visit("--write").address
    page.set_viewport_size({"width": 390, "height": 800})
    for path, asked in [
        ("/", {}),
        ("/", {"books": HOSTILE}),
        ("/select", {"back": HOSTILE, "where": HOSTILE}),
        ("/word", {"q": "柳闻筝"}),
        ("/word", {"q": HOSTILE}),
        ("/concordance", {"q": "柳闻筝", "for": HOSTILE}),
        ("/concordance", {"q": HOSTILE, "syntax": "cql"}),
        ("/book", {"book": HOSTILE}),
        ("/read", {"book": HOSTILE}),
        ("/frequency", {"with": HOSTILE}),
        ("/keywords", {"books": HOSTILE}),
        ("/compare", {}),
        ("/discover", {"books": HOSTILE}),
        ("/segment", {"text": HOSTILE}),
        ("/sql", {"query": "SELECT * FROM documents ORDER BY 1"}),
        ("/manage", {}),
        ("/manage", {"remove": HOSTILE}),
    ]:
        response = page.goto(f"{address}{path}?{urlencode(asked | {'lang': language})}")
        assert response.status == (400 if asked.get("syntax") else 200), path
        assert ("<script" in response.text(), "&lt;" in response.text()) == (False, True), path
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, path
        assert all(cell.bounding_box()["width"] > 100 for cell in page.locator("td.left").all())


def test_upload_adopt_and_remove(make, visit, page):
    corpus = make(tiny=False)
    visit("--write")
    assert "token" not in page.url
    page.click("text=Upload books")
    page.set_input_files("input[type=file]", sorted(EXAMPLES.iterdir()))
    page.click("button:text('Upload')")
    page.wait_for_selector("progress")
    page.wait_for_selector("h1:text('Done')", timeout=120_000)
    assert "药铺.txt gb18030" in page.inner_text("main")
    assert "473 characters" in page.inner_text("main")
    page.click("nav >> text=New words")
    page.check("input[value=阿檀]")
    page.click("text=Adopt the ticked words")
    page.wait_for_selector("h1:text('Done')")
    assert [entry.word for entry in corpus.dictionary.show(source="adopted")] == ["阿檀"]
    page.click("nav >> text=Manage")
    page.locator("text=Remove…").first.click()
    page.click("text=Remove it")
    page.wait_for_selector("h1:text('Done')")
    assert [book.name for book in corpus.books()] == ["药铺", "雪信"]
