# SPDX-License-Identifier: GPL-2.0-or-later
"""zia recover, where there is no module."""

import os
import pty
import random
import resource
import shutil
import subprocess
from pathlib import Path

import pytest

from builder import BLOCK, Key, KeySet, b64
from support.trees import contents, everything, flip, garble, overwrite, relink
from zia_command import (
    BAD_INPUT,
    CONFLICT,
    DAMAGE,
    NOT_FOUND,
    NOT_READY,
    SYSTEM,
    USAGE,
    ZIA,
    attempt,
    fails,
    findings,
    how,
    zia,
)

pytestmark = pytest.mark.host


def recover(status, sample, out):
    return findings(status, "recover", sample.lower, out, *sample.keys)


def stray(path):
    return f"zia-lost.{path.name[:22]}"


def test_it_decrypts_a_tree_and_leaves_it_as_it_was(sample, out):
    before = everything(sample.lower)
    assert zia("recover", sample.lower, out, *sample.keys) == "6 objects recovered\n"
    assert contents(out) == sample.plain
    assert everything(sample.lower) == before


def test_every_size_and_length_of_name(sample, out):
    sizes = [1, 15, 16, 17, 4080, 4081, 4095, 4096, 4097, 64 * BLOCK, 64 * BLOCK + 1, 130 * BLOCK]
    added = {f"size {size}": os.urandom(size) for size in sizes}
    added |= {"n" * length: b"x" for length in (1, 15, 16, 17, 160, 161, 176, 240, 241, 254)}
    added |= dict.fromkeys(("�\n\x1b", ".zia", ".zia-key", "-", "..."), b"y")
    for name, data in added.items():
        sample.root.file(name, data)
    assert recover(0, sample, out) == []
    assert contents(out) == sample.plain | added


def test_holes_stay_holes(sample, out):
    overwrite(sample.file, BLOCK, bytes(BLOCK))
    overwrite(sample.file, 3 * BLOCK - 32, bytes(32))
    os.truncate(sample.file, 3 * BLOCK)
    os.truncate(sample.file, BLOCK + 2**36)
    assert recover(0, sample, out) == []
    st = (out / "docs/file").stat()
    assert (st.st_size, st.st_blocks < 64) == (2**36, True)
    with (out / "docs/file").open("rb") as file:
        assert file.read(3 * BLOCK) == bytes(BLOCK) + sample.data[BLOCK:-37] + bytes(32 + BLOCK)


@pytest.mark.parametrize("length", [BLOCK, BLOCK + 1, BLOCK + 15])
def test_a_header_alone_is_an_empty_file(sample, out, length):
    os.truncate(sample.file, length)
    assert recover(0, sample, out) == []
    assert (out / "docs/file").read_bytes() == b""


def test_it_keeps_modes_times_and_links(sample, out):
    os.link(sample.file, sample.root.entry("twin"))
    os.mkfifo(sample.root.entry("pipe"), 0o640)
    sample.file.chmod(0o4450)
    for path in sample.file, sample.link, sample.docs.path, sample.lower:
        os.utime(path, ns=(5, 1_234_567_891), follow_symlinks=False)
    sample.docs.path.chmod(0o550)
    assert recover(0, sample, out) == []
    found = everything(out)
    modes = [found[name]["mode"] for name in ("docs", "docs/file", "pipe")]
    assert modes == ["dr-xr-x---", "-r-Sr-x---", "prw-r-----"]
    assert {found[name]["mtime"] for name in (".", "docs", "twin", "docs/link")} == {1_234_567_891}
    assert (found["twin"]["same as"], (out / "twin").stat().st_nlink) == ("docs/file", 2)


def test_a_deep_tree(sample, out):
    folder = sample.root
    for _ in range(60):
        folder = folder.folder("d")
    folder.file("bottom", b"here")
    assert recover(0, sample, out) == []
    assert (out / ("d/" * 60) / "bottom").read_bytes() == b"here"


@pytest.mark.full
def test_what_lies_deeper_than_4096_directories_is_reported(sample, out, monkeypatch):
    folder = sample.root
    try:
        for _ in range(4097):
            folder = folder.folder("d")
            monkeypatch.chdir(folder.path)
            folder.path = Path()
        monkeypatch.undo()
        (finding,) = recover(NOT_READY, sample, out)
        assert finding.endswith("/d: it lies too deep; give it as LOWER by itself")
        assert finding.count("/d") == 4096
    finally:
        subprocess.run(["rm", "-rf", sample.lower, out], check=True)


