# SPDX-License-Identifier: GPL-2.0-or-later
"""Makes an archive of sealed data, an RSA-PSS key and a key with two uses. They are for tests only.

tests/vm/run --out tests/promises env PYTHONPATH=tests \
    python3 -B tests/promises/make_objects.py tests/promises/objects-1.tar.gz
"""

import json
import shutil
import sys
from pathlib import Path

from support.stored import MESSAGE, TAR, answer, shell_in
from support.zia import run

STORE = r"""
openssl genpkey -quiet -algorithm RSA-PSS -pkeyopt rsa_pss_keygen_md:sha384 \
    -pkeyopt rsa_pss_keygen_mgf1_md:sha256 -pkeyopt rsa_pss_keygen_saltlen:0 |
    ncrtool store pss - --wrappable
ncrtool generate transport --type aes:256 --wrapping
ncrtool wrap pss --with transport >pss.wrapped
ncrtool generate both --type rsa:2048 --usage sign,decrypt
ncrtool encrypt both message >message.rsa
pkcs11-tool --module /usr/lib/*/pkcs11/ncr-pkcs11.so --write-object message --type data \
    --private --label note
"""
# With no salt, a PSS signature is the same each time.
QUESTIONS = r"""
ncrtool public pss
ncrtool sign pss message | base64
ncrtool unwrap back pss.wrapped --with transport && ncrtool public back && ncrtool delete back
ncrtool sign both message | base64
ncrtool decrypt both message.rsa
pkcs11-tool --module /usr/lib/*/pkcs11/ncr-pkcs11.so --read-object --type data --label note
"""


def main() -> None:
    archive, folder = Path(sys.argv[1]), Path("/run/objects")
    if archive.exists():
        sys.exit(f"{archive} exists, and what a release stored is never made again")
    folder.mkdir()
    shutil.copy("/var/lib/ncr/master.key", folder)
    (folder / "message").write_bytes(MESSAGE)
    shell = shell_in(folder)
    shell.run(STORE)
    answers = {line: answer(shell, line) for line in QUESTIONS.strip().splitlines()}
    (folder / "expected.json").write_text(json.dumps(answers, indent=1))
    run(*TAR, "-C", folder, "-czf", archive.absolute(), ".")


if __name__ == "__main__":
    main()
