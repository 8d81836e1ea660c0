import json
import mimetypes
import signal
import socket
import subprocess
import sys
from urllib.parse import urlsplit
from urllib.request import urlopen

import pytest

from whitepoint.demo import launch, server
from whitepoint.demo.app import create_app
from whitepoint.demo.owner import owner_query
from whitepoint.demo.vision import vision_page
from whitepoint.device import discovery
from whitepoint.device.errors import PortBusyError


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:7343", "Origin": "http://127.0.0.1:7343"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}, 200),
        ({"Host": "example.test"}, 400),
        ({"Host": "localhost.example.test", "Origin": "http://localhost.example.test"}, 400),
        ({"Origin": "http://example.test"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:7343", "Origin": "http://localhost:8000"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Mode": "no-cors"}, 403),
    ],
)
def test_only_the_pages_own_requests_are_served(headers, status):
    with create_app().test_client().get("/static/base.css", headers=headers) as response:
        assert response.status_code == status


def test_scripts_load_where_the_registry_calls_them_plain_text():
    mimetypes.add_type("text/plain", ".js")
    client = create_app(vision_page()).test_client()
    for script in ("/static/live.js", "/vision/static/test.js"):
        with client.get(script + owner_query(client.application)) as response:
            assert response.mimetype == "text/javascript"


def test_a_person_who_follows_a_dead_link_gets_a_page_and_a_script_gets_json():
    client = create_app().test_client()
    assert 'href="/"' in client.get("/nowhere", headers={"Accept": "text/html,*/*"}).text
    assert "not found" in client.get("/nowhere", headers={"Accept": "*/*"}).json["error"]


def test_a_busy_port_is_refused_if_asked_for_and_avoided_if_not(run_cli, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = run_cli("demo", "--port", "sim://as7341", "--http-port", port, "--no-browser")
        assert result.returncode == 1
        assert f"port {port} is in use" in result.stderr
        monkeypatch.setattr(server, "USUAL_PORT", port)
        with server.running(create_app(), None) as address:
            assert urlsplit(address).port != port


def test_the_studio_stands_in_for_an_absent_board_but_not_for_a_busy_one(monkeypatch):
    monkeypatch.setattr(discovery, "usb_ports", list)
    board, studio = launch.source_and_studio(None)
    with board:
        assert board.simulated and board.port is studio.port

    def busy():
        raise PortBusyError("in use")

    monkeypatch.setattr(launch, "open_board", busy)
    with pytest.raises(PortBusyError):
        launch.source_and_studio(None)


@pytest.mark.skipif(sys.platform == "win32", reason="sends Ctrl-C as a signal")
def test_the_command_serves_on_loopback_without_slow_imports_and_stops_cleanly(user_home):
    script = (
        "import signal, sys; from whitepoint.cli.main import run;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "print(run(sys.argv[1:]), sorted({'colour', 'scipy', 'matplotlib'} & sys.modules.keys()))"
    )
    arguments = ["demo", "--port", "sim://as7343", "--http-port", "0", "--no-browser"]
    with subprocess.Popen(
        [sys.executable, "-c", script, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            address, _, key = process.stdout.readline().strip().partition("?key=")
            assert address.startswith("http://127.0.0.1:")
            assert b"Every figure is simulated" in urlopen(address).read()
            assert b"How do you see colour?" in urlopen(f"{address}vision/?key={key}").read()
            assert len(json.load(urlopen(address + "api/setup"))["channels"]) == 12
            state = {"version": -1, "status": "measuring"}
            while state["status"] == "measuring":
                state = json.load(urlopen(f"{address}api/state?after={state['version']}"))
            assert state["status"] == "ok"
            urlopen(address + "api/recording", b"")
            while not state["recorded"]:
                state = json.load(urlopen(f"{address}api/state?after={state['version']}"))
        finally:
            process.send_signal(signal.SIGINT)
        output, errors = process.communicate()
    assert output == "0 []\n"
    greeting, farewell = errors.splitlines()
    assert "virtual AS7343" in greeting
    assert farewell.endswith(f" in {next(user_home.rglob('*.csv'))}")
