# SPDX-License-Identifier: GPL-2.0-or-later
import json
import pwd
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from support.shell import PATIENCE, Shell, wait_until
from support.zia import run
from support.zia_token import Site


def is_waiting(pid: int | str) -> bool:
    """Whether the process, or one that it has started, sleeps until a token is back."""
    try:
        task = Path(f"/proc/{pid}/task/{pid}")
        started = (task / "children").read_text().split()
        return "zia_gate" in (task / "wchan").read_text() or any(map(is_waiting, started))
    except (FileNotFoundError, ProcessLookupError):
        return False


class Laptop:
    def __init__(self, site: Site, disk: Path) -> None:
        self.site, self.disk, self.home = site, disk, Path("/")
        self.token = site.add_token("alice")
        self.uid = pwd.getpwnam("alice").pw_uid
        self.code_file = site.domain.code_file

    def move_to(self, home: Path) -> Path:
        home.mkdir()
        shutil.chown(home, "alice", "alice")
        run("usermod", "--home", home, "alice")
        self.home = home
        return home

    def alice(self, script: str, before: str = "") -> str:
        """BEFORE is root's."""
        if before:
            self.root(before)
        return Shell(self.home, "alice").run(script)

    def root(self, script: str) -> str:
        return Shell(self.home).run(script)

    def lock(self) -> None:
        self.site.ncr.call("token_lock", owner=self.uid)

    def unlock(self) -> None:
        self.site.ncr.call("token_unlock", owner=self.uid)
        self.site.come_back(self.token)

    def tokens(self) -> Any:
        return json.loads(run("zia", "status", "--json"))["tokens"]

    @contextmanager
    def waiting(self, script: str) -> Iterator["subprocess.Popen[bytes]"]:
        """Alice's script, which must wait. It must have ended well when the block has."""
        with subprocess.Popen(["bash", "-ec", script], user="alice", group="alice", cwd="/") as job:
            try:
                wait_until(lambda: is_waiting(job.pid) or job.poll() is not None)
                assert job.returncode is None
                yield job
                assert job.wait(PATIENCE) == 0
            finally:
                job.kill()
