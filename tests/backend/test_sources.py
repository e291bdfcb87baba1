# SPDX-License-Identifier: GPL-2.0-or-later
"""The scripts that fetch wolfSSL and mend it, and the assembly that results."""

import hashlib
import os
import re
import shutil
import subprocess
import tarfile

import pytest

from support.paths import BUILD, ROOT

SCRIPTS = ROOT / "ncr/backend/wolf"
ORIGINAL = BUILD / "wolfssl.origin"
ASSEMBLY = "wolfcrypt/src/sp_x86_64_asm.S"
ARITHMETIC = "wolfcrypt/src/sp_x86_64.c"
VERSION = "wolfssl/version.h"


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def red_zone_users(text):
    """The functions that reach below %rsp, or take back stack that they had given up."""
    function = r"(?ms)^(?:SYM_FUNC_START\()?(sp_\w+)[:)]$(.*?)^(?:SYM_FUNC_END|\.size)"
    use = r"(?ms)-\w+\(%rsp|addq\s+\S+ %rsp$.*subq\s+\S+ %rsp$"
    return {name for name, body in re.findall(function, text) if re.search(use, body)}


def test_mended_assembly_keeps_out_of_the_red_zone():
    text = (BUILD / "wolfssl" / ASSEMBLY).read_text()
    assert "SYM_FUNC_START(sp_521_mont_mul_avx2_9)" in text
    assert red_zone_users(text) == set()


def test_original_assembly_does_not():
    users = red_zone_users((ORIGINAL / ASSEMBLY).read_text())
    assert users >= {"sp_521_mont_mul_avx2_9", "sp_521_mont_sqr_avx2_9"}


def test_code_that_handles_secrets_never_divides():
    """The time that the processor's division takes depends on its operands."""
    folder = BUILD / "tests/backend/native/ncr"

    def divides(name):
        return bool(re.search(r"\ti?div", run("objdump", "-d", folder / name).stdout))

    assert divides("prime.o")  # It lists the small primes.
    assert not any(map(divides, ["wolf/sp.o", "wolf/edwards.o", "number.o", "rsa.o", "rsa_key.o"]))


def test_the_module_has_no_pext_or_pdep():
    """On Zen 1 and 2 they take the longer, the more bits their mask has."""
    instruction = r"\sp(ext|dep)[lq]?\s"
    assert re.search(instruction, (ORIGINAL / ASSEMBLY).read_text())
    code = run("objdump", "-d", BUILD / "kbuild/ncr/ncr.ko").stdout
    assert "\tmulx" in code
    assert not re.search(instruction, code)


def mend(*body):
    lines = [
        ".type\tsp_f,@function",
        "sp_f:",
        *(f"\t{line}" for line in body),
        ".size\tsp_f,.-sp_f",
    ]
    return run("awk", "-f", SCRIPTS / "mend-asm.awk", input="\n".join(lines) + "\n")


def test_raised_stack_pointer_is_rebased():
    result = mend(
        "subq\t$0x21, %rsp",
        "addq\t$16, %rsp",
        "movq\t%rax, -8(%rsp)",
        "movq\t(%rsp), %rax",
        "subq\t$16, %rsp",
        "addq\t$0x21, %rsp",
        "repz retq",
    )
    assert " ".join(result.stdout.split()) == (
        "#include <linux/linkage.h> SYM_FUNC_START(sp_f) subq $40, %rsp movq %rax, 8(%rsp) "
        "movq 16(%rsp), %rax addq $40, %rsp RET SYM_FUNC_END(sp_f)"
    )


def test_a_mask_is_inverted_for_its_shifts_and_for_nothing_else():
    result = mend(
        "pextq\t%rcx, %r8, %r8",
        "sbbq\t%r8, %r9",
        "pextq\t%rcx, %r10, %r10",
        "movq\t%rcx, %rax",
        "pextq\t%rcx, %r8, %r8",
        "pextq\t%rbp, %r8, %r8",
        "repz retq",
    )
    by_rcx, r10, by_rbp = (
        2 * f"shrxq %{mask}, %{word}, %{word} "
        for mask, word in [("rcx", "r8"), ("rcx", "r10"), ("rbp", "r8")]
    )
    assert " ".join(result.stdout.split()[3:-1]) == (
        f"notq %rcx {by_rcx}sbbq %r8, %r9 {r10}notq %rcx movq %rcx, %rax "
        f"notq %rcx {by_rcx}notq %rcx notq %rbp {by_rbp}notq %rbp RET"
    )


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (["movq\t%rax, -8(%rsp)"], "may use the red zone"),
        (["andq\t$-32, %rsp"], "may use the red zone"),
        (["addq\t$16, %rsp", "movq\t-24(%rsp), %rax", "subq\t$16, %rsp"], "may use the red zone"),
        (["addq\t$16, %rsp", "subq\t$8, %rsp"], "by different amounts"),
        (["addq\t$16, %rsp", "jz\tL_1", "subq\t$16, %rsp"], "control flow"),
        (["addq\t$16, %rsp", "movq\t%rsp, %rax", "subq\t$16, %rsp"], "unknown use"),
        (["pextq\t%rcx, %r8, %r9"], "unknown use of pext"),
        (["pextq\t%rcx, %rcx, %rcx"], "unknown use of pext"),
        (["pdepq\t%rcx, %r8, %r8"], "constant time"),
        (["retq"], "needs a thunk"),
        (["jmpq\t*%rax"], "needs a thunk"),
    ],
)
def test_unknown_assembly_stops_the_build(body, complaint):
    result = mend(*body)
    assert result.returncode == 1
    assert re.search(f"sp_f: .*{complaint}.*needs new rules", result.stderr)


