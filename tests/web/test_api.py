"""The HTTP API, against the Python calls and the command line."""

import csv
import gzip
import io
import os
import shutil
import subprocess
import sys
from dataclasses import asdict

import httpx
import pytest
from helpers import FICTION, random_text

from zhdb.web.verb_routes import VERBS

CALLS = [
    ("books", {}),
    ("documents", {"books": ["雪信", "reviews"], "where": "number < 3"}),
    ("fields", {}),
    ("passage", {"book": "渡口", "number": 2, "start": 30, "chars": 60}),
    ("entropy", {}),
    ("entropy", {"unit": "char", "held_out": True, "by_book": True, "stopwords": ["的"]}),
    ("entropy", {"bound": True}),
    ("top", {}),
    ("top", {"n": 2, "by": "label", "limit": 2, "stopwords": ["了"]}),
    ("kwic", {"query": "把.*了", "regex": True, "sort": "left", "offset": 1}),
    ("freq", {"queries": ["梅花", "船|雪"], "by": "book"}),
    ("freq", {"queries": ['"柳闻筝" 1:[]'], "cql": True, "by": "match", "limit": 2}),
    ("collocations", {"word": "了", "side": "left", "min_count": 2}),
    ("keywords", {"where": "label = 1", "against": ["渡口"]}),
    ("matrix", {"words": 3}),
    ("compare", {"measure": "cosine"}),
    ("discover", {"limit": 2}),
    ("score", {"lines": ["柳闻筝笑道", ""], "unit": "char"}),
    ("dictionary", {"words": ["梅花", "柳闻筝"]}),
]


def read_csv(response):
    assert response.content.startswith("\ufeff".encode())
    return list(csv.reader(io.StringIO(response.content.decode("utf-8-sig"))))


def test_each_route_equals_its_python_call(library, serve, cli):
    get = serve().client.get
    assert {name for name, _ in CALLS} == {verb.name for verb in VERBS}
    for name, asked in CALLS:
        call = library.dictionary.show if name == "dictionary" else getattr(library, name)
        expected, answer = call(**asked), get(f"/api/{name}", params=asked).json()
        assert len(answer["rows"]) == len(expected) > 0, name
        for row, own in zip(answer["rows"], map(asdict, expected), strict=True):
            own |= own.pop("fields", {})
            assert row == {key: own.get(key) for key in row}, name
            assert all(value is None for key, value in own.items() if key not in row), name
        if name == "passage" or answer["next"]:
            continue
        head, *rows = read_csv(get(f"/api/{name}.csv", params=asked))
        assert (set(head) >= set(answer["rows"][0]), len(rows)) == (True, len(expected)), name
    for name in ("books", "documents", "entropy", "top", "matrix", "compare"):
        assert get(f"/api/{name}").json()["rows"] == cli(name, "--format", "json").rows


def test_the_routes_of_other_shapes(library, serve, tmp_path):
    client = serve().client

    def rows(route, **asked):
        return client.get(f"/api/{route}", params=asked).json()["rows"]

    query = "SELECT * FROM word_2grams WHERE w1 = ?"
    assert rows("sql", query=query, parameters="柳闻筝") == library.sql(query, ["柳闻筝"])
    assert rows("segment", text="柳闻筝笑道。") == library.segment("柳闻筝笑道。")
    posted = client.post("/api/segment", json={"text": "他们离开了华山", "segmenter": "jieba"})
    assert posted.json()["rows"] == ["他们", "离开", "了", "华山"]
    assert rows("paragraphs", books="药铺") == list(library.paragraphs("药铺"))
    assert rows("meta", book="雪信") == [{"book": "雪信", "year": 1957}]
    assert rows("settings")[0]["segmenter"] == "adaptive"
    assert rows("check") == library.check() == []
    scored = client.post("/api/evaluate", files={"gold": ("gold.txt", FICTION.read_bytes())})
    assert scored.json()["rows"] == list(map(asdict, library.evaluate(FICTION)))
    library.lm("model.arpa", order=2)
    library.report("report.html", books="渡口")
    assert (
        gzip.decompress(client.get("/api/lm?order=2").content)
        == (tmp_path / "model.arpa").read_bytes()
    )
    assert client.get("/api/report?books=渡口").content == (tmp_path / "report.html").read_bytes()
    assert "渡口" in client.get("/api/compare.svg").text


def test_pages_make_up_the_whole(library, serve):
    get = serve().client.get
    routes = (
        "books? documents? top?n=2 top?min_length=2 kwic?query=了&sort=right kwic?query=了&sample=9"
    )
    more = [
        "keywords?book=渡口",
        "compare?",
        "freq?queries=了&by=number",
        "sql?query=SELECT * FROM word_1grams",
    ]
    for route in [*routes.split(), *more]:
        whole = get(f"/api/{route}&limit=0").json()
        following, rows = f"/api/{route}&limit={2 + len(whole['rows']) // 4}", []
        while following:
            answer = get(following).json()
            assert answer["total"] == whole["total"] or "min_length" in route, route
            rows, following = rows + answer["rows"], answer["next"]
        assert [{k: v for k, v in r.items() if v is not None} for r in rows] == [
            {k: v for k, v in r.items() if v is not None} for r in whole["rows"]
        ], route
        assert whole["total"] == len(rows) or "sample" in route


