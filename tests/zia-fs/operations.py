# SPDX-License-Identifier: GPL-2.0-or-later
"""Random file operations. Trees that are given the same seed must give the same answers."""

import errno
import hashlib
import mmap
import os
import stat
from collections.abc import Callable
from pathlib import Path
from random import Random

from support.ncr_ioctl import libc
from support.zia import EXCHANGE, NOREPLACE, punch_hole, rename
from support.zia_tags import DIRECT, SECOND

PAGE = 4096
NAMES = ["a", "b", "c", "d", "L" * 200, "M" * 255]
OPEN_FILES = 6


def digest(data: bytes) -> tuple[int, str]:
    return len(data), hashlib.blake2b(data, digest_size=8).hexdigest()


def describe(status: os.stat_result) -> object:
    """A directory's size and link count depend on the file system."""
    if stat.S_ISDIR(status.st_mode):
        return status.st_mode
    return status.st_mode, status.st_size, status.st_nlink


class Tree:
    """A folder, with some files open and some of those mapped."""

    def __init__(self, root: Path, seed: int) -> None:
        self.root = root
        self.random = Random(seed)
        self.files = [self.open_file(root / f"first {slot}", 0) for slot in range(OPEN_FILES)]
        self.views: dict[int, mmap.mmap] = {}

    @staticmethod
    def open_file(path: Path, flags: int) -> int:
        return os.open(path, os.O_RDWR | os.O_CREAT | flags, 0o644)

    def finish(self) -> None:
        for view in self.views.values():
            view.close()
        for fd in self.files:
            os.close(fd)

    def step(self) -> tuple[str, object]:
        [operation] = self.random.choices(list(WEIGHTS), list(WEIGHTS.values()))
        try:
            return operation.__name__, operation(self)
        except OSError as error:
            return operation.__name__, errno.errorcode[error.errno]

    def path(self) -> Path:
        """Mostly one whose parent exists."""
        path = self.root / self.random.choice(NAMES)
        while self.random.random() < (0.6 if path.is_dir() else 0.02):
            path /= self.random.choice(NAMES)
        return path

    def file(self) -> int:
        return self.random.choice(self.files)

    def size(self) -> int:
        """Often near the edge of a cipher block, a page or a node of tags."""
        unit = self.random.choice([1, 16, PAGE, PAGE, 16 * PAGE])
        if self.random.random() < 0.1:
            edge = self.random.choice([DIRECT, SECOND, SECOND + 256]) * PAGE
            return edge + self.random.randrange(-3, 3) * unit + self.random.choice([-1, 0, 1])
        return max(0, self.random.randrange(20) * unit + self.random.choice([-1, 0, 0, 1, 777]))

    def data(self) -> bytes:
        length = self.size() % (40 * PAGE)
        return (self.random.randbytes(251) * (length // 251 + 1))[:length]

    def reopen(self) -> None:
        slot = self.random.randrange(OPEN_FILES)
        flags = self.random.choice([0, 0, 0, os.O_APPEND, os.O_TRUNC, os.O_EXCL, os.O_SYNC])
        fd = self.open_file(self.path(), flags)
        os.close(self.files[slot])
        self.files[slot] = fd

    def write(self) -> object:
        return os.pwrite(self.file(), self.data(), self.size())

    def read(self) -> object:
        return digest(os.pread(self.file(), self.size(), self.size()))

    def truncate(self) -> None:
        os.ftruncate(self.file(), self.size())

    def allocate(self) -> None:
        os.posix_fallocate(self.file(), self.size(), self.size() + 1)

    def punch(self) -> None:
        punch_hole(self.file(), *sorted([self.size(), self.size()]))

    def seal(self) -> None:
        libc.syncfs(self.file())

    def map(self) -> None:
        fd, slot = self.file(), self.random.randrange(OPEN_FILES)
        if os.fstat(fd).st_size:
            self.views[slot] = mmap.mmap(fd, 0)

    def use_mapping(self) -> object:
        view = self.views.get(self.random.randrange(OPEN_FILES))
        if not view:
            return None
        end = min(len(view), view.size())
        start, data = self.random.randrange(end + 1), self.data()
        data = data[: end - start]
        before = digest(view[start : start + len(data)])
        if self.random.random() < 0.7:
            view[start : start + len(data)] = data
        return before

    def sync(self) -> None:
        self.random.choice([os.fsync, os.fdatasync])(self.file())

    def evict(self) -> None:
        os.posix_fadvise(self.file(), 0, 0, os.POSIX_FADV_DONTNEED)

    def inspect(self) -> object:
        return describe(os.fstat(self.file())), describe(self.path().lstat())

    def listing(self) -> object:
        return sorted(os.listdir(self.path().parent))

    def mkdir(self) -> None:
        self.path().mkdir()

    def rmdir(self) -> None:
        self.path().rmdir()

    def unlink(self) -> None:
        self.path().unlink()

    def move(self) -> None:
        rename(self.path(), self.path(), self.random.choice([0, 0, NOREPLACE, EXCHANGE]))

    def link(self) -> None:
        os.link(self.path(), self.path(), follow_symlinks=False)

    def symlink(self) -> None:
        self.path().symlink_to(self.random.choice(NAMES))

    def chmod(self) -> None:
        self.path().chmod(self.random.randrange(0o1000))

    def set_attribute(self) -> None:
        os.setxattr(self.path(), f"user.{self.random.randrange(3)}", self.data()[:200])

    def get_attribute(self) -> object:
        return os.getxattr(self.path(), f"user.{self.random.randrange(3)}")


WEIGHTS: dict[Callable[[Tree], object], int] = {
    Tree.reopen: 8,
    Tree.write: 16,
    Tree.read: 14,
    Tree.truncate: 6,
    Tree.allocate: 1,
    Tree.punch: 2,
    Tree.seal: 1,
    Tree.map: 3,
    Tree.use_mapping: 10,
    Tree.sync: 2,
    Tree.evict: 3,
    Tree.inspect: 4,
    Tree.listing: 3,
    Tree.mkdir: 5,
    Tree.rmdir: 3,
    Tree.unlink: 4,
    Tree.move: 8,
    Tree.link: 2,
    Tree.symlink: 1,
    Tree.chmod: 1,
    Tree.set_attribute: 2,
    Tree.get_attribute: 2,
}