@pytest.mark.parametrize(
    ("name", "old", "new", "complaint"),
    [
        (VERSION, r'STRING "[\d.]+"', 'STRING "5.8.0"', None),
        (VERSION, r'STRING "[\d.]+"', 'STRING "5.8.2"', "5.8.2 is not under GPL-2.0"),
        (VERSION, r'STRING "[\d.]+"', 'STRING "5.10.0"', "5.10.0 is not under GPL-2.0"),
        (ARITHMETIC, "either version 2", "either version 3", "is not under GPL-2.0"),
        (ARITHMETIC, r"recode_neg_6_7\[y\]", "recode_neg_6_7[z]", "needs new rules"),
    ],
)
def test_preparing_another_version(tmp_path, name, old, new, complaint):
    source = tmp_path / "a source"
    for folder in "wolfssl", "wolfcrypt/src":
        shutil.copytree(ORIGINAL / folder, source / folder, copy_function=os.symlink)
    text, changes = re.subn(old, new, (source / name).read_text())
    (source / name).unlink()
    (source / name).write_text(text)

    result = run(SCRIPTS / "prepare", source, tmp_path / "out")
    assert changes == 1
    assert result.returncode == (1 if complaint else 0)
    assert complaint in result.stderr if complaint else not result.stderr


def test_preparing_what_is_not_wolfssl(tmp_path):
    result = run(SCRIPTS / "prepare", tmp_path, tmp_path / "out")
    assert result.returncode == 1
    assert "check WOLFSSL_SRC" in result.stderr


@pytest.fixture
def archive(tmp_path):
    """A repository on disk, with a source package of the right name."""
    tree, folder = tmp_path / "wolfssl-1", tmp_path / "archive"
    tree.mkdir()
    folder.mkdir()
    (tree / "marker").write_text("fetched")
    with tarfile.open(folder / "wolfssl_1.tar.gz", "w:gz") as tar:
        tar.add(tree, tree.name)

    def description(*names):
        files = {name: (folder / name).read_bytes() for name in names}
        text = "Format: 1.0\nVersion: 1\nBinary: wolfssl\n"
        for field, algorithm in ("Checksums-Sha256", "sha256"), ("Files", "md5"):
            text += f"{field}:\n" + "".join(
                f" {hashlib.new(algorithm, data).hexdigest()} {len(data)} {name}\n"
                for name, data in files.items()
            )
        return text

    (folder / "wolfssl_1.dsc").write_text("Source: wolfssl\n" + description("wolfssl_1.tar.gz"))
    listing = description("wolfssl_1.dsc", "wolfssl_1.tar.gz")
    (folder / "Sources").write_text("Package: wolfssl\nDirectory: .\n" + listing)
    return folder


def fetch(tmp_path, sources):
    """Runs the script on a machine whose apt has these files, and a repository that is gone."""
    etc, out = tmp_path / "etc", tmp_path / "out"
    (etc / "sources.list.d").mkdir(parents=True)
    out.mkdir()
    for name, text in {**sources, "sources.list.d/a.list": f"deb file:{tmp_path}/gone ./"}.items():
        (etc / name).write_text(text)
    (tmp_path / "apt.conf").write_text(f'Dir::Etc "{etc}";\n')
    return run(SCRIPTS / "fetch", out, env={**os.environ, "APT_CONFIG": tmp_path / "apt.conf"})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("sources.list", "# A comment\n  deb\t[trusted=yes] file:{} ./\n"),
        ("sources.list.d/b.sources", "Types: deb\nURIs: file:{}\nSuites: ./\nTrusted: yes\n"),
    ],
)
def test_fetching_from_either_kind_of_list(tmp_path, archive, name, text):
    result = fetch(tmp_path, {name: text.format(archive)})
    assert result.returncode == 0, result.stderr
    assert (tmp_path / "out/source/marker").read_text() == "fetched"


def test_fetching_without_the_archive(tmp_path):
    result = fetch(tmp_path, {})
    assert result.returncode == 1
    assert "or set WOLFSSL_SRC" in result.stderr
