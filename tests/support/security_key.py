# SPDX-License-Identifier: GPL-2.0-or-later
"""Usage: python3 -m support.security_key FOLDER

A FIDO2 security key on /dev/uhid, with as much of CTAP 2 as hmac-secret needs. It prints the path
of its device, and is plugged in until the process ends. Its state is in FOLDER, where these files
change what it does:

    pin           its PIN            no-touch       nobody touches it
    tries         PIN tries left     no-extension   it lacks hmac-secret
"""

import hmac
import os
import struct
import sys
import time
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any

import cbor2
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.hashes import SHA256

REPORT = 64
DESCRIPTOR = bytes.fromhex("06d0f10901a1010920150026ff007508954081020921150026ff00750895409102c0")
UHID_OUTPUT, UHID_CREATE, UHID_INPUT, BUS_USB = 6, 11, 12, 3
HID_INIT, HID_CBOR, HID_CANCEL, HID_ERROR = 0x86, 0x90, 0x91, 0xBF
INVALID_COMMAND, NO_CREDENTIALS, NOT_TOUCHED = 0x01, 0x2E, 0x2F
PIN_INVALID, PIN_BLOCKED, PIN_AUTH_INVALID, PIN_REQUIRED = 0x31, 0x32, 0x33, 0x36
PRESENT, VERIFIED, ATTESTED, EXTENSIONS = 1, 4, 0x40, 0x80
CURVE, ES256, MAX_TRIES = ec.SECP256R1(), -7, 8

Map = dict[Any, Any]


class CtapError(Exception):
    pass


def mac(key: bytes, *parts: bytes) -> bytes:
    return hmac.digest(key, b"".join(parts), "sha256")


def cbc(key: bytes) -> Cipher[modes.CBC]:
    return Cipher(algorithms.AES(key), modes.CBC(bytes(16)))


def cose(key: ec.EllipticCurvePrivateKey, algorithm: int) -> Map:
    point = key.public_key().public_numbers()
    return {1: 2, 3: algorithm, -1: 1, -2: point.x.to_bytes(32), -3: point.y.to_bytes(32)}


class Authenticator:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not (folder / "secret").exists():
            (folder / "secret").write_bytes(os.urandom(32))
        self.secret = (folder / "secret").read_bytes()
        self.agreement, self.pin_token = ec.generate_private_key(CURVE), os.urandom(32)

    def has(self, name: str) -> bool:
        return (self.folder / name).exists()

    def touch(self) -> None:
        if self.has("no-touch"):
            raise CtapError(NOT_TOUCHED)

    def shared_secret(self, peer: Map) -> bytes:
        x, y = int.from_bytes(peer[-2]), int.from_bytes(peer[-3])
        public = ec.EllipticCurvePublicNumbers(x, y, CURVE).public_key()
        return sha256(self.agreement.exchange(ec.ECDH(), public)).digest()

    def verification(self, client_hash: bytes, proof: bytes | None) -> int:
        if proof is not None and proof != mac(self.pin_token, client_hash)[:16]:
            raise CtapError(PIN_AUTH_INVALID)
        return 0 if proof is None else VERIFIED

    def signing_key(self, credential: bytes) -> ec.EllipticCurvePrivateKey:
        return ec.derive_private_key(int.from_bytes(mac(self.secret, credential)[:31]), CURVE)

    def sign(self, credential: bytes, data: bytes) -> bytes:
        return self.signing_key(credential).sign(data, ec.ECDSA(SHA256()))

    def get_info(self, _: Map) -> Map:
        extensions = [] if self.has("no-extension") else ["hmac-secret"]
        return {
            1: ["FIDO_2_0"],
            2: extensions,
            3: bytes(16),
            4: {"clientPin": self.has("pin")},
            6: [1],
        }

    def client_pin(self, request: Map) -> Map:
        record = self.folder / "tries"
        tries = int(record.read_text()) if record.exists() else MAX_TRIES
        if request[2] == 1:
            return {3: tries}
        if request[2] == 2:
            return {1: cose(self.agreement, -25)}
        if request[2] != 5:
            raise CtapError(INVALID_COMMAND)
        if not tries:
            raise CtapError(PIN_BLOCKED)
        shared, pin = self.shared_secret(request[3]), (self.folder / "pin").read_text().strip()
        if cbc(shared).decryptor().update(request[6]) != sha256(pin.encode()).digest()[:16]:
            record.write_text(str(tries - 1))
            raise CtapError(PIN_INVALID if tries > 1 else PIN_BLOCKED)
        record.unlink(missing_ok=True)
        return {2: cbc(shared).encryptor().update(self.pin_token)}

    def make_credential(self, request: Map) -> Map:
        if self.has("pin") and 8 not in request:
            raise CtapError(PIN_REQUIRED)
        flags = self.verification(request[1], request.get(8)) | PRESENT | ATTESTED
        self.touch()
        party, nonce = sha256(request[2]["id"].encode()).digest(), os.urandom(16)
        credential = nonce + mac(self.secret, party, nonce)
        asked = request.get(6, {}).get("hmac-secret") and not self.has("no-extension")
        data = party + struct.pack(">BI16xH", flags | EXTENSIONS * bool(asked), 0, len(credential))
        data += credential + cbor2.dumps(cose(self.signing_key(credential), ES256))
        data += cbor2.dumps({"hmac-secret": True}) if asked else b""
        statement = {"alg": ES256, "sig": self.sign(credential, data + request[1])}
        return {1: "packed", 2: data, 3: statement}

    def hmac_secret(self, credential: bytes, flags: int, asked: Map) -> bytes:
        """As CTAP 2.1 has it, the secret differs with and without the PIN."""
        shared = self.shared_secret(asked[1])
        if asked[3] != mac(shared, asked[2])[:16]:
            raise CtapError(PIN_AUTH_INVALID)
        key = mac(self.secret, b"hmac-secret", credential, bytes([flags & VERIFIED]))
        output = mac(key, cbc(shared).decryptor().update(asked[2]))
        return bytes(cbor2.dumps({"hmac-secret": cbc(shared).encryptor().update(output)}))

    def get_assertion(self, request: Map) -> Map:
        flags, party = (
            self.verification(request[2], request.get(6)),
            sha256(request[1].encode()).digest(),
        )
        offered = (entry["id"] for entry in request.get(3, []))
        credential = next((c for c in offered if c[16:] == mac(self.secret, party, c[:16])), None)
        if not credential:
            raise CtapError(NO_CREDENTIALS)
        extension = b""
        if request.get(5, {}).get("up", True):
            self.touch()
            flags |= PRESENT
            if asked := request.get(4, {}).get("hmac-secret"):
                extension = self.hmac_secret(credential, flags, asked)
        data = party + struct.pack(">BI", flags | EXTENSIONS * bool(extension), 0) + extension
        named = {"id": credential, "type": "public-key"}
        return {1: named, 2: data, 3: self.sign(credential, data + request[2])}

    def serve(self, message: bytes) -> bytes:
        commands: dict[int, Callable[[Map], Map]] = {
            1: self.make_credential,
            2: self.get_assertion,
            4: self.get_info,
            6: self.client_pin,
        }
        if message[0] not in commands:
            return bytes([INVALID_COMMAND])
        try:
            reply = commands[message[0]](cbor2.loads(message[1:]) if message[1:] else {})
        except CtapError as error:
            return bytes(error.args)
        return b"\0" + bytes(cbor2.dumps(reply))


