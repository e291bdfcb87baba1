# SPDX-License-Identifier: GPL-2.0-or-later
"""Makes the archive of a host that is paired with a security key. Its secrets are for tests only.

tests/vm/run --out tests/promises env PYTHONPATH=tests \
    python3 -B tests/promises/make_security_key.py tests/promises/security-key-1.tar.gz
"""

import json
import sys
import time
from pathlib import Path

from support.stored import MESSAGE, TAR, shell_in
from support.zia import run

SCRIPT = """
modprobe -a uhid hid-generic
mkdir key plain
echo 1234 >key/pin
exec 5< <(exec python3 -B -m support.security_key key 2>&1)
read -r <&5
zia pair --fido2 --pin-file key/pin --days 36500 >/run/paired 2>&1
zia init lower
zia mount lower plain
cp message plain
umount plain
kill $!
"""


def main() -> None:
    archive, folder = Path(sys.argv[1]), Path("/run/security-key")
    if archive.exists():
        sys.exit(f"{archive} exists, and what a release stored is never made again")
    folder.mkdir()
    (folder / "message").write_bytes(MESSAGE)
    shell_in(folder, PYTHONPATH=str(Path(__file__).resolve().parent.parent)).run(SCRIPT)
    (folder / "expected.json").write_text(json.dumps({"time": time.time()}))
    run(*TAR, "-C", folder, "-czf", archive.absolute(), "expected.json", "host", "key", "lower")


if __name__ == "__main__":
    main()