def test_a_directory_or_a_file_alone_needs_no_store(sample, out, tmp_path):
    shutil.rmtree(sample.store)
    zia("recover", sample.docs.path, out, *sample.keys)
    assert contents(out) == {"file": sample.data, "link": "file"}
    shutil.copy(sample.file, tmp_path / "stray")
    zia("recover", tmp_path / "stray", tmp_path / "one", *sample.keys)
    assert (tmp_path / "one").read_bytes() == sample.data
    fails(CONFLICT, "exists", "recover", tmp_path / "stray", tmp_path / "one", *sample.keys)


def test_a_half_finished_rekey(sample, out):
    sample.interrupt_rekey()
    assert recover(0, sample, out) == []
    assert contents(out) == sample.plain


def test_a_part_of_a_half_rekeyed_tree_finds_its_redo_file(sample, out, tmp_path):
    sample.interrupt_rekey()
    zia("recover", sample.docs.path, out, *sample.keys)
    assert (out / "file").read_bytes() == sample.data
    zia("recover", sample.file, tmp_path / "one", *sample.keys)
    assert (tmp_path / "one").read_bytes() == sample.data


def test_a_damaged_redo_file_is_not_taken_for_the_contents(sample, out):
    os.truncate(sample.interrupt_rekey(), 100)
    assert recover(DAMAGE, sample, out) == ["damaged: docs/file: its redo file is damaged"]


def test_a_granted_directory_needs_its_own_key(sample, out, tmp_path):
    other = sample.other_set()
    sample.root.folder("team", other).file("plan", b"shared")
    sample.root.grant("team", other)
    assert recover(0, sample, out) == []
    assert (out / "team/plan").read_bytes() == b"shared"

    del sample.keys[2:]
    (line,) = recover(NOT_READY, sample, tmp_path / "part")
    assert line.startswith("skipped: team: no key that was given opens its KEK set")
    assert contents(tmp_path / "part") == sample.plain | {"team": None}


def test_the_wrong_key_recovers_nothing(sample, out, tmp_path):
    sample.keys[1] = KeySet(tmp_path / "wrong").backup
    (line,) = recover(NOT_READY, sample, out)
    assert line.startswith("skipped: .: no key")
    assert contents(out) == {}


@pytest.mark.parametrize("offset", [0, 2, 10, 50, 70])
def test_it_goes_on_past_a_damaged_header(sample, out, offset):
    flip(sample.file, offset)
    (line,) = recover(DAMAGE, sample, out)
    assert line.startswith("damaged: docs/file: its header ")
    del sample.plain["docs/file"]
    assert contents(out) == sample.plain


def test_it_goes_on_past_a_damaged_symlink(sample, out):
    garble(sample.link, 90)
    assert recover(DAMAGE, sample, out) == ["damaged: docs/link: its target is damaged"]
    del sample.plain["docs/link"]
    assert contents(out) == sample.plain


def test_a_lost_keyfile_and_a_lost_store_lose_nothing(sample, out):
    sample.docs.keyfile.unlink()
    shutil.rmtree(sample.store)
    assert recover(DAMAGE, sample, out) == ["damaged: docs: its keyfile is missing"]
    assert contents(out) == sample.plain


def test_what_has_lost_its_name_keeps_its_contents(sample, out):
    sample.sidecar.unlink()
    renamed = sample.file.rename(sample.docs.path / b64(bytes(32)))
    lines = recover(DAMAGE, sample, out)
    assert sum(line.startswith("damaged") for line in lines) == 2
    assert (out / stray(sample.long)).read_bytes() == b"long"
    assert (out / "docs" / stray(renamed)).read_bytes() == sample.data


@pytest.mark.parametrize(
    "pattern",
    ["{} (conflicted copy)", "{}.conflict-1", "._{}", "x", ".zia-new", f".zia-name.{'A' * 22}"],
)
def test_a_file_is_recovered_whatever_its_name_has_become(sample, out, pattern):
    renamed = sample.file.rename(sample.docs.path / pattern.format(sample.file.name))
    damaged, saved = recover(DAMAGE, sample, out)
    assert "renamed or moved" in damaged
    assert saved.endswith(f"it is saved as {stray(renamed)}")
    sample.plain[f"docs/{stray(renamed)}"] = sample.plain.pop("docs/file")
    assert contents(out) == sample.plain


def test_every_copy_of_a_file_is_recovered(sample, out):
    for number in range(3):
        copy = Path(f"{sample.file} (copy {number})")
        copy.write_bytes(sample.docs.key.file(b"%d" % number))
    recover(DAMAGE, sample, out)
    names = (f"docs/{stray(sample.file)}{end}" for end in ("", ".2", ".3"))
    assert contents(out) == sample.plain | dict(zip(names, (b"0", b"1", b"2"), strict=True))


