# SPDX-License-Identifier: GPL-2.0-or-later
"""Programs that are hard on a file system."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from support.paths import ROOT
from support.shell import Shell

pytestmark = pytest.mark.guest

WRITER = """
import sqlite3, sys
db = sqlite3.connect(sys.argv[1], timeout=600, isolation_level=None)
for row in range(40):
    db.execute("INSERT INTO t VALUES (?, randomblob(3000))", (row,))
"""


@pytest.mark.full
def test_git(volume, here):
    shell = Shell(here, GIT_CONFIG_GLOBAL="/dev/null", EMAIL="test@example.org")
    shell.run(
        f"git init -q work && cp -r {ROOT}/ncr/ops work",
        "cd work",
        "git add .",
        "git commit -qm one",
        "git gc -q",
        "git clone -q . ../clone",
    )
    volume.remount()
    assert shell.run("cd clone", "git fsck --strict", "git status --short") == ""
    shell.run(f"diff -r {ROOT}/ncr/ops clone/ops")


def test_sqlite_in_wal_mode(volume, here):
    path = here / "db"
    with closing(sqlite3.connect(path, timeout=600)) as db:
        assert db.execute("PRAGMA journal_mode=WAL").fetchone() == ("wal",)
        db.execute("CREATE TABLE t (n, data)")
        writers = [subprocess.Popen([sys.executable, "-ISc", WRITER, path]) for _ in range(2)]
        assert [writer.wait() for writer in writers] == [0, 0]
        assert db.execute("SELECT count(*) FROM t").fetchone() == (80,)
    volume.remount()
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        assert db.execute("SELECT sum(n) FROM t").fetchone() == (2 * sum(range(40)),)


@pytest.mark.full
def test_rsync_and_tar(volume, here, tmp_path):
    shell = Shell(here, FROM=str(tmp_path))
    shell.run(
        f"cp -r {ROOT}/ncr/ops $FROM",
        "ln $FROM/ops/gcm.c $FROM/hard",
        "ln -s ops $FROM/soft",
        "truncate -s 1M $FROM/sparse",
        "tar -C $FROM -cSf all.tar --format=pax .",
        "mkdir untarred",
        "tar -C untarred -xf all.tar",
        "rsync -aHS $FROM/ synced",
    )
    volume.remount()
    for copy in ("synced", "untarred"):
        assert shell.run(f"rsync -aHcni --delete $FROM/ {copy}") == ""
    (here / "synced/hard").write_text("the control")
    assert "hard" in shell.run("rsync -aHcni --delete $FROM/ synced")


@pytest.mark.full
def test_a_compiler(here):
    (here / "main.c").write_text("int answer(void); int main(void) { return answer(); }")
    (here / "answer.c").write_text("int answer(void) { return 42; }")
    Shell(here, TMPDIR=str(here)).run(
        "gcc -shared -o libanswer.so answer.c", "gcc -o main main.c ./libanswer.so"
    )
    assert subprocess.run(["./main"], cwd=here, check=False).returncode == 42
