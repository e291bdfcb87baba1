# SPDX-License-Identifier: GPL-2.0-or-later
"""A program that is written against one release works with every later one."""

import re
import shutil

import pytest

import interfaces
from interfaces import output, recorded
from support.paths import BUILD, ROOT

NCR_H = "ncr/include/uapi/linux/ncr.h"
SYMBOLS = {"libncr1": "lib/libncr.so.1", "libnetauth1": "lib/netauth/libnetauth.so.1"}


def compare(record, now):
    if lost := record - now:
        pytest.fail("\n".join(["This breaks programs. Put back:", *sorted(lost)]))


def fails(pattern):
    return pytest.raises(pytest.fail.Exception, match=f"(?s){pattern}")


def exported(library):
    rows = re.findall(r" ([A-Z]) (\S+)", output("nm", "-D", "--defined-only", library))
    return {f"{name}@{name}" if kind == "A" else name.replace("@@", "@") for kind, name in rows}


def symbols(package):
    return set(re.findall(r"^ (\S+)", (ROOT / f"debian/{package}.symbols").read_text(), re.M))


@pytest.fixture
def edited(tmp_path):
    """A copy of the interfaces' sources, with one change."""

    def edit(path, old, new):
        for folder in (*interfaces.UAPI, *interfaces.LIBRARIES):
            shutil.copytree(ROOT / folder, tmp_path / folder)
        text = (ROOT / path).read_text()
        assert old in text
        (tmp_path / path).write_text(text.replace(old, new))
        return tmp_path

    return edit


@pytest.mark.parametrize("name", interfaces.DESCRIBERS)
def test_the_interface_has_all_that_is_recorded(name):
    """tests/zia-tool/test_volumes.py mounts with each of the mount options."""
    record = {line for line in recorded(name) if not line.startswith("mount option ")}
    compare(record, interfaces.DESCRIBERS[name]())


def test_the_uapi_is_the_same_for_32_bit_callers():
    compare(recorded("uapi"), interfaces.uapi(bits=32))


def test_no_structure_of_the_uapi_has_a_hole():
    headers = interfaces.Headers(ROOT, interfaces.UAPI)

    def warnings(more):
        command = ["gcc", "-fsyntax-only", "-Wpadded", *headers.flags]
        return output("sh", "-c", '"$@" 2>&1', "-", *command, given=headers.text + more)

    assert warnings("") == ""
    assert "padding struct" in warnings("struct holed { __u8 a; __u32 b; };")


@pytest.mark.parametrize("package", SYMBOLS)
def test_the_library_has_every_recorded_symbol(package):
    compare(symbols(package), exported(BUILD / SYMBOLS[package]))


@pytest.mark.parametrize(
    ("old", "new", "bits", "complaint"),
    [
        ("NCR_ATTR_IV = 37", "NCR_ATTR_IV = 60", 64, "Put back.*NCR_ATTR_IV = 37"),
        ("NCR_IOC(0x84)", "NCR_IOC(0xa4)", 64, "Put back.*NCRIO_KEY_GENERATE = 0x4010b984"),
        ("size;\n\t__u32 flags;", "flags;\n\t__u32 size;", 64, "Put back.*size at 0"),
        ("__aligned_u64 addr;", "unsigned long addr;", 32, "Put back.*ncr_buffer"),
    ],
)
def test_a_change_to_the_uapi_is_noticed(edited, old, new, bits, complaint):
    with fails(complaint):
        compare(recorded("uapi"), interfaces.uapi(edited(NCR_H, old, new), bits))


def test_an_addition_to_the_uapi_is_no_break(edited):
    now = interfaces.uapi(edited(NCR_H, "\t__NCR_ATTR_END\n", "NCR_ATTR_NEW = 99, __NCR_ATTR_END"))
    assert "NCR_ATTR_NEW = 99" in now
    compare(recorded("uapi"), now)


def test_a_change_to_a_prototype_is_noticed(edited):
    root = edited("lib/include/ncr/token.h", "int ncr_token_watch(", "long ncr_token_watch(")
    with fails("Put back:\nint ncr_token_watch "):
        compare(recorded("libraries"), interfaces.libraries(root))


def test_a_lost_symbol_is_noticed(tmp_path):
    names = {name.split("@")[0] for name in symbols("libnetauth1") if name.split("@")[0].islower()}
    source = "".join(f"void {name}(void) {{}}\n" for name in names - {"pre_accept"})
    script = f"-Wl,--version-script={ROOT}/lib/netauth/libnetauth.map"
    output("gcc", "-shared", script, "-o", tmp_path / "stub.so", "-xc", "-", given=source)
    with fails("Put back:\npre_accept@NETAUTH_1$"):
        compare(symbols("libnetauth1"), exported(tmp_path / "stub.so"))


def test_a_lost_flag_is_noticed(tmp_path):
    program = tmp_path / "zia-link"
    real = BUILD / "userspace/zia-link/zia-link"
    program.write_text(f'#!/bin/sh\n"{real}" "$@" | grep -v -e --background\n')
    program.chmod(0o755)
    record = {line for line in recorded("commands") if line.startswith("zia-link")}
    with fails("Put back:\nzia-link --background$"):
        compare(record, set(interfaces.helped(program)))