@pytest.mark.parametrize("keyfile_too", [False, True])
def test_a_renamed_directory_keeps_the_names_in_it(sample, out, keyfile_too):
    if keyfile_too:
        sample.docs.keyfile.rename(f"{sample.docs.keyfile} (1)")
    renamed = sample.docs.path.rename(f"{sample.docs.path} (1)")
    recover(DAMAGE, sample, out)
    assert contents(out / stray(renamed)) == {"file": sample.data, "link": "file"}


@pytest.mark.parametrize("place", ["conflicts/2", "lost+found", ".zia", f".zia-lost.{'A' * 22}"])
def test_a_file_is_found_wherever_it_was_moved(sample, out, place):
    (sample.lower / place).mkdir(parents=True, exist_ok=True)
    (sample.lower / place / "notes").write_text("foreign")
    sample.file.rename(sample.lower / place / "#12")
    recover(DAMAGE, sample, out)
    values = contents(out).values()
    assert (sample.data in values, b"foreign" in values) == (True, False)


def test_a_directory_of_nameless_files_is_recovered(sample, out, tmp_path):
    (tmp_path / "found").mkdir()
    sample.file.rename(tmp_path / "found/#12")
    findings(DAMAGE, "recover", tmp_path / "found", out, *sample.keys)
    assert contents(out) == {"zia-lost.#12": sample.data}


def test_a_file_without_its_redo_file_does_not_pass_for_sound(sample, out):
    old = sample.file.read_bytes()
    sample.interrupt_rekey().unlink()
    overwrite(sample.file, 76, old[76:BLOCK])
    (line,) = recover(DAMAGE, sample, out)
    assert line.startswith("damaged: docs/file: a rekey left its contents in a redo file")
    before = everything(sample.lower)
    assert line in findings(DAMAGE, "fsck --repair", sample.lower, *sample.keys)
    assert everything(sample.lower) == before


def test_what_a_crash_left_is_empty_and_no_damage(sample, out):
    os.truncate(sample.file, 100)
    sample.root.entry("new").mkdir()
    assert [line.split(":")[0] for line in recover(0, sample, out)] == ["note", "note"]
    assert contents(out) == sample.plain | {"docs/file": b"", "new": None}


def test_what_was_planted_does_not_get_its_name(sample, out):
    other = sample.other_set()
    script = sample.root.file(".profile", b"planted", Key(other))
    folder = sample.root.folder(".ssh", other)
    folder.file("authorized_keys", b"planted")
    assert sum("may have planted" in line for line in recover(DAMAGE, sample, out)) == 2
    assert contents(out) == sample.plain | {
        stray(script): b"planted",
        stray(folder.path): None,
        f"{stray(folder.path)}/authorized_keys": b"planted",
    }


