# SPDX-License-Identifier: GPL-2.0-or-later
"""The parsers' first inputs and their dictionaries. They are the same at every run."""

import base64
import hashlib
import re
import struct
from collections.abc import Callable, Iterator

from support import keksets
from support.manual import sections
from support.ncr_vectors import VECTORS
from support.paths import ROOT

PASSWORDS = {
    r"enc-rsa-pkcs8": "foobar",
    r"enc2-rsa-pkcs8|key1|key2": "baz",
    r"no-pwd|no-password": "",
    r"^(no-)?cert-(aes|key|none|rc2)": "cryptography",
    r"pwd|psw|testrsa": "password",
    r"": "123456",
}
PEM_BODY = re.compile(rb"-----\n([A-Za-z0-9+/=\n]+)-----END")
P256_GENERATOR = bytes.fromhex(
    "6b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296"
    "4fe342e2fe1a7f9b8ee7eb4a7c0f9e162bce33576b315ececbb6406837bf51f5"
)
# The values that parsers/*.c fix.
KEY, RANDOM, SERIAL = b"A" * 32, b"R" * 32, 7


def sha256(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def vectors(*patterns: str) -> Iterator[tuple[str, bytes]]:
    """Each small file, and also the DER in it, which is much easier to mutate."""
    for path in sorted(path for pattern in patterns for path in VECTORS.glob(pattern)):
        if path.is_file() and len(data := path.read_bytes()) < 4096:
            yield path.name, data
            if b"OPENSSH" not in data and (bodies := PEM_BODY.findall(data)):
                yield path.name, b"".join(map(base64.b64decode, bodies))


def der(tag: int, *parts: bytes) -> bytes:
    body = b"".join(parts)
    length = bytes([len(body)]) if len(body) < 128 else b"\x82" + struct.pack(">H", len(body))
    return bytes([tag]) + length + body


def typed(oid: str, *parts: bytes) -> bytes:
    return der(0x30, der(6, bytes.fromhex(oid)), *parts)


def cheap_encryptions() -> Iterator[bytes]:
    """PBES1, PKCS#12's schemes, PBKDF2 and scrypt. Their ciphertexts mean nothing."""
    pkcs, salt, one = "2a864886f70d01", der(4, bytes(8)), der(2, b"\1")
    cost, aes = der(0x30, salt, one), typed("60864801650304012a", der(4, bytes(16)))
    scrypt = typed("2b06010401da47040b", der(0x30, salt, der(2, b"\2"), one, one))
    rc2 = typed("2a864886f70d0302", der(0x30, der(2, b"\x3a"), salt))
    for scheme in (
        *(typed(pkcs + end, cost) for end in ("0503", "050a", "050b", "0c0101", "0c0104")),
        *(typed(pkcs + "050d", der(0x30, typed(pkcs + "050c", cost), c)) for c in (aes, rc2)),
        typed(pkcs + "050d", der(0x30, scrypt, aes)),
    ):
        yield der(0x30, scheme, der(4, bytes(16)))


def pbmac1() -> bytes:
    """An empty PKCS#12 file, whose MAC is wrong."""
    pkcs, hmac = "2a864886f70d01", typed("2a864886f70d0209")
    cost = der(0x30, der(4, bytes(8)), der(2, b"\1"), der(2, b"\x20"), hmac)
    scheme = typed(pkcs + "050e", der(0x30, typed(pkcs + "050c", cost), hmac))
    mac = der(0x30, der(0x30, scheme, der(4, bytes(8))), der(4))
    return der(0x30, der(2, b"\3"), typed(pkcs + "0701", der(0xA0, der(4, der(0x30)))), mac)


def pss_public_key() -> bytes:
    pkcs1, digest, one = "2a864886f70d0101", typed("608648016503040201"), der(2, b"\1")
    limits = der(0xA0, digest), der(0xA1, typed(pkcs1 + "08", digest)), der(0xA2, one)
    numbers = der(0x30, der(2, KEY), der(2, b"\3"))
    return der(0x30, typed(pkcs1 + "0a", der(0x30, *limits)), der(3, b"\0", numbers))


def lattice_keys() -> Iterator[bytes]:
    """ML-DSA-44 and ML-KEM-768: a public key, a seed, and a seed with what passes for its key."""
    rho = hashlib.shake_256(KEY + b"\4\4").digest(32)
    for arcs, public, seed, expanded in (
        ("0311", 1312, KEY, rho.ljust(2560)),
        ("0402", 1184, 2 * KEY, KEY.rjust(2400)),
    ):
        algorithm = typed("60864801650304" + arcs)
        yield der(0x30, algorithm, der(3, bytes(1 + public)))
        for form in der(0x80, seed), der(0x30, der(4, seed), der(4, expanded)):
            yield der(0x30, der(2, b"\0"), algorithm, der(4, form))


def keyfile() -> Iterator[bytes]:
    folders = ("asymmetric/*Serialization/*", "asymmetric/PKCS8/*", "asymmetric/OpenSSH/*")
    for name, data in vectors(*folders, "asymmetric/*25519/*.pem", "pkcs12/*", "pkcs7/*"):
        password = next(word for names, word in PASSWORDS.items() if re.search(names, name))
        yield password.encode() + b"\0" + data
    yield from (b"x\0" + data for data in cheap_encryptions())
    yield from (b"x\0" + data for data in (pbmac1(), pss_public_key(), *lattice_keys()))
    for cipher in b"aes256-ctr", b"aes128-gcm@openssh.com", b"chacha20-poly1305@openssh.com":
        cost = struct.pack(">I16xI", 16, 1)
        head = b"".join(struct.pack(">I", len(f)) + f for f in (cipher, b"bcrypt", cost))
        body = base64.encodebytes(b"openssh-key-v1\0" + head + struct.pack(">3I48x", 1, 0, 32))
        line = b"-----%s OPENSSH PRIVATE KEY-----\n"
        yield b"x\0" + line % b"BEGIN" + body + line % b"END"


def certificate() -> Iterator[bytes]:
    files = [data for _, data in vectors("x509/*.*", "x509/ed25519/*", "x509/custom/ca/*")]
    yield from files
    chain = ("GoodCACert", "ValidNameChainingCapitalizationTest5EE", "TrustAnchorRootCertificate")
    yield b"".join((VECTORS / f"x509/PKITS_data/certs/{name}.crt").read_bytes() for name in chain)
    yield from (b"\4" + P256_GENERATOR, b"\3" + P256_GENERATOR[:32], der(0x13, b"edwards25519"))
    yield der(0x30, der(2, KEY), der(2, KEY))


def policy() -> Iterator[bytes]:
    for page in sorted((ROOT / "Documentation").rglob("*.md")):
        for blocks in sections(str(page), "policy").values():
            for block in (block.replace("bin/netauth", "bin/true") for block in blocks):
                yield block.encode()
                for line in re.findall(r"^[a-z].*", block, re.MULTILINE):
                    yield f"version 1\nservice imap port 143\n{line}".encode()
    text = 'version 1\r\nmode permissive\ngrace 5 min\ndeny group "a b", 7 to connect port 1-9 udp'
    yield from (text.encode(), text.encode("utf-16"))


def enrolled() -> Iterator[bytes]:
    keys = tuple(base64.b64encode(bytes([n]) * 32) for n in range(1, 5))
    text = (
        b"tunnel wg0 51820 10.77.0.1/24, fd77::1/64\nuser alice 1001 %s\n"
        b'revoked "b b" 1002 %s\nhost one %s 10.77.0.2, fd77::2\n'
        b"host two %s 10.78.0.0/16 [::1]:51820\n" % keys
    )
    yield from (b"version 1\n" + part for part in (text, *text.splitlines()))
    yield b"version 1\nauthority here %s %s 10.77.0.1 a:1\nuser c - %s weak until 2031-12-31\n" % (
        keys[:3]
    )


def roster() -> Iterator[bytes]:
    key = base64.b64encode(KEY)
    lines = b"user alice - %s weak\n", b"host web %s 10.0.0.1 until 2031-12-31\n"
    for line in *lines, b"revoked-host mail %s\nbarred bob\n":
        signature = b"signature %s\n" % base64.b64encode(bytes(64))
        yield b"roster 1 serial 2 signed 3 for 4\n" + line % key + signature


def client() -> Iterator[bytes]:
    def strings(*parts: bytes) -> bytes:
        return b"".join(struct.pack(">I", len(part)) + part for part in parts)

    public = strings(b"ssh-ed25519", KEY)
    yield b"\x0c\0\0\0\2" + strings(public, b"a comment", strings(b"ssh-rsa"), b"")
    yield b"\x0e" + strings(strings(b"ssh-ed25519", bytes(64)))
    yield b"ssh-ed25519 %s alice@laptop" % base64.b64encode(public)
    base_point = base64.b64encode(b"\x58" + b"\x66" * 31)
    yield b"%s,%s,10.77.0.1,[::1]:51820" % (base_point, base64.b64encode(KEY))


def answers() -> Iterator[bytes]:
    lines = ["passwd:ldap::", "passwd:ldap:erin:0,7,7:/home:/bin/sh", "initgroups:ldap:erin:1,2"]
    yield from (f"netauth answers 1\n{part}\n".encode() for part in ("\n".join(lines), *lines))


def saved_policy() -> Iterator[bytes]:
    for text in policy():
        data = b"netauth annex 1\0"
        for kind, record in (5, b"a long name"), (10, b"/gone"), (8, b"policy"), (9, text):
            data += struct.pack("III", kind, 7, len(record) + 1) + record
            data += bytes(4 - len(record) % 4)
        yield data


def log() -> Iterator[bytes]:
    for number, (op, kind) in enumerate([("login", 2), ("renew", 4)]):
        text = struct.pack(">16sIHH96x32s32xB63x", b"netauth proof v1", kind, 9, 7, KEY, number)
        fields = f"op={op} acct_uid=1001 text={text.hex()} signature={bytes(64).hex()} res=1"
        yield f"type=KERNEL_OTHER msg=audit(1.0:7): module=netauth {fields}\x1dUID=x\n".encode()


def criteria() -> Iterator[bytes]:
    plain = f"zia-criteria 1\nperiod 5\nviolations allow\npcr 0 any\npcr 9 {KEY.hex()}\n"
    plain += f"{KEY.hex()}  /bin/a\\x20\n# Comment\nrequire /bin/a\n"
    yield plain.encode()
    yield f"{plain}serial 3\nhost laptop\nsignature {bytes(64).hex()}\n".encode()


def attest() -> Iterator[bytes]:
    def ask(kind: int, body: bytes) -> bytes:
        return struct.pack("<HBBB", 2 + len(body), 0, 1, kind) + body

    def field(data: bytes) -> bytes:
        return struct.pack("<I", len(data)) + data

    entries, pcr = b"", bytes(32)
    for path in b"boot_aggregate", b"/bin/a":
        data = field(b"sha256:\0" + KEY) + field(path + b"\0") + field(b"")
        entries += struct.pack("<I", 10) + b"1" * 20 + field(b"ima-sig") + field(data)
        pcr = sha256(pcr + sha256(data))
    qualifier = sha256(b"zia attest quote 1" + RANDOM + bytes(32))
    attested = struct.pack(">4sHHH32s25x", b"\xffTCG", 0x8018, 0, 32, qualifier)
    attested += struct.pack(">IHB3sH", 1, 11, 3, b"\xff\7\0", 32) + sha256(bytes(320) + pcr)
    quote = ask(1, P256_GENERATOR) + ask(2, bytes(320 + 64) + attested)
    good = 2 * quote + ask(3, bytes(4) + entries)
    yield from (good, good + ask(3, struct.pack("<I", 2) + entries) + quote)
    yield ask(4, 2 * P256_GENERATOR) + ask(5, RANDOM)
    for text in criteria():
        halves = ((0, text[:40]), (40, text[40:]))
        yield good + b"".join(ask(6, struct.pack("<II", at, len(text)) + t) for at, t in halves)


def domain() -> Iterator[bytes]:
    yield b"NCRK\1\2\0\0" + b"1" * 20 + b"2" * 20 + bytes(96)
    yield b"ZIAF\1\1" + 3 * KEY + b"\x20\0" + RANDOM
    service = bytes.fromhex("7a1a00016e634f729d5b746f6b656e31")[::-1]
    yield bytes(14) + b"\2\1\6\x1b\x21" + service + RANDOM[:10]
    for role, name, keys in (1, b"host", KEY), (2, b"token", KEY + RANDOM):
        cert = struct.pack("<4sBBxxQQ32s64s64x", b"NCRC", 1, role, 0, 2**64 - 1, KEY, name)
        kek = struct.pack("<H20sBBxx64s", 1, KEY, 1, 0, b"user:a")
        sealed = bytes(48 + 32 + 32) if role == 2 else b""
        yield b"ZIAU\1\0\0\0" + bytes(72) + cert + b"\1a\1\0" + KEY + kek + sealed + bytes(64)
        entry = struct.pack("<HB6s16xBBII", 1, 6, b"user:a", 1, 0, 1, 2)
        yield bytes(40) + b"\1\0" + cert + bytes(33) + b"\1a" + entry + b"\1\0\0\0\1a"
        yield b"zia-%s-1-" % name + base64.urlsafe_b64encode(keys + sha256(keys)[:4]).rstrip(b"=")


def softhsm() -> Iterator[bytes]:
    private = struct.pack(">QQQB", 1, 2, 1, 0xFF) + struct.pack(">3Q", 0, 2, 4)
    yield private + struct.pack(">3Q", 0x11, 3, 32) + RANDOM + struct.pack(">4Q", 0x600, 5, 1, 1)
    yield struct.pack(">4Q", 1, 0x8000534D, 3, 72) + (3 * RANDOM)[:72]


def token() -> Iterator[bytes]:
    def ask(service: int, body: bytes) -> bytes:
        parts = enumerate(body[at : at + 1176] for at in range(0, len(body) or 1, 1176))
        head = struct.Struct("<HBxBBIIIQ")
        return b"".join(
            head.pack(len(part), service, service > 1, index, service, len(body), 1, 0) + part
            for index, part in parts
        )

    for name in b"one", b"trusted":
        refs = name.ljust(20, b"\0") + b"other".ljust(20, b"\0")
        head = b"NCRK\1\2\0\0" + refs
        slot = keksets.siv_encrypt(keksets.kdf(KEY, b"ncr kek 1"), head, b"set key", RANDOM)
        descriptor, wrapped = head + 2 * slot, keksets.wrap(RANDOM, KEY)
        yield ask(1, b"") + ask(2, refs[:20] + b"two".ljust(20, b"\0")) + ask(5, b"") + ask(6, b"")
        yield ask(7, b"")
        yield from (ask(3, descriptor + count * wrapped) for count in (1, 40))
        yield ask(4, descriptor + b"\x20")


def store() -> Iterator[bytes]:
    fields = {1: b"label", 2: b"id", 3: b"value", 5: struct.pack("<HHI", 8, 7, 2), 9: b"later"}
    body = b"".join(struct.pack("<II", tag, len(data)) + data for tag, data in fields.items())
    for kind in range(1, 5):
        yield struct.pack("<8sIIQQ", b"NCRSTORE", 1, kind, SERIAL, 1) + body
    yield struct.pack("<8sI32s104x", b"NCRTOKEN", 1, b"label")
    fields = {4: struct.pack(">BIIB", 1, 2, 1, 1), 6: b"sealed key", 7: b"ciphertext"}
    body = b"".join(struct.pack("<II", tag, len(data)) + data for tag, data in fields.items())
    yield struct.pack("<8sIIQQ", b"NCRSTORE", 2, 4, SERIAL, 1) + body


def dictionary(*patterns: str) -> str:
    """In libFuzzer's form: the strings in those sources that are not sentences."""
    text = "".join(path.read_text() for pattern in patterns for path in ROOT.glob(pattern))
    words = re.findall(r'"([\w@:=.-]+|[A-Z0-9 -]+)"', re.sub(r"#include.*", "", text))
    return "".join(f'"{word}"\n' for word in sorted({"1", *words}) if len(word) < 64)


# For each target, its seeds and the sources of its dictionary.
SEEDS: dict[str, tuple[Callable[[], Iterator[bytes]], list[str]]] = {
    "keyfile": (keyfile, ["userspace/ncrtool/keyfile/*.c"]),
    "certificate": (certificate, ["lib/der/curve.c"]),
    "softhsm": (softhsm, []),
    "store": (store, []),
    "policy": (policy, ["userspace/netauth/policy/*.c"]),
    "enrolled": (enrolled, ["userspace/netauth/members/lines.c"]),
    "roster": (roster, ["userspace/netauth/members/lines.c"]),
    "client": (client, []),
    "answers": (answers, []),
    "saved-policy": (saved_policy, ["userspace/netauth/policy/*.c"]),
    "log": (log, ["userspace/netauth/verify.c"]),
    "criteria": (criteria, ["userspace/zia/attest/criteria-parse.c"]),
    "attest": (attest, ["userspace/zia/attest/criteria-parse.c", "userspace/zia/attest/ima.c"]),
    "domain": (domain, []),
    "token": (token, []),
}
