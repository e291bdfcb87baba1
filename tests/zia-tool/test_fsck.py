# SPDX-License-Identifier: GPL-2.0-or-later
"""zia fsck on lower trees, where there is no module."""

import os
import re
import shutil

import pytest

from builder import BLOCK, Key, KeySet, b64
from support.trees import contents, everything, flip, garble, overwrite, relink
from zia_command import BAD_INPUT, DAMAGE, NOT_FOUND, NOT_READY, attempt, fails, findings, zia

pytestmark = pytest.mark.host


def fsck(status, sample, *words):
    return findings(status, "fsck", sample.lower, *words)


def kinds(lines):
    return {line.split(":")[0] for line in lines}


def test_a_sound_volume_is_clean(sample):
    assert zia("fsck", sample.lower) == "6 objects checked without keys\n"
    assert zia("fsck", sample.lower, *sample.keys) == "6 objects checked\n"


def unwritten_header(sample):
    sample.root.entry("new").write_bytes(bytes(3 * BLOCK))
    sample.plain["new"] = b""


def torn_header(sample):
    os.truncate(sample.root.file("new", b"never synced"), 512)
    sample.plain["new"] = b""


def directory_without_keyfile(sample):
    sample.docs.entry("new").mkdir()
    sample.plain["docs/new"] = None


def descriptor(sample):
    return sample.store / sample.set.name


REPAIRABLE = {
    "unwritten header": unwritten_header,
    "torn header": torn_header,
    "directory without a keyfile": directory_without_keyfile,
    "draft": lambda s: (s.docs.path / ".zia-new").symlink_to("x"),
    "draft in the store": lambda s: (s.store / "new").write_bytes(b"NCRK"),
    "sidecar alone": lambda s: s.root.entry("x" * 200),
    "missing descriptor": lambda s: descriptor(s).unlink(),
    "damaged descriptor": lambda s: flip(descriptor(s), 40),
    "lost store": lambda s: shutil.rmtree(s.store),
    "descriptor in a header": lambda s: flip(s.file, 100),
}
REPAIRABLE_WITH_KEYS = {
    "redo file that never took effect": lambda s: (s.store / f"redo.{b64(bytes(16))}").touch(),
    "grant alone": lambda s: s.root.grant("gone", s.set),
    "missing keyfile": lambda s: s.docs.keyfile.unlink(),
    "damaged keyfile": lambda s: garble(s.docs.keyfile),
    "damaged keyfile of the root": lambda s: garble(s.root.keyfile),
}


@pytest.mark.parametrize("fault", [*REPAIRABLE, *REPAIRABLE_WITH_KEYS])
def test_it_repairs_only_when_told_to(sample, out, fault):
    (REPAIRABLE | REPAIRABLE_WITH_KEYS)[fault](sample)
    keys = sample.keys if fault in REPAIRABLE_WITH_KEYS else []
    before = everything(sample.lower)
    assert kinds(fsck(DAMAGE, sample, *keys)) == {"repairable"}
    assert everything(sample.lower) == before

    assert kinds(fsck(0, sample, "--repair", *keys)) == {"repaired"}
    assert fsck(0, sample, *sample.keys) == []
    assert findings(0, "recover", sample.lower, out, *sample.keys) == []
    assert contents(out) == sample.plain
    for name, after in everything(sample.lower).items():
        assert ".zia" in name or after["mtime"] == before[name]["mtime"], name


def test_the_summary_says_how_to_repair(sample):
    torn_header(sample)
    assert attempt("fsck", sample.lower).stdout.endswith(
        "; 1 repairable; run 'zia fsck --repair' on the lower tree\n"
    )


def test_with_keys_a_directory_gets_a_key_of_its_own(sample):
    path = sample.root.entry("new")
    path.mkdir()
    fsck(0, sample, "--repair", *sample.keys)
    assert os.readlink(path / ".zia-key") != os.readlink(sample.root.keyfile)
    assert fsck(0, sample, *sample.keys) == []


def test_blocks_whose_header_was_lost_are_kept(sample):
    overwrite(sample.file, 0, bytes(BLOCK))
    sample.file.chmod(0o444)
    old = sample.file.read_bytes()
    (line,) = (line for line in fsck(0, sample, "--repair") if line.startswith("repaired"))
    (kept,) = (sample.lower / name for name in contents(sample.lower) if re.search("lost.*/", name))
    assert line.endswith(f"its ciphertext is kept in {kept.parent.name}")
    assert (kept.read_bytes(), sample.file.read_bytes()) == (old, b"")
    assert sample.file.stat().st_mode & 0o777 == 0o444
    assert kinds(fsck(0, sample)) == {"note"}


def lose_keyfile_for_good(sample):
    folder = sample.root.folder("moved into")
    folder.file("guest", b"born elsewhere", sample.root.key)
    folder.keyfile.unlink()


def forge_rekey(sample):
    sample.docs.begin_rekey(sample.other_set())
    garble(sample.docs.keyfile, 130)
    sample.docs.file("newer", b"x")


