"""Serves an app on the loopback interface."""

import logging
import socket
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from flask import Flask
from waitress import wasyncore
from waitress.server import create_server

from whitepoint.demo.owner import owner_query
from whitepoint.errors import InputError

# Browsers remember the webcam permission by port, so the same one is used whenever it is free.
USUAL_PORT = 7343
THREADS = 12  # each open tab keeps one waiting for the next reading
IN_MEMORY_BYTES = 2**24  # a larger response would go through a temporary file, and a frame is 6.5 MB


@contextmanager
def running(app: Flask, http_port: int | None = 0) -> Iterator[str]:
    """Serve from a background thread and yield the address. Port 0 is any; None prefers the usual one."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    channels: dict[int, socket.socket] = {}
    listener = _listen(http_port)
    server: Any = create_server(
        app, channels, sockets=[listener], threads=THREADS, outbuf_overflow=IN_MEMORY_BYTES
    )
    thread = threading.Thread(target=server.run, name="http", daemon=True)
    thread.start()
    try:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    finally:
        server.task_dispatcher.shutdown()
        server.trigger.pull_trigger(lambda: wasyncore.close_all(channels))
        thread.join()


def serve(app: Flask, http_port: int | None = None, *, path: str = "/", open_browser: bool = True) -> None:
    """Print the page's address, open it, and serve until Ctrl-C."""
    with running(app, http_port) as address, suppress(KeyboardInterrupt):
        print(address + path + owner_query(app), flush=True)
        if open_browser:
            # Any account can read a browser's command line, so the key in it is spent on arrival.
            webbrowser.open(address + path + owner_query(app, single_use=True))
        while True:  # Windows delivers Ctrl-C only between timed waits
            threading.Event().wait(0.5)


def _listen(http_port: int | None) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", USUAL_PORT if http_port is None else http_port))
    except OSError as error:
        if http_port is None:
            return _listen(0)
        raise InputError(f"port {http_port} is in use or reserved; choose another --http-port") from error
