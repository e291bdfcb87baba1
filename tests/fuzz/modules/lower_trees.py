# SPDX-License-Identifier: GPL-2.0-or-later
"""A lower tree is damaged, mounted and used, with zia's ioctls, options and pin mutated too."""

import os
import shutil
import stat
import struct
import subprocess
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from random import Random

from fuzz.modules import mutate
from fuzz.modules.target import Target
from support import keksets, zia_mount, zia_tags
from support.ncr_ioctl import Device, N
from support.netauth_world import World
from support.shell import PATIENCE
from support.trees import overwrite, relink
from support.zia import EXCHANGE, local_key, lower_file_system, punch_hole, rename
from support.zia_mount import KEYFILE, LONG, KekSet, Mount, b64, unb64
from support.zia_tags import BLOCK, DIRECT, NO_END, SECOND, STATE, offset_of

NOTE = "user.note"
ODD_NAMES = [b"", b".", b"..", b"a/b", b"/", b"a\0b", b"\0a", b"x" * 160, b"x" * 255, b"x" * 256]
PLACES = [STATE, BLOCK, *(offset_of(i) - n * BLOCK for i in (DIRECT, SECOND) for n in range(3))]
HIDDEN = [".zia", ".zia-new", KEYFILE, *(f".zia-{k}.{'A' * 22}" for k in ("name", "grant", "lost"))]


def walk(top: str) -> list[str]:
    """What can be listed, in an order that repeats."""
    found = []
    with suppress(OSError):
        for entry in sorted(os.scandir(top), key=lambda entry: entry.name):
            found.append(entry.path)
            found += walk(entry.path) if entry.is_dir(follow_symlinks=False) else []
    return found


def remove(path: Path) -> None:
    if stat.S_ISDIR(path.lstat().st_mode):
        shutil.rmtree(path)
    else:
        path.unlink()


class Vandal:
    """It knows the root's key, so what it forges there is authentic."""

    def __init__(self, rng: Random, volume: Mount, reference: bytes) -> None:
        self.rng, self.lower, self.reference = rng, volume.lower, reference
        self.secret = keksets.unwrap(volume.set.secret, reference[4:])
        self.key = keksets.siv_key(self.secret)

    def envelope(self, label: bytes, text: bytes, extra: bytes = b"") -> bytes:
        head = self.reference + self.rng.randbytes(16)
        return head + keksets.siv_encrypt(self.key, head + extra, label, text)

    def forge(self) -> None:
        rng = self.rng
        name = rng.choice([*ODD_NAMES, b"forged", b"forged"])
        name += bytes(-len(name) % 16 + rng.choice((0, 0, 0, 1, 16)))
        sealed = keksets.siv_encrypt(self.key, b"", b"zia name", name or b"\0")
        path = self.lower / b64(sealed[:16] if len(name) > 160 else sealed)
        if len(name) > 160:
            relink(self.lower / f".zia-name.{path.name}", b64(sealed[16:]))
        text = rng.choice([*ODD_NAMES[1:], b"x" * 2994])
        if rng.random() < 0.5:
            path.symlink_to(b64(self.envelope(b"zia symlink", text)))
        else:
            path.touch()
            os.setxattr(path, NOTE, self.envelope(b"zia xattr", text, NOTE.encode()))

    def forge_state(self, path: Path) -> None:
        rng = self.rng
        with path.open("rb") as file:
            key = keksets.tag_key(self.secret, file.read(60)[44:])
        edges = [0, 1, DIRECT, DIRECT + 1, SECOND, SECOND + 1, 2**32, 2**51, NO_END]
        first, end = sorted(rng.choices(edges, k=2))
        size = (rng.choice(edges) * BLOCK + rng.choice((0, 1, 4090))) % 2**64
        overwrite(path, STATE, zia_tags.state(key, size, first, end))

    def change(self, path: Path) -> None:
        rng, mode = self.rng, path.lstat().st_mode
        if stat.S_ISLNK(mode):
            text = os.readlink(path)
            if rng.random() < 0.7:
                relink(path, b64(mutate.blob(rng, unb64(text))))
            else:
                relink(path, os.fsdecode(mutate.blob(rng, os.fsencode(text))))
        elif not stat.S_ISREG(mode) or rng.random() < 0.2:
            os.setxattr(path, NOTE, mutate.blob(rng, self.envelope(b"zia xattr", b"x")))
        elif rng.random() < 0.3:
            self.forge_state(path)
        elif rng.random() < 0.3:
            overwrite(path, rng.choice(PLACES) + rng.randrange(64), rng.randbytes(16))
        elif rng.random() < 0.3:
            os.truncate(path, rng.choice((0, *PLACES, 2**40)) + rng.randrange(33))
        else:
            data = path.read_bytes() if path.stat().st_size < 1 << 16 else b""
            path.write_bytes(mutate.blob(rng, data[:160]) + data[160:])

    def plant(self, path: Path, model: Path) -> None:
        """Of any type. A link never leads out of the tree."""
        match self.rng.randrange(5):
            case 0:
                path.mkdir()
            case 1:
                os.mkfifo(path)
            case 2:
                path.symlink_to(self.rng.choice((".", path.name, "AQ")))
            case 3:
                path.write_bytes(self.rng.randbytes(self.rng.choice((0, 76, 4096, 5000))))
            case 4:
                os.link(model, path, follow_symlinks=False)

    def strike(self) -> None:
        rng = self.rng
        path, other = map(Path, rng.choices(walk(str(self.lower)) or [f"{self.lower}/x"], k=2))
        with suppress(OSError, ValueError):
            match rng.randrange(12):
                case 0:
                    remove(path)
                case 1:
                    remove(path)
                    self.plant(path, other)
                case 2:
                    self.plant(path.parent / rng.choice(HIDDEN), other)
                case 3:
                    rename(path, other, EXCHANGE)
                case 4:
                    path.rename(path.parent / b64(mutate.blob(rng, unb64(path.name)))[:252])
                case 5:
                    self.forge()
                case 6 if stat.S_ISREG(path.lstat().st_mode):
                    with path.open("rb") as file:
                        data = file.read(1 << 14)
                    redo = self.lower / f".zia/redo.{b64(data[44:60])}"
                    if rng.random() < 0.3:
                        self.plant(redo, other)
                    elif not os.path.lexists(redo):
                        redo.write_bytes(data[: rng.choice((None, 0, 100, 4096, 4100, 6000))])
                case _:
                    self.change(path)


