# SPDX-License-Identifier: GPL-2.0-or-later
"""Makes an archive of some kinds of object, which its name chooses. They are for tests only.

tests/vm/run --out tests/promises env PYTHONPATH=tests \
    python3 -B tests/promises/make_objects.py tests/promises/objects-1.tar.gz
"""

import json
import shutil
import sys
from pathlib import Path

from support.stored import MESSAGE, TAR, answer, shell_in
from support.zia import run

OBJECTS = r"""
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
OBJECTS_QUESTIONS = r"""
ncrtool public pss
ncrtool sign pss message | base64
ncrtool unwrap back pss.wrapped --with transport && ncrtool public back && ncrtool delete back
ncrtool sign both message | base64
ncrtool decrypt both message.rsa
pkcs11-tool --module /usr/lib/*/pkcs11/ncr-pkcs11.so --read-object --type data --label note
"""

PAIRS = r"""
ncrtool generate transport --type aes:256 --wrapping
for type in ml-dsa:44 ml-dsa:65 ml-dsa:87 ml-kem:768 ml-kem:1024 rsa:2049; do
    ncrtool generate $type --type $type --wrappable
    ncrtool wrap $type --with transport >$type.wrapped
done
ncrtool cert ml-dsa:65 --subject CN=lattice
for type in ml-kem:768 ml-kem:1024; do
    ncrtool encapsulate sent-$type --from $type >$type.ciphertext
done
"""
# ML-DSA's signatures differ each time.
PAIRS_QUESTIONS = r"""
for n in 44 65 87; do ncrtool public ml-dsa:$n; done
for n in 44 65 87; do ncrtool verify ml-dsa:$n <(ncrtool sign ml-dsa:$n message) message; done
ncrtool cert ml-dsa:65
ncrtool sign rsa:2049 message | base64
for n in 768 1024; do ncrtool decapsulate $n ml-kem:$n.ciphertext --from ml-kem:$n >&2; done
for n in 768 1024; do ncrtool sign $n message | base64 && ncrtool delete $n; done
for f in *.wrapped; do ncrtool unwrap $f $f --with transport >&2; ncrtool public $f; done
for f in *.wrapped; do ncrtool delete $f; done
"""

TOKENS = r"""
echo 1234 | ncrtool token create dns --pin-file -
ncrtool generate zone --type ed25519 --in dns
ncrtool generate bound --type ed25519 --cgroup /web --rate 5/h --last-day 2999-12-31 --audit
"""
TOKENS_QUESTIONS = r"""
ncrtool sign zone message --in dns | base64
pkcs11-tool --module /usr/lib/*/pkcs11/ncr-pkcs11.so --token-label dns -p 1234 -O | grep -c Private
ncrtool sign bound message | base64
ncrtool list bound | grep -o -e audited -e 'in /web, 5 in .*, until 2999-12-31'
"""
ARCHIVES = {
    "objects": (OBJECTS, OBJECTS_QUESTIONS),
    "pairs": (PAIRS, PAIRS_QUESTIONS),
    "tokens": (TOKENS, TOKENS_QUESTIONS),
}


def main() -> None:
    archive, folder = Path(sys.argv[1]), Path("/run/objects")
    if archive.exists():
        sys.exit(f"{archive} exists, and what a release stored is never made again")
    folder.mkdir()
    shutil.copy("/var/lib/ncr/master.key", folder)
    (folder / "message").write_bytes(MESSAGE)
    shell = shell_in(folder)
    script, questions = ARCHIVES[archive.name.partition("-")[0]]
    shell.run(script)
    answers = {line: answer(shell, line) for line in questions.strip().splitlines()}
    (folder / "expected.json").write_text(json.dumps(answers, indent=1))
    run(*TAR, "-C", folder, "-czf", archive.absolute(), ".")


if __name__ == "__main__":
    main()