def test_errors_have_a_status_and_a_sentence(library, serve, write):
    get = serve("--timeout", 0.5).client.get
    endless = "WITH RECURSIVE r(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM r) SELECT"
    for route, status, said in [
        ("top?n=9", 400, "n: "),
        ("top?book=渡口", 400, "books"),
        ("top?where=lable=1", 400, "Did you mean label"),
        ("top?plot=a.svg", 400, "no parameter"),
        (f"entropy?against={FICTION}", 400, "no parameter"),
        ("discover?adopt=true", 400, "no parameter"),
        ("top?books=《渡口》", 404, "Did you mean '渡口'"),
        ("nothing", 404, "openapi.json"),
        ("compare?books=渡口", 409, "too little"),
        (f"sql?query={endless} count(*) FROM r".replace("+", "%2B"), 409, "stopped after 0.5 s"),
        (f"top?where=({endless} count(*) FROM r)".replace("+", "%2B"), 409, "stopped"),
        (f"sql?query={endless} x FROM r".replace("+", "%2B"), 413, ".csv"),
        ("sql?query=SELECT zeroblob(1e9)", 400, "too big"),
    ]:
        response = get(f"/api/{route}")
        assert (response.status_code, said in response.json()["error"]) == (status, True), route
    # A path is only ever a word.
    stop = write("stop.txt", "了")
    assert get("/api/top", params={"stopwords": str(stop)}).json()["rows"][0]["ngram"] == "了"
    assert get("/api/score", params={"lines": str(stop)}).json()["rows"][0]["text"] == str(stop)
    assert get("/api/kwic?query=梅花%20").json()["total"] == 5


def test_sql_reads_only_the_views(library, serve):
    get = serve().client.get
    for query in [
        "SELECT * FROM book_texts",
        "SELECT name FROM stored_books",
        "SELECT count(*) FROM main.STORE_STATE",
        "WITH books AS (SELECT text FROM book_texts) SELECT * FROM books",
        "WITH books AS (SELECT digest FROM stored_books) SELECT * FROM books",
        "SELECT * FROM pragma_database_list",
        "DELETE FROM entries",
    ]:
        assert get("/api/sql", params={"query": query}).status_code == 400, query
    assert get("/api/top", params={"by": "(SELECT text FROM book_texts)"}).status_code == 400
    for view in ("books", "documents", "dictionary", "word_3grams", "char_2grams"):
        query = f"SELECT count(*) AS n FROM {view}"
        assert get("/api/sql", params={"query": query}).json()["rows"] == library.sql(query)


def test_a_download_of_over_a_million_rows_is_whole(make, serve):
    alphabet = [chr(0x4E00 + n) for n in range(1100)]
    corpus = make(
        "\n".join("".join(a + b for b in alphabet) + "。" for a in alphabet), segmenter="maxprob"
    )
    types, client = corpus.entropy("char", 2)[1].types, serve().client
    assert types == 1100**2
    for route in ("export?view=char_2grams", "top.csv?unit=char&n=2"):
        with client.stream("GET", f"/api/{route}") as response:
            assert sum(chunk.count(b"\n") for chunk in response.iter_bytes()) == 1 + types


def test_a_download_is_safe_in_a_spreadsheet_and_fails_visibly(library, serve):
    get = serve().client.get
    rows = read_csv(get("/api/kwic.csv", params={"query": "很好吃"}))
    assert rows[1][rows[0].index("left")].startswith("'=1+1")
    counting = "WITH RECURSIVE r(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM r) SELECT "
    with pytest.raises(httpx.RemoteProtocolError):
        get("/api/sql.csv", params={"query": counting + "json(iif(x < 9000, 1, '{')) FROM r"})
    assert get("/api/sql.csv", params={"query": "SELEKT"}).status_code == 400


def test_answers_follow_other_processes(make, serve, write, tmp_path):
    corpus, get = make("江湖"), serve().client.get

    def seen():
        return get("/api/kwic?query=江湖").json()["total"], len(get("/api/fields").json()["rows"])

    assert seen() == seen() == seen() == (1, 5)
    corpus.ingest(write("more.txt", "江湖，江湖"))
    assert seen() == seen() == (3, 5)
    corpus.meta("more", {"year": 1957})
    assert seen() == (3, 6)
    other = make("山水")
    os.replace(other.path, corpus.path)  # noqa: PTH105
    assert seen() == (0, 5)


def test_a_store_in_an_odd_or_read_only_folder(make, serve, tmp_path):
    (folder := tmp_path / "C# ?100%").mkdir()
    shutil.copy(make("江湖").path, folder)
    before = set(tmp_path.iterdir())
    folder.chmod(0o555)
    try:
        answer = serve("--db", folder / "zhdb.sqlite").client.get("/api/top").json()
    finally:
        folder.chmod(0o755)
    assert (answer["rows"][0]["ngram"], set(tmp_path.iterdir())) == ("江湖", before)


def test_schemathesis_finds_no_server_error(make, serve):
    make(*(f"第一回\n{random_text(n, 20)}\n第二回\n山水" for n in range(3)))
    address = serve().address
    options = ["--checks", "not_a_server_error", "--max-examples", "10", "--seed", "1"]
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{address}/openapi.json"]
    result = subprocess.run(
        [*command, *options, "--phases", "coverage,fuzzing"], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout[-6000:]
    assert "passed" in result.stdout
