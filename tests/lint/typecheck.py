# SPDX-License-Identifier: GPL-2.0-or-later
"""Usage: typecheck.py CACHE FILE...

Runs mypy once for each folder that files are imported from, because two suites may both have a
module of some name.
"""

import subprocess
import sys
from collections import defaultdict
from pathlib import Path


def import_root(file: Path) -> Path:
    return next(folder for folder in file.parents if not (folder / "__init__.py").exists())


def main(cache: str, *files: str) -> int:
    groups = defaultdict(list)
    for file in files:
        groups[import_root(Path(file))].append(file)
    mypy = [sys.executable, "-m", "mypy", "--cache-dir", cache]
    return max(subprocess.call(mypy + group) for group in groups.values())


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
