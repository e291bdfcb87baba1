# SPDX-License-Identifier: GPL-2.0-or-later
"""zia backup, and the other commands on a tree whose lower paths pass PATH_MAX."""

import fcntl
import mmap
import os
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from builder import BLOCK
from support.shell import wait_until
from support.trees import contents, everything
from support.zia import Volume, local_key, lower_file_system, run
from zia_command import BAD_INPUT, CONFLICT, SYSTEM, USAGE, ZIA, attempt, fails, findings, how, zia


@contextmanager
def root_of(lower):
    fd = os.open(lower, os.O_RDONLY)
    try:
        yield fd
    finally:
        os.close(fd)


@pytest.mark.host
def test_the_copy_is_the_same_tree(sample, out):
    sample.interrupt_rekey()
    os.link(sample.file, sample.root.entry("twin"))
    os.link(sample.link, sample.root.entry("other link"), follow_symlinks=False)
    os.mkfifo(sample.root.entry("pipe"), 0o640)
    os.truncate(sample.long, BLOCK + 2**22)
    (sample.lower / "foreign").write_text("kept")
    sample.file.chmod(0o4450)
    sample.docs.path.chmod(0o550)
    before = everything(sample.lower)
    assert zia("backup", sample.lower, out) == f"{len(before)} objects copied\n"
    assert everything(out) == everything(sample.lower) == before
    assert (out / sample.long.name).stat().st_blocks < 64


@pytest.mark.host
def test_it_copies_only_a_volume_and_overwrites_nothing(sample, out):
    fails(BAD_INPUT, "is not the root of a lower tree", "backup", sample.docs.path, out)
    fails(USAGE, "is in the lower tree", "backup", sample.lower, sample.lower / "copy")
    assert not out.exists()
    zia("backup", sample.lower, out)
    fails(CONFLICT, "is not empty", "backup", out, sample.lower)


@pytest.mark.host
def test_it_waits_for_a_step_of_a_rekey(sample, out):
    command = [ZIA, "backup", sample.lower, out]
    with root_of(sample.lower) as root:
        fcntl.flock(root, fcntl.LOCK_SH)
        with subprocess.Popen(command, stderr=subprocess.PIPE, **how()) as job:
            assert b"waiting for" in job.stderr.readline()
            assert not out.exists()
            fcntl.flock(root, fcntl.LOCK_UN)
    assert (job.returncode, everything(out)) == (0, everything(sample.lower))


@pytest.mark.host
def test_a_file_that_is_written_anew_meanwhile_is_copied_again(sample, out, tmp_path):
    sample.file.write_bytes(sample.docs.key.file(bytes(100 * BLOCK)))
    copy = out / sample.file.relative_to(sample.lower)
    trace = tmp_path / "trace"
    pause = ["strace", "-o", trace, "-P", copy, "-e", "inject=write:signal=STOP:when=1"]
    with subprocess.Popen([*pause, ZIA, "backup", sample.lower, out], **how()) as tracer:
        wait_until(lambda: trace.exists() and "stopped by SIGSTOP" in trace.read_text())
        sample.file.write_bytes(sample.docs.key.file(bytes(90 * BLOCK)))
        child = Path(f"/proc/{tracer.pid}/task/{tracer.pid}/children").read_text()
        os.kill(int(child), signal.SIGCONT)
    assert (tracer.returncode, contents(out)) == (0, contents(sample.lower))


@pytest.mark.guest
@pytest.mark.full
def test_every_copy_that_is_taken_during_a_rekey_is_whole(volume, folder):
    new = local_key("next")
    for number in range(60):
        (volume.path / str(number % 6)).mkdir(exist_ok=True)
        (volume.path / f"{number % 6}/{number}").write_bytes(os.urandom(200_000))
    before, notes = everything(volume.path), []
    with subprocess.Popen([ZIA, "rekey", volume.path, "--key", new.name], **how()) as job:
        while job.poll() is None:
            zia("backup", volume.lower, "copy")
            with root_of(volume.lower) as root:
                # The rekey waits for the check too, so that it is caught often.
                fcntl.flock(root, fcntl.LOCK_EX)
                keys = ["--backups", f"{volume.key.backup},{new.backup}"]
                notes += findings(0, "fsck copy", *keys)
                zia("recover copy out", *keys)
                assert everything(folder / "out") == before
                run("rm", "-r", "copy", "out")
    assert job.returncode == 0
    assert any("rekey is unfinished" in note for note in notes)


@pytest.mark.guest
def test_a_copy_that_was_cut_short_does_not_mount(volume):
    (volume.path / "file").write_bytes(bytes(2 << 20))
    with lower_file_system("tmpfs", 1) as small:
        done = attempt("backup", volume.lower, small / "copy")
        assert (done.returncode, "the target is incomplete" in done.stderr) == (SYSTEM, True)
        done = attempt("mount", small / "copy", small, "--key", volume.key.name)
        assert "keyfile" in done.stderr


@pytest.mark.guest
def test_it_has_what_was_written_through_a_mapping(volume, folder):
    (volume.path / "file").write_bytes(b"old")
    with (volume.path / "file").open("r+b") as file, mmap.mmap(file.fileno(), 0) as mapping:
        mapping[:] = b"new"
        zia("backup", volume.lower, "copy")
    zia("recover copy out --backups", volume.key.backup)
    assert contents(folder / "out") == {"file": b"new"}


@pytest.mark.guest
def test_a_tree_100_levels_deep_is_rekeyed_copied_checked_and_recovered(folder):
    old, new = Volume(folder / "lower", folder / "plain", local_key()), local_key("next")
    old.init()
    old.mount()
    bottom = old.path / ("d/" * 100)
    bottom.mkdir(parents=True)
    (bottom / "file").write_text("deep")
    os.setxattr(bottom / "file", "user.note", b"note")
    os.link(bottom / "file", bottom / "twin")
    (bottom / "link").symlink_to("file")
    before = everything(old.path)

    zia("rekey", old.path, "--key", new.name)
    assert findings(0, "fsck", old.path) == []
    assert findings(0, "backup lower copy") == findings(0, "backup copy restored") == []
    assert findings(0, "fsck copy --backups", new.backup) == []
    assert findings(0, "recover copy out --backups", new.backup) == []
    assert everything(folder / "out") == before
    run("umount", old.path)
    restored = Volume(folder / "restored", folder / "again", new)
    restored.mount()
    assert everything(restored.path) == before
