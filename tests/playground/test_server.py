import json
from http.client import HTTPConnection

import pytest
from browser import run_server

from pureknn.playground.api import MAX_REQUEST_BYTES
from pureknn.playground.presets import build_presets
from pureknn.playground.server import PlaygroundServer
from pureknn.playground.site import build_page_files

REQUEST = json.dumps({"operation": "prediction", "scene": build_presets()["tie"].scene})


@pytest.fixture(scope="module")
def server():
    server = PlaygroundServer(build_page_files(build_presets(), "start"))
    with run_server(server):
        yield server


def send_request(server, method, path, body=None, **headers):
    connection = HTTPConnection(*server.server_address)
    connection.request(method, path, body, headers)
    with connection.getresponse() as response:
        return response.status, response.read()


def test_server_handles_same_origin_requests_on_loopback(server):
    assert server.server_address[0] == "127.0.0.1"
    assert b"<title>pureknn" in send_request(server, "GET", "/")[1]
    _, reply = send_request(server, "POST", "/respond", REQUEST, Origin=server.url.rstrip("/"))
    assert json.loads(reply)["prediction"] == "b"


@pytest.mark.parametrize("path", ["/server.py", "/../__init__.py", "/%2e%2e/setup.cfg"])
def test_server_returns_404_for_files_outside_the_page(server, path):
    assert send_request(server, "GET", path)[0] == 404


@pytest.mark.parametrize(
    "headers",
    [{"Host": "localhost.example"}, {"Origin": "http://other.example"}, {"Origin": "null"}],
)
def test_server_rejects_other_hosts_and_origins(server, headers):
    assert send_request(server, "GET", "/setup.json", **headers)[0] == 403
    assert send_request(server, "POST", "/respond", **headers)[0] == 403


@pytest.mark.parametrize(
    "length, status",
    [(MAX_REQUEST_BYTES + 1, 413), ("9" * 5000, 413), (-1, 400)],
    ids=["over", "huge", "negative"],
)
def test_server_rejects_invalid_content_length_before_reading(server, length, status):
    assert send_request(server, "POST", "/respond", **{"Content-Length": str(length)})[0] == status


def test_port_in_use_is_reported(server, cli):
    _, error = cli("playground", "--port", server.server_port, status=2)
    assert f"--port {server.server_port}" in error