class LowerTrees(Target):
    def set_up(self, stack: ExitStack, world: World) -> None:
        ncr, key = stack.enter_context(Device()), local_key("fuzz")
        handle = ncr.secret(N.TYPE_AES, key.secret, 0, purpose=N.PURPOSE_DIRECTORY)
        first, self.second = (
            KekSet({keksets.local_ref(key.secret): key.secret}, (ncr.fd, handle)) for _ in range(2)
        )
        self.backups = key.backup.parent
        home = stack.enter_context(lower_file_system("tmpfs"))
        self.volume = volume = Mount.create(home, first)
        self.reference = unb64(os.readlink(volume.lower / KEYFILE))
        stack.callback(volume.unmount)

        volume.mount()
        for name in "other set", "half way":
            (volume / name).mkdir()
            (volume / name / "file").write_bytes(b"f" * 5001)
        (volume / LONG).write_bytes(b"l" * 9000)
        (volume / "sparse").touch()
        for index in DIRECT, SECOND:
            overwrite(volume / "sparse", index * BLOCK, b"s")
        os.setxattr(volume / LONG, NOTE, b"note")
        (volume / "half way/link").symlink_to("file")
        os.link(volume / "half way/link", volume / "half way/twin", follow_symlinks=False)
        self.second.take(volume / "other set")
        self.second.begin(volume / "half way")
        zia_mount.ioctl(volume / "half way", zia_mount.ENTRY, b"link")
        (volume / "half way/new").mkdir()
        volume.unmount()
        self.model = volume.lower.rename(home / "model")
        self.pin = stack.enter_context((home / "pin").open("w+b", buffering=0))

    def use(self, rng: Random, path: str, other: str) -> None:
        """Links are not followed, and devices and FIFOs are not opened."""
        mode = os.lstat(path).st_mode
        if stat.S_ISLNK(mode):
            assert os.readlink(path)
        elif stat.S_ISREG(mode):
            with zia_mount.opened(Path(path), os.O_RDWR | os.O_NONBLOCK | os.O_NOFOLLOW) as fd:
                start = rng.choice((0, 0, DIRECT - 1, SECOND - 1)) * BLOCK
                if os.pread(fd, 16384, start):
                    os.lseek(fd, start, rng.choice((os.SEEK_HOLE, os.SEEK_DATA)))
                if rng.random() < 0.5:
                    os.pwrite(fd, b"new", start + rng.randrange(12000))
                    punch_hole(fd, rng.randrange(start + 1), start + rng.randrange(12000))
                    os.ftruncate(fd, start + rng.randrange(12000))
                    os.fsync(fd)
        for name in os.listxattr(path, follow_symlinks=False):
            os.getxattr(path, name, follow_symlinks=False)

        folder = Path(path).parent
        begin = struct.pack("<IiI4x", len(self.second.descriptor), *self.second.local)
        begin += self.second.descriptor
        begin = mutate.in_place(rng, begin) if rng.random() < 0.7 else begin
        entry = rng.choice((os.fsencode(Path(path).name), rng.choice(ODD_NAMES)))
        changes: list[Callable[[], object]] = [
            lambda: os.rmdir(path) if stat.S_ISDIR(mode) else os.unlink(path),
            lambda: os.rename(path, other),
            lambda: rename(Path(path), Path(other), EXCHANGE),
            lambda: os.link(path, Path(other).with_name("linked"), follow_symlinks=False),
            lambda: os.mkdir(folder / "made"),
            lambda: os.symlink("target", folder / LONG[:200]),
            lambda: os.setxattr(path, NOTE, b"new", follow_symlinks=False),
            lambda: zia_mount.ioctl(folder, zia_mount.DIRECTORY),
            lambda: zia_mount.ioctl(folder, zia_mount.BEGIN, begin),
            lambda: zia_mount.ioctl(folder, zia_mount.ENTRY, entry),
            lambda: zia_mount.ioctl(folder, zia_mount.FINISH),
            lambda: self.second.take(folder),
        ]
        rng.choice(changes)()

    def check_offline(self, rng: Random) -> None:
        lower, target = self.volume.lower, self.volume.lower.with_name("target")
        keys = ["--backups", str(self.backups)]
        command, *rest = rng.choice(
            [
                ["fsck", "--contents", *keys],
                ["fsck", "--repair", *keys],
                ["recover", str(target), *keys],
                ["backup", str(target)],
            ]
        )
        words = ["zia", command, str(lower), *rest]
        done = subprocess.run(words, capture_output=True, timeout=PATIENCE)
        assert done.returncode >= 0, f"zia {command} has died of signal {-done.returncode}"
        self.outcomes[f"{command} {done.returncode}"] += 1
        shutil.rmtree(target, ignore_errors=True)

    def step(self, rng: Random) -> bool:
        volume = self.volume
        shutil.rmtree(volume.lower, ignore_errors=True)
        shutil.copytree(self.model, volume.lower, symlinks=True)
        vandal = Vandal(rng, volume, self.reference)
        for _ in range(rng.choice((1, 2, 3, 6))):
            vandal.strike()
        if rng.random() < 0.05:
            self.check_offline(rng)

        pin = f"{volume.set.id.hex()}\n".encode() * 2
        self.pin.truncate(0)
        os.pwrite(self.pin.fileno(), mutate.blob(rng, pin) if rng.random() < 0.2 else pin, 0)
        check = rng.choice((f"set={volume.set.id.hex()}", f"pin={self.pin.fileno()}"))
        options = f"plaintext_ttl={rng.randrange(2)},{check}".encode()
        options = mutate.blob(rng, options) if rng.random() < 0.1 else options
        if self.attempt(volume.mount, os.fsdecode(options)) < 0:
            return False
        try:
            paths = walk(str(volume.path))
            for path in rng.sample(paths, len(paths)):
                if rng.random() < 0.05:
                    vandal.strike()
                self.attempt(self.use, rng, path, rng.choice(paths))
        finally:
            zia_mount.call("umount", volume.path)
        return True
