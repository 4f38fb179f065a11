"""Who may read and write."""

import pytest
from helpers import story

BOOK = {"files": ("渡口.txt", story().encode("gb18030"))}


def test_a_foreign_host_or_origin_is_refused(make, serve):
    make("江湖")
    server = serve("--write")
    client, bearer = server.client, {"authorization": f"Bearer {server.token}"}
    for path in ("/", "/api/books", "/api/sql?query=SELECT 1", "/static/style.css"):
        assert client.get(path).status_code == 200
        assert client.get(path, headers={"host": "localhost:1"}).status_code == 200
        for host in ("evil.example", "localhost.evil.example", "evil.example@localhost", "[", ""):
            assert client.get(path, headers={"host": host}).status_code == 400
    for foreign in (
        {"origin": "http://evil.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
    ):
        response = client.post("/api/remove", data={"books": "0"}, headers=bearer | foreign)
        assert response.status_code == 403
    embedded = {"sec-fetch-site": "cross-site", "sec-fetch-dest": "image"}
    assert client.get("/api/entropy", headers=embedded).status_code == 403
    assert client.get("/", headers=embedded | {"sec-fetch-dest": "document"}).status_code == 200
    assert client.get("/api/books").json()["total"] == 1


def test_it_is_read_only_by_default(make, serve):
    make("江湖")
    client = serve().client
    for path in ("/api/ingest", "/api/remove", "/manage/upload", "/manage/remove", "/manage/add"):
        assert client.post(path, data={"books": "0"}, files=BOOK).status_code == 403
    assert "/api/remove" not in client.get("/openapi.json").json()["paths"]


def test_writing_needs_the_token(make, serve):
    corpus = make("江湖")
    server = serve("--write")
    for headers in ({}, {"authorization": "Bearer 错".encode()}, {"cookie": "zhdb-1=x"}):
        assert server.client.post("/api/ingest", files=BOOK, headers=headers).status_code == 401
    server.client.headers["authorization"] = f"Bearer {server.token}"
    (row,) = server.client.post("/api/ingest", files=BOOK).json()["rows"]
    assert (row["status"], row["name"], row["encoding"]) == ("added", "渡口", "gb18030")
    assert [(book.name, book.path) for book in corpus.books()][1] == ("渡口", None)
    files = [("files", ("../../渡口.txt", "山水".encode())), ("files", ("bad.txt", b"\0\1\2"))]
    response = server.client.post("/api/ingest", files=files)
    assert (response.status_code, response.json()["rows"][0]["name"]) == (400, "渡口 (2)")
    assert response.json()["error"].startswith("bad.txt: ")
    assert server.client.post("/api/ingest", files={"files": ("..", b"x")}).status_code == 400
    assert (
        server.client.post("/api/dictionary/add", data={"word": "芦花渡"}).json()["rows"][0][
            "corpus_count"
        ]
        == 2
    )
    assert server.client.post("/api/remove", data={"books": "none"}).status_code == 404
    assert server.client.post("/api/remove", data={"books": "渡口"}).status_code == 200
    assert (len(corpus.books()), corpus.check()) == (2, [])


def test_any_other_host_needs_the_token_even_to_read(make, serve):
    make("江湖")
    server = serve("--host", "127.1")  # this machine still, but by no name that is known for it
    assert server.client.get("/api/books").status_code == server.client.get("/").status_code == 401
    assert server.client.get(f"/api/books?token={server.token}").status_code == 200
    response = server.client.get(f"/word?q=江湖&token={server.token}", follow_redirects=True)
    assert (response.status_code, server.token in str(response.url) + response.text) == (200, False)
    assert "HttpOnly" in response.history[0].headers["set-cookie"]


@pytest.mark.parametrize("is_chunked", [False, True])
def test_a_body_has_a_limit(make, serve, is_chunked):
    make()
    body = b'{"text": "' + b"a" * 1_100_000 + b'"}'
    response = serve().client.post(
        "/api/segment",
        content=iter([body]) if is_chunked else body,
        headers={"content-type": "application/json"},
    )
    assert response.status_code == 413


def test_no_store_is_an_error_unless_one_may_be_written(serve, cli):
    assert "There is no store" in cli("serve", "--port", 0).err
    assert "zhdb ingest" in serve("--write").client.get("/").text
