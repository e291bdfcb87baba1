# SPDX-License-Identifier: GPL-2.0-or-later
"""Makes the archive of a volume of format 2. Its secrets are for tests only.

tests/vm/run --out tests/promises env PYTHONPATH=tests \
    python3 -B tests/promises/make_volume.py tests/promises/volume-2.tar.gz
"""

import json
import os
import sys
from pathlib import Path

from support.stored import MESSAGE, TAR, describe, shell_in
from support.zia import run
from support.zia_tags import BLOCK, DIRECT, SECOND


def write(path: Path, *blocks: int) -> None:
    with path.open("ab"), path.open("rb+") as file:
        for index in blocks:
            os.pwrite(file.fileno(), MESSAGE, index * BLOCK)


def main() -> None:
    archive, folder = Path(sys.argv[1]), Path("/run/volume")
    if archive.exists():
        sys.exit(f"{archive} exists, and what a release stored is never made again")
    plain = folder / "plain"
    plain.mkdir(parents=True)
    shell = shell_in(folder)
    shell.run("zia key create local --backup local.key", "zia init lower --key local")
    shell.run("zia mount lower plain --key local", "mkdir plain/dir; ln -s ../small plain/dir/link")
    write(plain / "small", 0)
    write(plain / "sparse", 0, DIRECT, SECOND + 300)
    write(plain / "marked", 0, DIRECT)
    os.sync()
    write(plain / "marked", DIRECT + 1)
    (folder / "expected.json").write_text(json.dumps(describe(plain)))
    # While the root is locked, nothing is sealed.
    shell.run("flock lower umount plain")
    names = "expected.json", "local.key", "lower"
    run(*TAR, "--sparse", "-C", folder, "-czf", archive.absolute(), *names)


if __name__ == "__main__":
    main()
