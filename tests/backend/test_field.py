# SPDX-License-Identifier: GPL-2.0-or-later
"""Each assembly routine for a curve's field that the mended C calls, on awkward operands.

wolfCrypt keeps numbers below R but not always below p, and some of its routines lose a carry on
those. Random keys would show that about once in a billion operations.
"""

import re
import subprocess

import backend

# What each gives modulo p, and how many operands come before the modulus.
ROUTINES = {
    "add": (2, lambda a, b, r, p: a + b),
    "sub": (2, lambda a, b, r, p: a - b),
    "sub_dbl": (2, lambda a, b, r, p: a - 2 * b),
    "mul": (2, lambda a, b, r, p: a * b * r),
    "sqr": (1, lambda a, b, r, p: a * a * r),
    "dbl": (1, lambda a, b, r, p: 2 * a),
    "tpl": (1, lambda a, b, r, p: 3 * a),
    "div2": (1, lambda a, b, r, p: a * ((p + 1) // 2)),
}


def called_routines(bits):
    command = ["nm", "--undefined-only", backend.LIBRARY.parent / "ncr/wolf/sp.o"]
    symbols = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    found = re.findall(rf"(sp_{bits}_(?:mont_|(?=div2))(\w+?)(?:_avx2)?_\d)$", symbols, re.M)
    return {symbol: name for symbol, name in found if not re.search("order|reduce", name)}


def test_routines_are_exact(curve, cpu, rng):
    p, bits = curve.prime, curve.prime.bit_length()
    size, r_inverse = 8 * -(-bits // 64), pow(2, -bits, p)

    def operand():
        parts = (rng.choice([0, 1, 2**31, 2**32 - 1, rng.getrandbits(32)]) for _ in range(17))
        value = sum(part << 32 * i for i, part in enumerate(parts))
        near = rng.randrange(-3, 3)
        return rng.choice([value, p - value, p + near, near]) % 2**bits

    routines = called_routines(bits)
    assert {"add", "sub", "dbl", "div2"} <= set(routines.values()) <= set(ROUTINES)
    for symbol, name in routines.items():
        if ("avx2" in symbol) != (cpu == "avx2"):
            continue
        count, expected = ROUTINES[name]
        for _ in range(2000):
            a, b, out = operand(), operand(), backend.buffer(2 * size)
            operands = (value.to_bytes(size, "little") for value in (*(a, b)[:count], p))
            backend.call_for_word(symbol, out, *operands, 1)
            result = int.from_bytes(out[:size], "little")
            assert result < 2**bits
            assert result % p == expected(a, b, r_inverse, p) % p, (symbol, hex(a), hex(b))