def test_nothing_is_written_outside_the_target(sample, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    for name in "..", ".", "../escaped", f"{outside}/escaped", "a\0b":
        sample.root.file(name, b"escaped")
    # Twice one name, as only a rekey's two keys allow: a symlink, and a directory or a file.
    for number in range(8):
        sample.root.symlink(f"twice{number}", str(outside))
    sample.root.begin_rekey(sample.set)
    for number in range(8):
        sample.root.folder(f"twice{number}").file("escaped", b"escaped")
    before = set(tmp_path.iterdir())
    recover(DAMAGE, sample, tmp_path / "out")
    assert set(tmp_path.iterdir()) == before | {tmp_path / "out"}
    assert contents(outside) == {}
    assert list(contents(tmp_path / "out").values()).count(b"escaped") == 13


def test_foreign_entries_are_named_and_left_out(sample, out):
    (sample.lower / "notes\x1b[2J.txt").write_text("plain")
    os.mkfifo(sample.lower / b64(bytes(32)))
    text = zia("recover", sample.lower, out, *sample.keys)
    assert "note: notes\\x1b[2J.txt: it is no part of the volume" in text
    assert contents(out) == sample.plain


def test_the_target_must_be_new_and_elsewhere(sample, out):
    fails(USAGE, "is in the lower tree", "recover", sample.lower, sample.lower / "x", *sample.keys)
    assert not (sample.lower / "x").exists()
    fails(NOT_FOUND, "cannot make", "recover", sample.lower, out / "a/b", *sample.keys)
    out.mkdir()
    zia("recover", sample.lower, out, *sample.keys)
    fails(CONFLICT, "is not empty", "recover", sample.lower, out, *sample.keys)


@pytest.mark.parametrize("end", ["", "/", "//"])
def test_the_target_may_not_be_a_symlink(sample, out, tmp_path, end):
    real = tmp_path / "real"
    real.mkdir()
    out.symlink_to(real)
    before = everything(real)
    fails(CONFLICT, "is a symlink", "recover", sample.lower, f"{out}{end}", *sample.keys)
    assert everything(real) == before
    zia("recover", sample.lower, f"{real}{end}", *sample.keys)
    assert contents(real) == sample.plain


def test_a_lone_file_is_named_only_to_make_it(sample, out, tmp_path):
    """Whoever can write to its directory may put something else under that name."""
    sample.file.chmod(0o640)
    os.utime(sample.file, ns=(5, 1_234_567_891))
    trace = ["strace", "-o", tmp_path / "trace", "-e", "trace=%file"]
    subprocess.run([*trace, ZIA, "recover", sample.file, out, *sample.keys], check=True, **how())
    calls = (tmp_path / "trace").read_text().splitlines()
    assert "O_EXCL" in [call for call in calls if f'"{out.name}"' in call][-1]
    assert (out.stat().st_mode & 0o7777, out.stat().st_mtime_ns) == (0o640, 1_234_567_891)


def test_the_source_must_be_a_volume_of_a_known_version(sample, out, tmp_path):
    fails(NOT_FOUND, "cannot open", "recover", tmp_path / "none", out, *sample.keys)
    fails(BAD_INPUT, "is not a lower tree", "recover", tmp_path, out, *sample.keys)
    fails(BAD_INPUT, "is not a lower tree", "recover", sample.set.backup, out, *sample.keys)
    relink(sample.root.keyfile, b64(b"\3" + sample.root.key.ref[1:]))
    fails(BAD_INPUT, "format version 3; use a newer", "recover", sample.lower, out, *sample.keys)
    assert not out.exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_backup_file_may_have_been_through_an_editor(sample, out, encoding):
    text = sample.set.backup.read_text().strip().replace("\n", " \r\n").replace("key ", "key\t")
    sample.set.backup.write_bytes(text.encode(encoding))
    assert recover(0, sample, out) == []


def test_bad_key_files_are_refused(sample, out):
    good, backup = sample.set.backup.read_text(), sample.set.backup
    for text, cause in [
        ("", "is not a file from"),
        (good.replace("key 1\n", "key 2\n"), "newer format"),
        (good[:-2], "is damaged"),
        (good + "more", "is damaged"),
    ]:
        backup.write_text(text)
        fails(BAD_INPUT, cause, "recover", sample.lower, out, *sample.keys)
    fails(NOT_FOUND, "cannot open", "recover", sample.lower, out, "--backups", out)
    fails(NOT_FOUND, "there is no escrow", "recover", sample.lower, out, "--escrow", out)


def test_a_file_that_cannot_be_written_is_reported(sample, out):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (BLOCK, BLOCK))

    lines = findings(SYSTEM, "recover", sample.lower, out, *sample.keys, preexec_fn=limit)
    assert lines == ["failed: docs/file: cannot make it: File too large"]
    assert (out / sample.LONG).read_bytes() == b"long"


def test_a_long_job_shows_progress_on_a_terminal(sample, out, tmp_path):
    delay = ["strace", "-o", tmp_path / "trace", "-e", "inject=mkdirat:delay_exit=300000"]
    main, terminal = pty.openpty()
    command = [*delay, ZIA, "recover", sample.lower, out, *sample.keys]
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=terminal, check=True, **how())
    shown = os.read(main, 4096)
    assert b"zia: recovered " in shown
    assert shown.endswith(b" MiB\r\x1b[K")


@pytest.mark.parametrize("seed", range(4))
def test_random_damage_ends_neither_command_early(sample, tmp_path, seed):
    sample.interrupt_rekey()
    chance = random.Random(seed)
    for round_ in range(12):
        lower = shutil.copytree(sample.lower, tmp_path / f"lower{round_}", symlinks=True)
        paths = [lower / name for name, value in contents(lower).items() if value is not None]
        for path in chance.sample([path for path in paths if path != lower / ".zia-key"], 3):
            old = os.readlink(path).encode() if path.is_symlink() else path.read_bytes()
            new = old[: chance.randrange(min(len(old), 700) + 1)]
            new += chance.choice([b"", b"A" * 40, old[len(new) + 1 :]])
            path.unlink()
            if b"\0" not in new and 0 < len(new) < 1000 and chance.random() < 0.8:
                os.symlink(new, path)
            else:
                path.write_bytes(new)
        for words in ("recover", lower, tmp_path / f"out{round_}"), ("fsck --repair", lower):
            done = attempt(*words, *sample.keys)
            assert done.returncode in (0, DAMAGE), done.stdout + done.stderr
            assert " objects " in done.stdout.splitlines()[-1]
