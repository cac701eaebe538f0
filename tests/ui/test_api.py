import asyncio
import json
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from io import BytesIO

import httpx
import pytest

import data
from ingest import add_documents, add_upload
from qa import Answerer, Index, InputError
from tests.scripted import ScriptedDecoder, saying, scripted_model
from ui.app import create_app
from ui.server.service import QUEUE, BusyError, Service

FOUNDED = {"question": "When was the cooperative founded?"}
SAID = "It was founded in 1987."


def client_for(address, **options):
    return httpx.Client(base_url=address, timeout=60, trust_env=False, **options)


@pytest.fixture(scope="module")
def client(serve, tmp_path_factory):
    add_documents(index := Index(tmp_path_factory.mktemp("served")), data.HANDBOOK)
    return client_for(serve(Service(Answerer(index, saying(SAID)))))


@pytest.fixture(scope="module")
def locked(serve, handbook):
    return client_for(serve(Service(Answerer(handbook, saying(SAID)), read_only=True), password="sésame"))


def test_an_answer_comes_whole_or_streamed(client):
    assert client.post("/api/ask", json=FOUNDED).json()["text"] == SAID
    *tokens, last = map(json.loads, client.post("/api/ask", json=FOUNDED | {"stream": True}).iter_lines())
    assert "".join(each["token"]["text"] for each in tokens) == last["answer"]["text"] == SAID


def test_search_check_and_health_answer(client):
    assert "1987" in client.post("/api/search", json={"query": "founded", "k": 1}).json()[0]["text"]
    assert client.post("/api/check", json={"answer": "It was founded in 1066."}).json()["spans"]
    assert client.get("/api/health").json()["status"] == "ok"


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"question": " "}, 400, "empty"),
        ({"question": " ", "stream": True}, 400, "empty"),
        ({"question": "a" * 1001}, 400, "limit"),
        ({"question": "a" * 2_100_000}, 413, "limit"),
        (FOUNDED | {"temperature": 9}, 400, "temperature"),
        (FOUNDED | {"top_k": "many"}, 422, "top_k"),
        (FOUNDED | {"only": ["nothing"]}, 400, "nothing"),
        ({}, 422, "question"),
    ],
    ids=range(8),
)
def test_a_bad_request_is_told_its_cause(client, body, status, cause):
    response = client.post("/api/ask", json=body)
    assert response.status_code == status
    assert cause in response.json()["detail"]


def test_an_upload_is_searchable_until_it_is_removed(client):
    (cat,) = client.post("/api/documents", files={"file": ("cat.txt", b"The ship's cat is Biscuit.")}).json()["added"]
    assert "Biscuit" in client.post("/api/search", json={"query": "ship's cat"}).json()[0]["text"]
    assert client.delete("/api/documents", params={"document": cat}).status_code == 200
    assert len(client.get("/api/documents").json()) == 4
    refused = client.post("/api/documents", files={"file": ("a.exe", b"x")})
    assert (refused.status_code, len(refused.json()["failed"])) == (422, 1)


def test_a_removal_takes_only_a_whole_name(client):
    files = [("file", (name, name.encode())) for name in ("budget[1].txt", "budget1.txt")]
    first, second = client.post("/api/documents", files=files).json()["added"]
    folder = first.rpartition("/")[0]
    asked = ["*", "budget1.txt", folder, f"{folder}/*", first, first, second]
    statuses = [client.delete("/api/documents", params={"document": each}).status_code for each in asked]
    assert statuses == [400, 400, 400, 400, 200, 400, 200]


def test_an_empty_filter_matches_nothing_and_null_is_no_filter(client):
    for only, finds in (([], False), (None, True)):
        assert bool(client.post("/api/ask", json=FOUNDED | {"only": only}).json()["passages"]) == finds
        assert bool(client.post("/api/search", json={"query": "founded", "only": only}).json()) == finds
        assert bool(client.post("/api/check", json={"answer": SAID, "only": only}).json()["passages"]) == finds


