import socket
import subprocess
import threading
from contextlib import closing

import pytest

from edge.device.config import MqttSettings
from edge.device.mqtt.link import Link, LinkError
from tests.device.running import EVENTS, configured, event, ids, logged, say, sending
from tests.servers import Broker, Subscriber, wait_for

PASSWORD = "p@ss: wörd#"


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    """An authority, and the certificates that it gave a broker and a camera."""
    folder = tmp_path_factory.mktemp("keys")
    request = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1"
    signed = "-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:false"
    for name, options in {
        "ca": "-addext keyUsage=keyCertSign",
        "broker": f"{signed} -addext subjectAltName=IP:127.0.0.1",
        "camera": signed,
    }.items():
        command = f"{request} -subj /CN={name} -keyout {name}.key -out {name}.crt {options}"
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture
def accounts(tmp_path):
    command = ["mosquitto_passwd", "-b", "-c", tmp_path / "accounts", "hall", PASSWORD]
    subprocess.run(command, check=True)
    return f"password_file {tmp_path / 'accounts'}"


def secure_broker(folder, keys, certificate="broker", more=""):
    files = f"certfile {keys}/{certificate}.crt\nkeyfile {keys}/{certificate}.key"
    return Broker(folder, f"allow_anonymous true\ncafile {keys}/ca.crt\n{files}\n{more}")


def delivers(**settings):
    with closing(Link(MqttSettings(**settings), "test")) as link:
        ticket = link.publish("topic", b"payload")
        return link.receive(60) == (ticket, None)


def test_broker_must_show_a_certificate_from_a_trusted_authority(tmp_path, keys):
    with secure_broker(tmp_path, keys) as broker:
        url = broker.url.replace("mqtt", "mqtts")
        assert delivers(url=url, ca_file=keys / "ca.crt")
        with pytest.raises(LinkError, match=r"not trusted.*mqtt.ca_file"):
            delivers(url=url)
        with pytest.raises(LinkError, match="may want mqtts://"):
            delivers(url=broker.url)


def test_certificate_for_another_host_is_refused(tmp_path, keys):
    with (
        secure_broker(tmp_path, keys, "camera") as broker,
        pytest.raises(LinkError, match="mismatch"),
    ):
        delivers(url=broker.url.replace("mqtt", "mqtts"), ca_file=keys / "ca.crt")


def test_camera_shows_its_own_certificate(tmp_path, keys):
    with secure_broker(tmp_path, keys, more="require_certificate true") as broker:
        trust = {"url": broker.url.replace("mqtt", "mqtts"), "ca_file": keys / "ca.crt"}
        assert delivers(**trust, cert_file=keys / "camera.crt", key_file=keys / "camera.key")
        with pytest.raises(LinkError, match=r"mqtt.cert_file"):
            delivers(**trust)
        with pytest.raises(LinkError, match="does not match"):
            delivers(**trust, cert_file=keys / "camera.crt", key_file=keys / "broker.key")


def test_password_comes_from_a_file_a_credential_or_the_url(tmp_path, accounts, monkeypatch):
    (tmp_path / "secret").write_text(f"{PASSWORD}\r\n", "utf-8-sig")
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    with Broker(tmp_path, accounts) as broker:
        assert delivers(url=broker.url, username="hall", password_file=tmp_path / "secret")
        assert delivers(url=broker.url, username="hall", password_credential="secret")
        assert delivers(url=broker.url.replace("//", "//hall:p%40ss%3A%20wörd%23@"))


def test_wrong_password_is_reported_but_not_shown(tmp_path, state, accounts, caplog):
    with Broker(tmp_path, accounts) as broker:
        config = configured(state, broker, mqtt={"url": broker.url.replace("//", "//hall:oops@")})
        with sending(config) as journal:
            fault = wait_for(lambda: journal.standing.faults.get("mqtt"))
    assert "Not authorized" in fault and "password" in fault
    assert "oops" not in f"{logged(state)} {caplog.text} {config}"


def test_message_that_the_access_list_refuses_is_kept_and_reported_once(tmp_path, state):
    (tmp_path / "acl").write_text("topic deny edge/hall/events\ntopic readwrite #\n")
    with (
        Broker(tmp_path, f"allow_anonymous true\nacl_file {tmp_path / 'acl'}") as broker,
        sending(configured(state, broker)) as journal,
    ):
        say(journal, [event()])
        wait_for(lambda: broker.log.read_text().count("as edge-") >= 3)
        (report,) = wait_for(lambda: logged(state, part="mqtt"))
        assert "refuses edge/hall/events" in report["reason"] and journal.outbox.sent == 0


def test_events_still_go_out_when_the_access_list_refuses_home_assistant(tmp_path, state):
    (tmp_path / "acl").write_text("topic readwrite edge/#\n")
    with (
        Broker(tmp_path, f"allow_anonymous true\nacl_file {tmp_path / 'acl'}") as broker,
        Subscriber(broker) as subscriber,
        sending(configured(state, broker)) as journal,
    ):
        said = say(journal, [event()])
        wait_for(lambda: said[0].id in ids(subscriber.messages(EVENTS)))
        assert list(journal.standing.faults) == ["access"]
        assert "refuses homeassistant/" in journal.standing.faults["access"]


def test_broker_that_speaks_only_mqtt_3_is_spoken_to_in_that():
    versions = []

    def answer(server):
        for code in (1, 0):  # "Unacceptable protocol version", then "accepted".
            with server.accept()[0] as client:
                versions.append(client.recv(1000).partition(b"MQTT")[2][0])
                client.sendall(bytes([0x20, 2, 0, code]))
                client.recv(1000)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=answer, args=[server], daemon=True).start()
        Link(MqttSettings(url=f"mqtt://127.0.0.1:{server.getsockname()[1]}"), "test").close()
    assert versions == [5, 4]
