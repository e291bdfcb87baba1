# SPDX-License-Identifier: GPL-2.0-or-later
"""Describes whole directory trees, so that they can be compared, and damages them."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def throw(error: OSError) -> None:
    """For os.walk(), which otherwise skips what it cannot list."""
    raise error


def _paths(root: Path) -> Iterator[Path]:
    yield root
    if not root.is_symlink() and root.is_dir():
        for child in sorted(root.iterdir()):
            yield from _paths(child)


def _value(path: Path) -> bytes | str | None:
    if path.is_symlink():
        return os.readlink(path)
    return path.read_bytes() if path.is_file() else None


def contents(root: Path) -> dict[str, bytes | str | None]:
    """Each file's bytes and each symlink's target; None for all else."""
    return {str(path.relative_to(root)): _value(path) for path in _paths(root) if path != root}


def everything(root: Path, *, times: bool = True, inodes: bool = False) -> dict[str, Any]:
    """Also owners, modes, modification times, attributes, and which names are one object.

    INODES adds the numbers of regular files, for comparing a tree with its own past.
    """
    found: dict[str, Any] = {}
    first_names: dict[int, str] = {}
    for path in _paths(root):
        st, name = path.lstat(), str(path.relative_to(root))
        listed = os.listxattr(path, follow_symlinks=False)
        # XFS shows root each ACL under a second name.
        attributes = [name for name in listed if not name.startswith("trusted.SGI_ACL_")]
        found[name] = {
            "value": _value(path),
            "mode": stat.filemode(st.st_mode),
            "owner": (st.st_uid, st.st_gid),
            "mtime": st.st_mtime_ns if times else None,
            "inode": st.st_ino if inodes and stat.S_ISREG(st.st_mode) else None,
            # Those of a directory depend on the file system.
            "size and links": None if stat.S_ISDIR(st.st_mode) else (st.st_size, st.st_nlink),
            "device": st.st_rdev,
            "same as": first_names.setdefault(st.st_ino, name),
            "attributes": {a: os.getxattr(path, a, follow_symlinks=False) for a in attributes},
        }
    return found


def overwrite(path: Path, offset: int, data: bytes) -> None:
    with path.open("r+b") as file:
        os.pwrite(file.fileno(), data, offset)


def flip(path: Path, offset: int) -> None:
    overwrite(path, offset, bytes([path.read_bytes()[offset] ^ 1]))


def relink(path: Path, target: str) -> None:
    path.unlink(missing_ok=True)
    path.symlink_to(target)


def garble(link: Path, offset: int = 20) -> None:
    target = os.readlink(link)
    relink(link, target[:offset] + ("B" if target[offset] == "A" else "A") + target[offset + 1 :])
