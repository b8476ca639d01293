"""Serves the page on the loopback interface, and passes its requests to `handle_request`."""

from collections.abc import Mapping
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import override

from .api import MAX_REQUEST_BYTES, TOO_LARGE_MESSAGE, handle_request

CONTENT_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
FORBIDDEN_MESSAGE = "Only requests from this computer's playground page are accepted."


class PlaygroundServer(ThreadingHTTPServer):
    """Serves `files` from memory, so no request reads the disk. Port 0 takes any free port."""

    def __init__(self, files: Mapping[str, bytes], port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), RequestHandler)
        self.files = files
        self.url = f"http://127.0.0.1:{self.server_port}/"


class RequestHandler(BaseHTTPRequestHandler):
    server: PlaygroundServer
    timeout = 30
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        name = self.path.partition("?")[0].removeprefix("/") or "index.html"
        if not self.is_same_origin():
            self.send_text(HTTPStatus.FORBIDDEN, FORBIDDEN_MESSAGE)
        elif name not in self.server.files:
            self.send_text(HTTPStatus.NOT_FOUND, "The playground has no such file.")
        else:
            content_type = CONTENT_TYPES.get(name.rpartition(".")[2], "text/plain")
            self.send_body(HTTPStatus.OK, self.server.files[name], content_type)

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if not self.is_same_origin():
            self.send_text(HTTPStatus.FORBIDDEN, FORBIDDEN_MESSAGE)
        elif self.path != "/respond" or not length.isdecimal():
            self.send_text(HTTPStatus.BAD_REQUEST, "POST to /respond, with a Content-Length.")
        elif float(length) > MAX_REQUEST_BYTES:  # int() raises on thousands of digits
            self.send_text(HTTPStatus.CONTENT_TOO_LARGE, TOO_LARGE_MESSAGE)
        else:
            self.send_text(HTTPStatus.OK, handle_request(self.rfile.read(int(float(length)))))

    def is_same_origin(self) -> bool:
        """Return False for a cross-site request, or another host name (DNS rebinding)."""
        host = self.headers.get("Host", "")
        is_local = host.partition(":")[0] in ("127.0.0.1", "localhost")
        return is_local and self.headers.get("Origin") in (None, f"http://{host}")

    def send_text(self, status: HTTPStatus, text: str) -> None:
        self.send_body(status, text.encode(), "text/plain")

    def send_body(self, status: HTTPStatus, body: bytes, content_type: str) -> None:
        with suppress(ConnectionError):  # the page was closed in the meantime
            self.send_response(status)
            self.send_header("Content-Type", f"{content_type}; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Cache-Control", "no-store")
            self.send_header("X-Content-Type-Options", "nosniff")
            self.end_headers()
            self.wfile.write(body)

    @override
    def log_message(self, format: str, *args: object) -> None:
        """Log nothing, because one drag sends hundreds of requests."""
