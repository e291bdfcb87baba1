# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs commands as a person at a shell would, servers among them."""

import os
import pwd
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from support.paths import ROOT

PATIENCE = 600  # Seconds. Only a failing test waits this long.


def unload_holders() -> None:
    """The modules that use ncr.ko, which cannot be unloaded before them."""
    if holders := os.listdir("/sys/module/ncr/holders"):
        subprocess.run(["rmmod", *holders], check=True)


def outside_make(*command: str | Path, **variables: str) -> tuple[int, str]:
    """Runs in the checkout, without the variables of the make that started the tests."""
    ours = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    done = subprocess.run(command, cwd=ROOT, env=ours | variables, capture_output=True, check=False)
    return done.returncode, (done.stdout + done.stderr).decode()


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition} did not come true")
        time.sleep(0.1)


def is_listening(port: int) -> bool:
    sockets = Path("/proc/net/tcp").read_text() + Path("/proc/net/tcp6").read_text()
    rows = map(str.split, sockets.splitlines())
    return any(row[1].endswith(f":{port:04X}") and row[3] == "0A" for row in rows)


def children(pid: int) -> set[int]:
    return set(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))


def _read(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")


class Shell:
    """A user in a folder. A script ends at its first failure, and its two outputs come as one."""

    def __init__(self, folder: Path, user: str = "root", **variables: str) -> None:
        self.folder = folder
        self.account = pwd.getpwnam(user)
        self.variables = {**os.environ, "HOME": self.account.pw_dir, "USER": user, **variables}

    def _start(self, script: str, output: IO[bytes]) -> "subprocess.Popen[bytes]":
        """The output is a file, since a daemon would keep a pipe open."""
        return subprocess.Popen(
            ["bash", "-euo", "pipefail", "-c", script],
            cwd=self.folder,
            env=self.variables,
            user=self.account.pw_uid,
            group=self.account.pw_gid,
            extra_groups=[],
            start_new_session=True,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )

    def _finish(self, script: str, succeeds: bool) -> str:
        with TemporaryFile() as output:
            status = self._start(script, output).wait(PATIENCE)
            text = _read(output)
        if (status == 0) != succeeds:
            raise AssertionError(f"status {status} from:\n{script}\nwhich said:\n{text}")
        return text

    def run(self, *scripts: str) -> str:
        return self._finish("\n".join(scripts), succeeds=True)

    def fail(self, *scripts: str) -> str:
        return self._finish("\n".join(scripts), succeeds=False)

    @contextmanager
    def serving(self, script: str, port: int) -> Iterator[int]:
        """Runs a server that stays in the foreground, and gives the shell's pid."""
        with TemporaryFile() as output, self._start(script, output) as server:
            try:
                wait_until(lambda: server.poll() is not None or is_listening(port))
                if server.returncode is not None:
                    raise AssertionError(f"status {server.returncode} from:\n{script}")
                yield server.pid
            finally:
                if server.poll() is None:
                    os.killpg(server.pid, signal.SIGKILL)
                    wait_until(lambda: not is_listening(port))
                print(_read(output)[-4000:])
