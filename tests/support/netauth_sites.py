# SPDX-License-Identifier: GPL-2.0-or-later
"""The two hosts that tests/vm/netauth-up makes, and the tool as the build machine can run it."""

import base64
import ctypes
import hashlib
import json
import os
import pwd
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from support.paths import BUILD, ROOT
from support.shell import PATIENCE, wait_until

STATE = Path("/run/netauth-up")
LISTENER = "netauth-up"
PORTABLE = BUILD / "userspace/netauth/portable/netauth"
SERVER = "10.77.0.1"
BAD_RECORD, USAGE, NOT_FOUND, CONFLICT, REFUSED, BAD_INPUT, NOT_READY, SYSTEM = range(1, 9)

Word = str | int | Path


def built(*words: Word, given: bytes = b"", portable: bool = False) -> tuple[int, str, str]:
    """The status and both outputs of the tool in the build folder."""
    done = subprocess.run(
        [PORTABLE if portable else BUILD / "userspace/netauth/netauth", *map(str, words)],
        input=given,
        capture_output=True,
        env={"LD_LIBRARY_PATH": str(BUILD / "lib")},
        check=False,
    )
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def up(*command: str) -> None:
    subprocess.run([ROOT / "tests/vm/netauth-up", *command], check=True)


def uid(user: str) -> int:
    return pwd.getpwnam(user).pw_uid


def processes(user: str) -> set[int]:
    """Those that are alive."""
    found = set()
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            status = (folder / "status").read_text()
            if f"\nUid:\t{uid(user)}\t" in status and "\nState:\tZ" not in status:
                found.add(int(folder.name))
    return found


def is_alive(pid: int) -> bool:
    with suppress(OSError):
        return "\nState:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    return False


def _enter(namespace: str) -> None:
    with open(namespace, "rb") as file:
        if ctypes.CDLL(None).setns(file.fileno(), 0):
            raise OSError(f"cannot enter {namespace}")


class Site:
    """A network namespace."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.folder = STATE / name
        self.policy = self.folder / "policy"

    @contextmanager
    def inside(self) -> Iterator[None]:
        _enter(f"/run/netns/{self.name}")
        try:
            yield
        finally:
            _enter("/proc/1/ns/net")

    def start(self, *words: Word, user: str = "root") -> "subprocess.Popen[bytes]":
        account = pwd.getpwnam(user)
        identity: dict[str, Any] = {
            "user": account.pw_uid,
            "group": account.pw_gid,
            "extra_groups": account.pw_uid and os.getgrouplist(user, account.pw_gid),
        }
        with self.inside():
            return subprocess.Popen(
                [str(word) for word in words],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd="/",
                **(identity if account.pw_uid else {}),
            )

    def run(self, *words: Word, user: str = "root", given: str = "", status: int = 0) -> str:
        """Standard output, followed by standard error if the command is meant to fail."""
        process = self.start(*words, user=user)
        out, errors = process.communicate(given.encode(), PATIENCE)
        if process.returncode != status:
            raise AssertionError(f"{words}: status {process.returncode}: {out!r} {errors!r}")
        return (out + errors if status else out).decode()

    def netauth(self, *words: Word, user: str = "root", given: str = "", status: int = 0) -> str:
        return self.run("netauth", *words, user=user, given=given, status=status)

    def json(self, *words: Word) -> Any:
        return json.loads(self.netauth(*words, "--json"))

    def ask(self, user: str, script: str, port: Word = 7000, status: int = 0) -> str:
        """Has the served shell run a script."""
        return self.netauth("connect", SERVER, port, user=user, given=script, status=status)

    def load(self, text: str) -> None:
        self.policy.write_text(text)
        self.netauth("load")

    @contextmanager
    def loaded(self, text: str) -> Iterator[None]:
        before = self.policy.read_text()
        try:
            self.load(text)
            yield
        finally:
            self.load(before)

    @contextmanager
    def background(self, *words: Word, user: str = "root") -> Iterator[int]:
        pid = int(self.netauth(words[0], "--background", *words[1:], user=user))
        try:
            yield pid
        finally:
            os.kill(pid, 9)
            wait_until(lambda: not is_alive(pid))


class LoneHost(Site):
    """One with no tunnel and no watcher, which a test may reboot."""

    def write_enrolled(self, *users: str) -> None:
        """Each is a local user's name, or else all that follows the line's keyword."""
        lines = ["version 1"]
        for user in users:
            key = base64.b64encode(hashlib.sha256(user.encode()).digest()).decode()
            lines.append(f"user {user}" if " " in user else f"user {user} {uid(user)} {key}")
        (self.folder / "enrolled").write_text("\n".join(lines) + "\n")

    def reboot(self, *options: str, status: int = 0) -> str:
        """The kernel forgets the policy, and it is loaded again. Returns the complaints."""
        self.netauth("unload")
        process = self.start("netauth", "load", "--no-watch", "--config", self.folder, *options)
        errors = process.communicate(timeout=PATIENCE)[1].decode()
        if process.returncode != status:
            raise AssertionError(f"status {process.returncode}: {errors}")
        return errors


class Session:
    """An open connection to the served shell."""

    def __init__(self, site: Site, user: str, port: int = 7000) -> None:
        self.process = site.start("netauth", "connect", SERVER, port, user=user)
        self.shell = int(self.ask("echo $$"))

    def ask(self, line: str) -> str:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(line.encode() + b"\n")
        self.process.stdin.flush()
        return self.process.stdout.readline().decode().strip()

    def is_served(self) -> bool:
        return self.ask("echo here") == "here"

    def end(self) -> int:
        self.process.communicate(timeout=PATIENCE)
        return self.process.returncode

    def await_cut(self) -> None:
        """Its input stays open, so only the other end can make it finish."""
        self.process.wait(PATIENCE)
        self.end()
        wait_until(lambda: not is_alive(self.shell))
