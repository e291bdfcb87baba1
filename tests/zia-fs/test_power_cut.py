# SPDX-License-Identifier: GPL-2.0-or-later
"""Whatever unflushed writes a power cut drops or tears, nothing synced is lost or is damaged."""

from contextlib import contextmanager
from random import Random

import pytest

import write_log
from load import Load, recover
from support import zia
from support.paths import ON_DEBUG_KERNEL
from support.zia_tags import mark_of

pytestmark = [
    pytest.mark.guest,
    pytest.mark.skipif(ON_DEBUG_KERNEL, reason="that kernel has no dm-log-writes"),
]

SEED = 7


@contextmanager
def mounted(kind, device, folder):
    zia.run("mount", "-t", kind, "-o", "nodiscard", device, folder)
    volume = zia.Volume(folder / "lower", folder.with_name("plain"), zia.local_key())
    try:
        yield volume
    finally:
        if volume.is_mounted:
            volume.unmount()
        zia.run("umount", folder)


def record(kind, version, steps, home):
    """Leaves the disk as it was before the load. Gives the steps that had ended at each mark."""
    base, image, folder = home / "base", home / "image", home / "disk"
    folder.mkdir()
    zia.make_image(kind, image, 320)
    with mounted(kind, image, folder) as volume:
        volume.init(version)
        volume.mount()
        (volume.path / str(SEED)).mkdir()
    zia.run("cp", "--sparse=always", image, base)
    ended = [0]
    log = home / "log"
    with write_log.recording(image, log) as device, mounted(kind, device, folder) as volume:
        volume.mount()
        load = Load(volume.path / str(SEED), SEED)
        for step in range(steps):
            load.plan()()
            if load.has_synced:
                write_log.mark(step)
                ended.append(step + 1)
    image.unlink()
    return [*ended, steps]


def count_marked(lower):
    files = [path for path in lower.rglob("[!.]*") if path.is_file() and not path.is_symlink()]
    return sum(path.stat().st_size > 4096 and bool(mark_of(path)) for path in files)


def full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


@pytest.mark.parametrize(
    ("kind", "version", "steps", "tries"),
    [
        ("ext4", 2, 70, 4),
        *(full(kind, 2, 200, 30) for kind in ("ext4", "xfs", "btrfs")),
        *(full(kind, 1, 100, 8) for kind in ("ext4", "xfs", "btrfs")),
    ],
)
def test_at_flushes_throughout_a_load(kind, version, steps, tries, tmp_path):
    ended, random = record(kind, version, steps, tmp_path), Random(SEED)
    base, image, folder = tmp_path / "base", tmp_path / "image", tmp_path / "disk"
    cuts = list(write_log.cuts(tmp_path / "log"))
    chosen = random.sample(range(len(cuts) // 4, len(cuts)), tries)
    found = marked = 0
    for number, cut in enumerate(cuts):
        write_log.write(base, [entry[1:] for entry in cut.durable])
        if number not in chosen:
            continue
        zia.run("cp", "--sparse=always", base, image)
        write_log.write(image, write_log.torn(cut.unflushed, random))
        with mounted(kind, image, folder) as volume:
            if version > 1:
                marked += count_marked(volume.lower)
            if version > 1 and number % 2:
                volume.fsck("--repair", "--contents")
            volume.mount()
            found += recover(volume, SEED, *ended[cut.marks : cut.marks + 2])
    base.unlink()
    assert found > 0
    assert marked > 0 or version == 1