class Transport:
    """CTAPHID, for one client at a time."""

    def __init__(self) -> None:
        self.uhid, name = os.open("/dev/uhid", os.O_RDWR), f"security key {os.getpid()}"
        layout = "<I128s128xHHIIII"
        head = struct.pack(layout, UHID_CREATE, name.encode(), len(DESCRIPTOR), BUS_USB, 1, 1, 0, 0)
        os.write(self.uhid, head + DESCRIPTOR)
        while not (nodes := list(self.nodes_called(name))):
            time.sleep(0.05)
        self.path = nodes[0]

    @staticmethod
    def nodes_called(name: str) -> list[Path]:
        found = Path("/sys/class/hidraw").glob("*")
        try:
            ours = [n for n in found if f"={name}\n" in (n / "device/uevent").read_text()]
        except OSError:
            return []
        return [node for node in (Path("/dev", n.name) for n in ours) if node.exists()]

    def read_report(self) -> bytes:
        while (event := os.read(self.uhid, 8192))[0] != UHID_OUTPUT:
            pass
        return event[5:][:REPORT]  # After the event's type and the report's number.

    def receive(self) -> tuple[bytes, int, bytes]:
        report = self.read_report()
        channel, command, length = struct.unpack_from(">4sBH", report)
        message = report[7:]
        while len(message) < length:
            message += self.read_report()[5:]
        return channel, command, message[:length]

    def send(self, channel: bytes, command: int, message: bytes) -> None:
        rest, room = struct.pack(">H", len(message)) + message, REPORT - 5
        for number, at in enumerate(range(0, len(rest), room)):
            report = channel + bytes([number - 1 if number else command]) + rest[at : at + room]
            os.write(self.uhid, struct.pack(f"<IH{REPORT}s", UHID_INPUT, REPORT, report))


def main() -> None:
    authenticator, transport = Authenticator(Path(sys.argv[1])), Transport()
    print(transport.path, flush=True)
    while True:
        channel, command, message = transport.receive()
        if command == HID_INIT:
            transport.send(channel, command, message + os.urandom(4) + bytes([2, 1, 0, 0, 0x0C]))
        elif command == HID_CBOR:
            transport.send(channel, command, authenticator.serve(message))
        elif command != HID_CANCEL:
            transport.send(channel, HID_ERROR, bytes([INVALID_COMMAND]))


if __name__ == "__main__":
    main()
