"""Who may reach the Explorer's server, and what it leaves behind."""

import http.client
import importlib.util
import socket
from urllib.parse import urlsplit

import pytest
from support import wait_for

from arfflin.explorer.guard import MAX_UPLOAD_BYTES

SOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def status(address, path, method="GET", **headers):
    connection = http.client.HTTPConnection(urlsplit(address).netloc, timeout=90)
    try:
        connection.request(method, path, headers=headers)
        return connection.getresponse().status
    finally:
        connection.close()


@pytest.mark.slow
def test_every_request_needs_the_token_and_our_own_host_and_origin(serve):
    address = serve().address
    assert address.startswith("http://127.0.0.1:")
    root = urlsplit(address).path
    allowed = {"": 200, "static/explorer.js": 200, "sitting.sh": 200, "websocket/": 101}
    for path, expected in allowed.items():
        usual = SOCKET if expected == 101 else {}
        assert status(address, root + path, **usual) == expected
        assert status(address, f"/{path}", **usual) == 403
        assert status(address, f"{root[:-2]}/{path}", **usual) == 403
        assert status(address, root + path, Host="other.invalid", **usual) == 403
        assert status(address, root + path, Origin="http://other.invalid", **usual) == 403
    assert status(address, f"{root}files/..%2F..%2Fsitting.sh") == 404
    assert status(address, root, "POST", **{"Content-Length": MAX_UPLOAD_BYTES + 1}) == 413


@pytest.mark.slow
@pytest.mark.posix
def test_its_files_go_when_it_ends(serve):
    server = serve()
    assert status(server.address, urlsplit(server.address).path) == 200
    assert wait_for(lambda: [*server.scratch.iterdir()])
    server.terminate()
    assert server.wait(90) == 0
    assert [*server.scratch.iterdir()] == []


def test_what_stops_it_from_starting_is_one_line(cli, monkeypatch):
    assert "absent.arff: there is no such file" in cli("explore absent.arff").error
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "leave out --port" in cli(f"explore --port {taken.getsockname()[1]}").error
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    assert 'pip install "arfflin[explorer]"' in cli("explore").error
