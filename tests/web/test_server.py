import socket
from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect

from edge.errors import EdgeError
from edge.web.guard import guard
from edge.web.server import Server, page_app


@pytest.fixture
def app(tmp_path):
    (tmp_path / "page").mkdir()
    (tmp_path / "page/index.html").write_text("<h1>hello</h1>")
    (tmp_path / "private.txt").write_text("private")
    app = page_app(tmp_path / "page")
    app.add_url_rule("/save", "save", lambda: "saved", methods=["POST"])
    return app


def status(server, path="/", method="GET", **headers):
    connection = HTTPConnection("127.0.0.1", server.port)
    connection.request(method, path, headers={k.replace("_", "-"): v for k, v in headers.items()})
    code = connection.getresponse().status
    connection.close()
    return code


def test_the_page_answers_itself_and_no_other_site(app):
    with Server(app) as server:
        own = f"http://127.0.0.1:{server.port}"
        assert status(server) == status(server, Host="localhost:9") == 200
        assert status(server, "/save", "POST", Origin=own) == 200
        assert status(server, Host="other.example") == 403
        assert status(server, Host="[") == 403
        assert status(server, "/save", "POST", Origin="http://other.example") == 403
        assert status(server, "/save", "POST", Origin="null") == 403
        assert status(server, Sec_Fetch_Site="same-site", Sec_Fetch_Dest="image") == 403
        assert status(server, Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document") == 200
        assert status(server, "/../private.txt") == 404


def test_a_page_on_the_network_needs_a_token(app):
    with pytest.raises(EdgeError, match="needs a token"):
        Server(app, "0.0.0.0")


def test_a_page_on_the_network_knows_its_own_names(app):
    guard(app, "0.0.0.0", "secret")

    def asked_as(host):
        return app.test_client().get("/edge.css?token=secret", headers={"Host": host}).status_code

    assert asked_as(f"{socket.gethostname()}.local:80") == asked_as("192.0.2.7:80") == 200
    assert asked_as("other.example") == 403


def test_the_token_is_needed_once_and_leaves_the_address_bar(app, page):
    with Server(app, token="s3cret; é&") as server:
        assert status(server) == status(server, "/?token=wrong") == 403
        page.goto(server.url)
        assert "token" not in page.url
        page.reload()
        expect(page.locator("h1")).to_have_text("hello")


def test_a_script_can_send_the_token_in_a_header(app):
    with Server(app, token="secret") as server:
        assert status(server, Authorization="Bearer secret") == 200
        assert status(server, Authorization="Bearer wrong") == 403


def test_a_taken_port_is_named(app, tmp_path):
    with Server(app) as first, pytest.raises(EdgeError, match=f"port {first.port}: .* taken"):
        Server(page_app(tmp_path), port=first.port)