# What it says, and whether it needs the keys for that.
DAMAGES = {
    "header's version": (lambda s: overwrite(s.file, 0, b"\7"), "or needs a newer zia", False),
    "header's tag": (lambda s: flip(s.file, 2), "nowhere to be found", False),
    "header's key": (lambda s: flip(s.file, 10), "its header is damaged", True),
    "header's nonce": (lambda s: flip(s.file, 50), "its header is damaged", True),
    "plain symlink": (lambda s: relink(s.link, "/etc/passwd"), "its target is damaged", False),
    "symlink": (lambda s: garble(s.link, 90), "its target is damaged", True),
    "keyfile": (lose_keyfile_for_good, "its keyfile is missing", False),
    "second key": (forge_rekey, "its keyfile is damaged", True),
    "sidecar missing": (lambda s: s.sidecar.unlink(), "rest of its name is missing", False),
    "sidecar": (lambda s: garble(s.sidecar), "its name does not decrypt", True),
    "name": (lambda s: s.file.rename(s.docs.path / b64(bytes(32))), "does not decrypt", True),
    "renamed file": (lambda s: s.file.rename(f"{s.file} (1)"), "renamed or moved", False),
    "renamed long name": (lambda s: s.long.rename(f"{s.long} (1)"), "renamed or moved", False),
    "planted file": (lambda s: s.root.file("x", b"x", Key(s.other_set())), "planted", False),
    "planted directory": (lambda s: s.root.folder("x", s.other_set()), "planted", False),
    "redo file": (lambda s: flip(s.interrupt_rekey(), 10), "its redo file is damaged", False),
    "stranger": (lambda s: s.file.write_text("not zia's"), "it has no header", False),
    "file as a draft": (lambda s: (s.lower / ".zia-new").write_text("x"), "move it away", False),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_damage_is_reported_and_nothing_is_destroyed(sample, damage):
    cause, text, needs_keys = DAMAGES[damage]
    cause(sample)
    before = everything(sample.lower)
    keyless = fsck(0 if needs_keys else DAMAGE, sample, "--repair")
    assert any(text in line for line in keyless) != needs_keys
    (line,) = (x for x in fsck(DAMAGE, sample, "--repair", *sample.keys) if x[:4] != "note")
    assert line.startswith("damaged: ")
    assert text in line
    assert everything(sample.lower) == before


def test_a_grant_holds_for_one_name_and_one_set(sample):
    other = sample.other_set()
    team = sample.root.folder("team", other)
    grant = sample.root.grant("team", other)
    assert fsck(0, sample, "--repair") == fsck(0, sample, "--repair", *sample.keys) == []
    assert kinds(fsck(NOT_READY, sample, "--repair", *sample.keys[:2])) == {"skipped"}
    assert grant.is_symlink()
    team.path.rename(sample.root.entry("other"))
    assert "planted" in fsck(DAMAGE, sample, *sample.keys)[0]


def test_a_grant_stays_while_its_directory_is_damaged(sample):
    other = sample.other_set()
    garble(sample.root.folder("team", other).keyfile, 2)
    grant = sample.root.grant("team", other)
    assert kinds(fsck(DAMAGE, sample, "--repair", *sample.keys)) == {"damaged"}
    assert grant.is_symlink()


def test_an_unfinished_rekey_is_no_fault(sample):
    redo = sample.interrupt_rekey()
    assert fsck(0, sample, "--repair", *sample.keys) == [
        "note: .: its rekey is unfinished; run 'zia rekey' again",
        f"note: docs/file: a rekey left its contents in .zia/{redo.name}, until it is next opened",
    ]
    assert redo.exists()


@pytest.mark.parametrize("hide", [lambda f: flip(f, 50), lambda f: overwrite(f, 0, bytes(BLOCK))])
def test_a_redo_file_stays_while_its_file_is_damaged(sample, hide):
    redo = sample.interrupt_rekey()
    hide(sample.file)
    attempt("fsck --repair", sample.lower)
    assert redo.exists()


def test_a_redo_file_stays_while_its_file_may_be_in_a_foreign_directory(sample):
    redo = sample.interrupt_rekey()
    (sample.lower / "conflicts").mkdir()
    sample.file.rename(sample.lower / "conflicts/file")
    fsck(0, sample, "--repair", *sample.keys)
    assert redo.exists()


def test_foreign_entries_are_noted_and_left(sample):
    for name in "README", b64(bytes(32)), "docs.txt", ".zia/notes":
        (sample.lower / name).write_text("plain")
    (sample.lower / "lost+found").mkdir()
    before = everything(sample.lower)
    lines = fsck(0, sample, "--repair", *sample.keys)
    assert (len(lines), kinds(lines)) == (4, {"note"})
    assert everything(sample.lower) == before


def test_a_wrong_key_is_not_damage(sample, tmp_path):
    wrong = KeySet(tmp_path / "wrong").backup
    assert kinds(fsck(NOT_READY, sample, "--repair", "--backups", wrong)) == {"skipped"}


def test_it_takes_only_the_root_of_a_volume(sample, tmp_path):
    fails(NOT_FOUND, "cannot open", "fsck", tmp_path / "none")
    fails(BAD_INPUT, "is not a volume", "fsck", tmp_path)
    fails(BAD_INPUT, "is not a volume", "fsck", sample.file)
    fails(BAD_INPUT, "is inside a volume", "fsck", sample.docs.path)
    relink(sample.root.keyfile, b64(b"\3" + sample.root.key.ref[1:]))
    fails(BAD_INPUT, "format version 3", "fsck --repair", sample.lower)
