# SPDX-License-Identifier: GPL-2.0-or-later
"""A seeded load of writes, renames and mkdirs, and what must be left of it after a crash.

Each step first weakens what is promised, then acts, and last promises what it has synced. So the
promises after a crash follow from the seed and the number of steps that are known to have ended.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from random import Random

from support import zia
from support.trees import throw
from support.zia_tags import BLOCK, DIRECT, SECOND

Action = Callable[[], object]


@dataclass(eq=False)
class Node:
    """A file or a folder. Its name starts with its number, whatever it is renamed to."""

    number: int
    parent: "Node | None"
    name: str
    data: bytearray | None = None
    # None until it is known to be on the disk. Then the names that it may have there.
    places: set[tuple[int, str]] | None = None
    # The ranges of `synced` that nothing has touched since.
    synced: bytes = b""
    intact: list[range] = field(default_factory=list)

    def disturb(self, start: int, stop: int) -> None:
        parts = [
            (range(r.start, min(r.stop, start)), range(max(r.start, stop), r.stop))
            for r in self.intact
        ]
        self.intact = [part for pair in parts for part in pair if part]

    def place(self) -> tuple[int, str]:
        return self.parent.number if self.parent else -1, self.name

    def lineage(self) -> Iterator["Node"]:
        yield self
        if self.parent:
            yield from self.parent.lineage()


def write(path: Path, offset: int, data: bytes) -> None:
    with path.open("rb+") as file:
        file.seek(offset)
        file.write(data)


def punch(path: Path, start: int, stop: int) -> None:
    with path.open("rb+") as file:
        zia.punch_hole(file.fileno(), start, stop)


def fsync(paths: list[Path]) -> None:
    for path in paths:
        fd = os.open(path, os.O_RDONLY)
        try:
            os.fsync(fd)
        finally:
            os.close(fd)


class Load:
    def __init__(self, root: Path, seed: int) -> None:
        """`root` exists, and is on the disk."""
        self.root = root
        self.random = Random(seed)
        self.folders = [Node(0, None, "")]
        self.files: list[Node] = []
        self.count = 0
        self.ends = True
        self.has_synced = False

    def path(self, node: Node) -> Path:
        return self.root.joinpath(*reversed([each.name for each in node.lineage()]))

    def name(self, number: int) -> str:
        return f"{number} {self.random.random()}".ljust(self.random.choice([0, 0, 250]), "-")

    def new(self, data: bytearray | None) -> Node:
        self.count += 1
        return Node(self.count, self.random.choice(self.folders), self.name(self.count), data)

    def mkdir(self) -> Action:
        self.folders.append(self.new(None))
        return self.path(self.folders[-1]).mkdir

    def create(self) -> Action:
        self.files.append(self.new(bytearray()))
        return self.path(self.files[-1]).touch

    def file(self) -> tuple[Node, bytearray]:
        node = self.random.choice(self.files[-8:])
        assert node.data is not None
        return node, node.data

    def write(self) -> Action:
        node, data = self.file()
        start = self.random.choice([len(data), len(data), self.random.randrange(len(data) + 9000)])
        if self.random.random() < 0.25:
            edge = self.random.choice([DIRECT, SECOND]) * BLOCK
            start = edge + self.random.randrange(-9000, 9000)
        text = self.random.randbytes(self.random.choice([1, 7, 100, 4096, 5000, 30000]))
        node.disturb(start, start + len(text))
        data[:] = data[:start].ljust(start, b"\0") + text + data[start + len(text) :]
        return partial(write, self.path(node), start, text)

    def truncate(self) -> Action:
        node, data = self.file()
        size = self.random.randrange(len(data) + 5000)
        node.disturb(size, 1 << 62)
        data[:] = data[:size].ljust(size, b"\0")
        return partial(os.truncate, self.path(node), size)

    def punch(self) -> Action:
        node, data = self.file()
        start, stop = sorted(self.random.randrange(len(data) + 1) for _ in range(2))
        node.disturb(start, stop)
        data[start:stop] = bytes(stop - start)
        return partial(punch, self.path(node), start, stop)

    def seal(self) -> Action:
        """It promises nothing, but the next change must mark its file again."""
        return os.sync

    def rename(self) -> Action:
        node = self.random.choice(self.files + self.folders[1:])
        old = self.path(node)
        node.parent = self.random.choice([f for f in self.folders if node not in f.lineage()])
        node.name = self.name(node.number)
        if node.places is not None:
            node.places.add(node.place())
        return partial(old.rename, self.path(node))

    def unlink(self) -> Action:
        node = self.files.pop(self.random.randrange(len(self.files)))
        return self.path(node).unlink

    def rmdir(self) -> Action:
        used = {node.parent for node in self.files + self.folders}
        empty = [folder for folder in self.folders[1:] if folder not in used]
        if not empty:
            return self.mkdir()
        self.folders.remove(empty[0])
        return self.path(empty[0]).rmdir

    def sync(self) -> Action:
        """A file, and each folder on the way to it."""
        node, data = max(self.file(), self.file(), key=lambda pair: len(pair[1]))
        self.has_synced = True
        if self.ends:
            node.synced, node.intact = bytes(data), [range(len(data))] if data else []
            for each in node.lineage():
                each.places = {each.place()}
        return partial(fsync, [self.path(each) for each in node.lineage()])

    def plan(self) -> Action:
        """The next step. Leave it uncalled to replay a load that has run."""
        steps = [self.mkdir, self.create, self.write, self.truncate, self.rename, self.unlink]
        steps += [self.rmdir, self.sync, self.punch, self.seal]
        [step] = self.random.choices(steps, [3, 2, 14, 2, 3, 1, 1, 6, 1, 3])
        self.has_synced = False
        return step() if len(self.files) > 1 else self.create()

    def replay(self, ended: int, begun: int) -> None:
        for step in range(begun):
            self.ends = step < ended
            self.plan()

    def survey(self, repaired: bool) -> dict[tuple[int, str], bytes]:
        """Until fsck has run, what was never synced may be unreadable."""
        found: dict[tuple[int, str], bytes] = {}
        for folder, folders, files in os.walk(self.root, onerror=throw if repaired else None):
            parent = 0 if folder == str(self.root) else int(Path(folder).name.split()[0])
            found |= {(parent, name): b"" for name in folders}
            for name in files:
                with suppress(*() if repaired else (OSError,)):
                    found[parent, name] = Path(folder, name).read_bytes()
        return found

    def check(self, repaired: bool = True) -> int:
        """Returns how many synced bytes it found."""
        found = self.survey(repaired)
        total = 0
        for node in self.files + self.folders[1:]:
            if node.places is None:
                continue
            places = node.places & found.keys()
            assert len(places) == 1, f"{node.number} is at {places}, not once in {node.places}"
            data = found[places.pop()]
            for part in node.intact:
                span = slice(part.start, part.stop)
                assert data[span] == node.synced[span], f"{node.number} differs in {part}"
                total += len(part)
        return total


def recover(volume: zia.Volume, seed: int, ended: int, begun: int) -> int:
    """Checks a volume after a crash, both before fsck and after. Returns the synced bytes found."""
    load = Load(volume.path / str(seed), seed)
    load.replay(ended, begun)
    load.check(repaired=False)
    volume.unmount()
    volume.fsck("--repair")
    volume.fsck(*["--contents"] * (volume.version > 1))
    volume.mount()
    return load.check()