def test_the_server_says_that_its_index_has_gone_and_follows_a_backup_put_in_its_place(serve, index_of, tmp_path):
    index = index_of(note="It was founded in 1066.")
    client = client_for(serve(Service(Answerer(index, saying(SAID)))))
    assert "1066" in client.post("/api/ask", json=FOUNDED).json()["passages"][0]["text"]
    index.path.rename(tmp_path / "away")
    for response in (
        client.post("/api/ask", json=FOUNDED),
        client.post("/api/documents", files={"file": ("a.txt", b"Hi")}),
        client.delete("/api/documents", params={"document": "note"}),
        client.get("/api/health"),
    ):
        assert (response.status_code, "moved or deleted" in response.json()["detail"]) == (409, True)
    add_upload(other := Index(tmp_path / "other"), "a.pdf", BytesIO((data.HANDBOOK / "safety-manual.pdf").read_bytes()))
    other.copy_to(index.path)
    assert "1066" not in client.post("/api/ask", json=FOUNDED).text
    (listed,) = (each["document"] for each in client.get("/api/documents").json())
    assert client.get("/api/documents/page", params={"document": listed, "page": 1}).status_code == 200
    assert client.delete("/api/documents", params={"document": listed}).json() == {"removed": [listed]}
    assert (len(list(index.uploads.iterdir())), len(list(other.uploads.iterdir()))) == (0, 1)


def test_an_empty_password_is_refused(answerer):
    with pytest.raises(InputError, match="password is empty"):
        create_app(Service(answerer), "")


def test_the_docs_load_nothing_from_outside(client):
    assert not re.search(r"https?://", client.get("/docs").text)
    assert {"/api/ask", "/api/search", "/api/check", "/api/documents"} <= client.get("/openapi.json").json()[
        "paths"
    ].keys()


@pytest.mark.parametrize("header", [{"Host": "evil.example"}, {"Origin": "http://evil.example"}, {"Origin": "null"}])
@pytest.mark.parametrize("path", ["/", "/api/health", "/config"])
def test_a_foreign_host_or_origin_is_refused(client, header, path):
    assert client.get(path).status_code == 200
    assert client.get(path, headers=header).status_code == 403


def test_no_visitor_can_choose_a_path_to_read(client, tmp_path):
    (secret := tmp_path / "secret.pdf").write_bytes((data.HANDBOOK / "safety-manual.pdf").read_bytes())
    for path in (f"/gradio_api/file={secret}", f"/static/{'%2e%2e/' * 12}{secret}", f"/assets/{secret}"):
        assert client.get(path).status_code in (403, 404)
    for path in ("/api/documents/page", "/api/documents/text"):
        assert client.get(path, params={"document": str(secret), "page": 1}).status_code == 400


@pytest.mark.parametrize("path", ["/", "/config", "/api/health", "/docs", "/theme.css"])
def test_a_password_guards_everything(locked, path):
    assert locked.get(path).status_code == locked.get(path, auth=("me", "wrong")).status_code == 401
    assert locked.get(path, auth=("me", "sésame")).status_code == 200
    assert locked.get(path, headers={"Authorization": "Bearer sésame".encode()}).status_code == 200


def test_a_read_only_server_changes_nothing(locked):
    auth = ("", "sésame")
    assert locked.post("/api/documents", files={"file": ("a.txt", b"Hi")}, auth=auth).status_code == 403
    assert locked.delete("/api/documents", params={"document": "*"}, auth=auth).status_code == 403


def test_callers_at_once_each_get_their_own_settings(client):
    def ask(seed):
        return client.post("/api/ask", json=FOUNDED | {"seed": seed, "temperature": 0.1}).json()

    with ThreadPoolExecutor(8) as pool:
        assert [(each["sampling"]["seed"], each["text"]) for each in pool.map(ask, range(8))] == [
            (n, SAID) for n in range(8)
        ]


@pytest.mark.parametrize("stream", [True, False])
def test_a_caller_who_leaves_stops_the_generation(serve, handbook, stream):
    decoder = ScriptedDecoder(lambda ids: time.sleep(0.02) or {40: 0.9})
    client = client_for(serve(Service(Answerer(handbook, scripted_model(decoder)))))
    body = json.dumps(FOUNDED | {"max_tokens": 1000, "stream": stream})
    connection = HTTPConnection(client.base_url.host, client.base_url.port)
    connection.request("POST", "/api/ask", body, {"Content-Type": "application/json"})
    while decoder.passes < 3:
        time.sleep(0.01)
    connection.close()
    assert client.post("/api/search", json={"query": "leave"}).status_code == 200
    assert decoder.passes < 500


def test_the_queue_has_a_limit(answerer):
    async def crowd():
        service, door = Service(answerer), threading.Event()
        waiting = [asyncio.create_task(service.call(door.wait)) for _ in range(QUEUE)]
        await asyncio.sleep(0)
        with pytest.raises(BusyError):
            await service.call(door.wait)
        door.set()
        await asyncio.gather(*waiting)
        return await service.call(lambda: "served")

    assert asyncio.run(crowd()) == "served"
