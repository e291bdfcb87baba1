# SPDX-License-Identifier: GPL-2.0-or-later
"""A server that knows only systemd's convention. It evaluates each line, and sends the value."""

import os
import signal
import socket
import sys
import threading
from pathlib import Path


def serve(connection: socket.socket) -> None:
    with connection:
        for line in connection.makefile():
            connection.sendall(f"{eval(line)}\n".encode())


def stop(*_: object) -> None:
    Path.home().joinpath("stopped").write_text(str(os.getpid()))
    sys.exit()


assert (os.environ["LISTEN_FDS"], os.environ["LISTEN_PID"]) == ("1", str(os.getpid()))
signal.signal(signal.SIGTERM, stop)
listener = socket.socket(fileno=3)
while True:
    threading.Thread(target=serve, args=[listener.accept()[0]], daemon=True).start()
