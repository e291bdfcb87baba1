# SPDX-License-Identifier: GPL-2.0-or-later
"""Usage: make-page.py SOURCE VERSION DATE [PROGRAM]

Prints a man page from the little Markdown that these pages use. The line "<!-- help -->" stands
for PROGRAM's commands and options, which are taken from its --help.
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

DOCUMENTATION = PurePosixPath("/usr/share/doc/ncr-tools/Documentation")
BLOCK = re.compile(r"^```.*?^```$|^[^\n]+(?:\n[^\n]+)*", re.MULTILINE | re.DOTALL)
SPAN = re.compile(
    r"`(?P<code>[^`]+)`|\*\*(?P<bold>[^*]+)\*\*|\*(?P<italic>[^*]+)\*"
    r"|\[(?P<text>[^]]+)\]\((?P<target>[^)#]*)[^)]*\)|<sup>(?P<power>\d+)</sup>"
)
ESCAPES = {"\\": r"\e", "-": r"\-", "'": r"\(aq", '"': r"\(dq", "~": r"\(ti", "^": r"\(ha"}


def escape(text: str) -> str:
    return "".join(ESCAPES.get(c, c) if c.isascii() else rf"\[u{ord(c):04X}]" for c in text)


def span(match: re.Match[str]) -> str:
    if bold := match["code"] or match["bold"]:
        return rf"\fB{escape(bold)}\fR"
    if match["italic"]:
        return rf"\fI{escape(match['italic'])}\fR"
    if match["power"]:
        return escape("^" + match["power"])
    text, target = inline(match["text"]), match["target"]
    if page := re.fullmatch(r"([\w.-]+)\.(\d)\.md", target):
        name = rf"\fB{escape(page[1])}\fR({page[2]})"
        return name if match["text"].startswith(page[1]) else f"{text} ({name})"
    return rf"{text} (\fI{escape(target.removeprefix('../'))}\fR)" if target else text


def inline(text: str) -> str:
    text, done, start = " ".join(text.split()), "", 0
    for match in SPAN.finditer(text):
        done += escape(text[start : match.start()]) + span(match)
        start = match.end()
    return done + escape(text[start:])


def line(text: str) -> str:
    """A dot at the start would make it a request."""
    return r"\&" + text if text.startswith(".") else text


def verbatim(lines: Iterable[str]) -> list[str]:
    return [".PP", ".EX", *(line(escape(text.expandtabs(4))) for text in lines), ".EE"]


def table(block: str) -> Iterator[str]:
    """A terminal has no room for columns, so each row is an item of a list."""
    rows = [re.split(r"(?<!\\)\|", row)[1:-1] for row in block.splitlines()]
    head, _, *body = ([inline(cell.replace(r"\|", "|")) for cell in row] for row in rows)
    if head[1] not in ("Meaning", "Means", "Holds"):
        yield from (".PP", rf"\fI{head[0]} / {head[1]}\fR")
    for tag, text, *others in body:
        yield from (".TP", line(tag), line(text) or r"\&")
        for title, cell in zip(head[2:], others, strict=True):
            if cell:
                yield from (".br", rf"\fI{title}:\fR {cell}")


def help_of(program: str, *command: str) -> str:
    emulator = os.environ.get("EMULATOR", "").split()
    return subprocess.check_output([*emulator, program, *command, "--help"], text=True)


def rows_under(title: str, text: str) -> list[str]:
    found = re.search(rf"^{title}:\n((?:  .*\n)+)", text, re.MULTILINE)
    return found[1].splitlines() if found else []


def options(rows: Iterable[str]) -> Iterator[str]:
    for row in rows:
        match = re.fullmatch(r"  (\S+)( [A-Z:]+)? +(.*)", row)
        if not match:
            raise ValueError(f"this is no option: {row}")
        name, value, text = map(escape, match.groups(""))
        yield from (".TP", rf"\fB{name}\fI{value}\fR", line(text))


def command_section(program: str, name: str, common: list[str]) -> Iterator[str]:
    text = help_of(program, *name.split())
    usage, summary, details = text.split("\n\nOptions:")[0].split("\n\n", 2)
    yield f'.SS "{escape(usage.removeprefix("Usage: ").removesuffix(" [OPTION...]"))}"'
    yield from (escape(summary), ".PP")
    if re.search(r"^  ", details, re.MULTILINE):
        yield from verbatim(details.splitlines())[1:]
    else:
        yield from (line(escape(row)) for row in details.splitlines())
    yield from options(row for row in rows_under("Options", text) if row not in common)
    if algorithms := rows_under("Algorithms", text):
        yield from (".PP", "Algorithms:", *(escape(row.strip()) for row in algorithms))
    yield from verbatim(rows_under("Examples", text))


def help_sections(program: str) -> Iterator[str]:
    overview = help_of(program)
    common, listing = rows_under("Options", overview), rows_under("Commands", overview)
    if listing:
        yield "These options go with any command:"
    yield from options(common)
    # The names may have two words. They end at the first column that is blank in every row.
    width = 2
    while any(row[width] != " " for row in listing):
        width += 1
    for row in listing:
        yield from command_section(program, row[:width].strip(), common)


def render(block: str, program: str) -> Iterable[str]:
    if block == "<!-- help -->":
        return help_sections(program)
    if block.startswith("```"):
        return verbatim(block.splitlines()[1:-1])
    if block.startswith("## "):
        return [f'.SH "{escape(block[3:].upper())}"']
    if block.startswith("### "):
        return [f'.SS "{escape(block[4:])}"']
    if block.startswith("|"):
        return table(block)
    if block.startswith("- "):
        return [".IP \\(bu 2\n" + line(inline(item)) for item in block[2:].split("\n- ")]
    return [".PP", line(inline(block))]


def main(source: str, version: str, date: str, program: str = "") -> None:
    # The paragraph before the mark is for those who read the source.
    text = re.sub(r"^.*\n\n(?=<!-- help -->)", "", Path(source).read_text(), flags=re.MULTILINE)
    title, *blocks = BLOCK.findall(text)
    name, section, summary = re.split(r"\((\d)\): ", title.removeprefix("# "))
    print(f'.TH {escape(name.upper())} {section} {date} "NCR {version}"')
    print(".nr HY 0", ".nh", ".ds AD l", ".ad l", sep="\n")  # No hyphens in a command's name.
    print(".SH NAME", rf"{escape(name)} \- {escape(summary)}", sep="\n")
    for block in blocks:
        print(*render(block, program), sep="\n")
    print(".PP", rf"The manual's files are in \fI{escape(str(DOCUMENTATION))}\fR.", sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
