# SPDX-License-Identifier: GPL-2.0-or-later
"""Describes each public interface as lines of fact. Run, it adds new ones to the records."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from support.paths import BUILD, ROOT
from support.processor import TRIPLET

RECORDS = ROOT / "tests/promises/records"
UAPI = ("ncr/include/uapi", "zia/include/uapi", "lsm/include/uapi")
LIBRARIES = ("lib/include", "lib/netauth/include")
OURS = re.compile(r"(ncr|zia|netauth)", re.I)
# Counts of what there is, and limits that size nothing. tests/limits keeps those from shrinking.
GROWING = re.compile(
    r"\w+_ABI_VERSION|NCR_ATTR_MAX|NETAUTH_RIGHT_COUNT|NETAUTH_COUNTERS|ZIA_MAX_LOCAL_KEYS"
    r"|NCR_MAX_(BUFFER|CONTEXT)|NETAUTH_MAX_(HOSTS|SERVICES|PROGRAMS|ANNEX)"
)
PROGRAMS = ("ncrtool", "zia", "zia-token", "zia-link", "netauth")

# What no program prints: its kind, the files that define it, and how to find it there.
IN_SOURCE = [
    ("mount option", "zia/options.c", r'fsparam_\w+\("(\w+)"'),
    ("module parameter", "ncr/base/settings.c", r"MODULE_PARM_DESC\((?!token_second_ms)(\w+)"),
    ("key type", "userspace/ncrtool/type.c", r'\t(?:PAIR|SECRET)\("([\w:]+)"'),
    ("variable", "userspace/common/stores.c", r'getenv\("(NCR_\w+)'),
    ("variable", "userspace/zia/shared/places.c", r'variable\("(ZIA_\w+)'),
    ("hook variable", "userspace/zia/tool/events.c", r'setenv\("(ZIA_\w+)'),
]


def output(*words: str | Path, given: str = "") -> str:
    variables = {**os.environ, "LD_LIBRARY_PATH": str(BUILD / "lib")}
    return subprocess.check_output(words, input=given, text=True, env=variables)


class Headers:
    """All the headers below `folders`, as a compiler sees them."""

    def __init__(self, root: Path, folders: Sequence[str]) -> None:
        self.root = root
        paths = sorted(path for folder in folders for path in (root / folder).rglob("*.h"))
        self.text = "".join(f'#include "{path}"\n' for path in paths)
        self.flags = [f"-I{root / folder}" for folder in (*UAPI, *LIBRARIES)]
        self.flags += ["-idirafter", f"/usr/include/{TRIPLET}", "-xc", "-"]

    def _clang(self, *options: str, more: str = "") -> str:
        return output("clang", *options, *self.flags, given=self.text + more)

    def _declared(self, node: Any) -> Iterator[tuple[str, list[str]]]:
        name, members = node.get("name", ""), node.get("inner", [])
        if node["kind"] == "EnumDecl":
            for member in members:
                if OURS.match(member.get("name", "")):
                    yield f"{member['name']} = {{}}", [member["name"]]
        elif node["kind"] == "RecordDecl" and OURS.match(name) and members:
            yield f"struct {name}: {{}} bytes", [f"sizeof(struct {name})"]
            for field in (member for member in members if member["kind"] == "FieldDecl"):
                # A later release may give a reserved field a meaning.
                if field["name"] != "reserved":
                    kind = field["type"]["qualType"].replace(" [", "[")
                    offset = f"__builtin_offsetof(struct {name}, {field['name']})"
                    yield f"struct {name}: {kind} {field['name']} at {{}}", [offset]

    def facts(self, bits: int) -> set[str]:
        """The values of constants, and the layout of structures."""
        tree = json.loads(self._clang("-fsyntax-only", "-Xclang", "-ast-dump=json"))
        wanted = [row for node in tree["inner"] for row in self._declared(node)]
        for name, body in re.findall(r"#define (\w+) (.+)", self._clang("-E", "-dM")):
            if OURS.match(name):
                is_text = body.startswith('"')
                wanted.append((f"{name} = {body}", []) if is_text else (f"{name} = {{}}", [name]))
        wanted = [row for row in wanted if not GROWING.match(row[0])]

        terms = [term for _, needs in wanted for term in needs]
        source = "".join(f"const long long v{n} = {term};\n" for n, term in enumerate(terms))
        code = self._clang(f"-m{bits}", "-S", "-emit-llvm", "-o-", more=source)
        values = {terms[int(n)]: value for n, value in re.findall(r"@v(\d+) = .*i64 (-?\d+)", code)}
        return {line.format(*(shown(values[term]) for term in needs)) for line, needs in wanted}

    def prototypes(self) -> set[str]:
        with tempfile.NamedTemporaryFile("r") as listing:
            output("gcc", "-fsyntax-only", "-aux-info", listing.name, *self.flags, given=self.text)
            ours = rf"/\* {re.escape(str(self.root))}/\S+ \*/ extern (.*);"
            return set(re.findall(ours, Path(listing.name).read_text()))


def shown(value: str) -> str:
    return hex(int(value)) if int(value) > 1 << 24 else value


def uapi(root: Path = ROOT, bits: int = 64) -> set[str]:
    return Headers(root, UAPI).facts(bits)


def libraries(root: Path = ROOT) -> set[str]:
    headers = Headers(root, LIBRARIES)
    return (headers.facts(64) | headers.prototypes()) - uapi(root)


def helped(program: Path, *command: str) -> Iterator[str]:
    """What `--help` says of a program or one command, and of each command that it lists."""
    text, name = output(program, *command, "--help"), " ".join((program.name, *command))
    sections = dict(re.findall(r"^(\w+):\n((?:  .*\n)+)", text, re.M))
    usage = re.sub(r"\[.*?\]", "", text.splitlines()[0]).split()[2 + len(command) :]
    required = [word for word in usage if word.startswith("--")]
    yield f"{name}: needs {' and '.join([str(len(usage) - 2 * len(required)), *required])}"
    for option, value in re.findall(r"^  (--\S+)( [A-Z])?", sections["Options"], re.M):
        yield f"{name} {option}{' VALUE' * bool(value)}"
    for algorithm in re.findall(r"[\w-]+", sections.get("Algorithms", "")):
        yield f"{name} --algorithm {algorithm}"
    rows = sections.get("Commands", "").splitlines()
    width = next((n for n in range(16, 40) if all(row[n] == " " != row[n + 1] for row in rows)), 0)
    for row in rows:
        yield from helped(program, *row[:width].split())


def defined(root: Path = ROOT) -> set[str]:
    return {
        f"{kind} {name}"
        for kind, files, pattern in IN_SOURCE
        for path in root.glob(files)
        for name in re.findall(pattern, path.read_text())
    }


def commands() -> set[str]:
    programs = (BUILD / "userspace" / name / name for name in PROGRAMS)
    return {line for program in programs for line in helped(program)} | defined()


DESCRIBERS: dict[str, Callable[[], set[str]]] = {
    "uapi": uapi,
    "libraries": libraries,
    "commands": commands,
}


def recorded(name: str) -> set[str]:
    return set((RECORDS / f"{name}.txt").read_text().splitlines())


def main() -> None:
    """It never drops a line."""
    for name, describe in DESCRIBERS.items():
        lines = sorted(recorded(name) | describe())
        (RECORDS / f"{name}.txt").write_text("".join(f"{line}\n" for line in lines))


if __name__ == "__main__":
    main()
